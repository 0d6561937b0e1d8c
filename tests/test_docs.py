"""The manual's commands, queries and settings work as written."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import typer

from parapivot.cli import app
from tests.project import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_manuals_commands_and_the_stores_queries_run(either):
    shutil.copytree(ROOT / "examples", either.folder / "examples")
    either.is_judged = "PARAPIVOT_DB" not in os.environ
    pages = ("README.md", "docs/phrases.md", "docs/translation.md")
    commands = re.findall(r"parapivot (.*)", "".join(block for page in pages for block in blocks(page, "sh")))
    assert commands[0].startswith("run ")
    for command in commands:
        # The large model and the further candidates are left to the benchmarks.
        if "smollm" not in command:
            either(*shlex.split(command), *["--candidates", 1] * command.startswith("run "))
    assert len((either.folder / "parapivot-out/intents/augmented.csv").read_text().splitlines()) > 110
    for query in blocks("docs/store.md", "sql"):
        if "on SQLite" not in query or either.store().path:
            assert either.sql(query)


def test_the_python_pages_examples_run_in_a_script_named_like_one_of_our_folders(project):
    shutil.copytree(ROOT / "examples", project.folder / "examples")
    project.write("analysis.py", "\n".join(blocks("docs/python.md", "python")))
    subprocess.run([sys.executable, "analysis.py"], check=True)


def test_the_example_config_is_valid(project):
    project.write("parapivot.toml", blocks("docs/engines.md", "toml")[0])
    assert {"azure-free", "llama", "nllb"} <= {row["engine"] for row in project.json("engines")["rows"]}


def commands_of(group, *path):
    for name, command in group.commands.items():
        yield from commands_of(command, *path, name) if hasattr(command, "commands") else [" ".join([*path, name])]


def test_every_command_is_in_the_manual_and_its_help_has_an_example(project):
    manual = README + "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    for name in commands_of(typer.main.get_command(app)):
        assert re.search(f"(parapivot |`){name}[ `\n]", manual if " " in name else README), name
        assert f"Example: parapivot {name}" in project(*name.split(), "--help").stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("parapivot phrases lo", "lookup"), ("parapivot rank --by pi", "pivot"), ("parapivot run --engine fl", "flan-t5")],
)
def test_the_shell_completes_commands_and_choices(typed, offered):
    asked = {"_PARAPIVOT_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    program = Path(sysconfig.get_path("scripts"), "parapivot")
    assert subprocess.run([program], env=os.environ | asked, capture_output=True, text=True).stdout.split() == [offered]
