"""The manual's commands, queries and settings work as written."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import openpyxl
import pytest
import typer

from parapivot.cli import app
from tests.examples import FEW_ROWS
from tests.manual import blocks, commands_in
from tests.project import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")


def copy_examples(project):
    """The models' time grows with the rows, so intents.csv keeps only some of its labels."""
    shutil.copytree(ROOT / "examples", project.folder / "examples")
    project.write_csv("examples/intents.csv", FEW_ROWS)


def test_the_manuals_commands_and_the_stores_queries_run(either):
    copy_examples(either)
    if "PARAPIVOT_DB" in os.environ:
        # The models work alike on any database, so PostgreSQL gets stand-ins.
        either.serve("openai", "flan-t5"), either.serve("openai", "smollm")
    else:
        # The real model would take minutes.
        either.configure("smollm", model="HuggingFaceTB/SmolLM2-135M-Instruct")
    commands = commands_in("README.md", "docs/phrases.md", "docs/translation.md", "docs/audit.md")
    assert commands[0][0] == "run"
    for command in commands:
        either(*command)
    assert len((either.folder / "parapivot-out/intents/augmented.csv").read_text().splitlines()) > len(FEW_ROWS) + 10
    for query in blocks("docs/store.md", "sql"):
        if "on SQLite" not in query or either.store().path:
            assert either.sql(query)


def test_the_rasa_walkthrough(project):
    shutil.copytree(ROOT / "examples/assistant", project.folder, dirs_exist_ok=True)
    for command in commands_in("docs/walkthrough-rasa.md"):
        if "--apply" in command:
            workbook = openpyxl.load_workbook("review.xlsx")
            rejected = next(row for row in workbook.active.iter_rows() if row[-2].value == "kept")
            rejected[2].value = "reject"
            workbook.save("review.xlsx")
        project(*command)
    written = project.read("data/nlu.yml").decode()
    assert written == project.read("parapivot-out/data/augmented/nlu.yml").decode()
    assert "what time do u open" in written and "07700" not in written and f"- {rejected[1].value}\n" not in written
    assert project.json("status")["corpora"][0]["train"] == 24


def test_the_paid_crawls_walkthrough(project):
    copy_examples(project)
    google = project.serve("google")
    for command in commands_in("docs/walkthrough-crawl.md"):
        project(*command)
    assert set(google.hops().values()) == {1} and "pivot:hu" in project.read("paper.html").decode()
    assert project.read("figures/ranking.pdf").startswith(b"%PDF")


def test_the_notebooks_walkthrough_runs_in_a_script_named_like_one_of_our_folders(project):
    copy_examples(project)
    project.write("analysis.py", "\n".join(blocks("docs/walkthrough-notebook.md", "python")))
    assert (
        "['track_order']"
        in subprocess.run([sys.executable, "analysis.py"], check=True, capture_output=True, text=True).stdout
    )


def test_every_link_in_the_manual_leads_somewhere():
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")):
        prose = re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8"))
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            text = (page.parent / path if path else page).read_text(encoding="utf-8", errors="ignore")
            headings = {
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in re.findall("(?m)^#+ (.*)", text)
            }
            assert not anchor or anchor in headings, (page.name, path, anchor)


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
