"""The manual's commands, queries and settings work as written."""

import re
import shlex
import shutil

import typer

from parapivot import app
from tests.project import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_readmes_commands_and_the_stores_queries_run(either):
    shutil.copytree(ROOT / "examples", either.folder / "examples")
    commands = [line for block in blocks("README.md", "sh") for line in re.findall(r"parapivot (.*)", block)]
    assert commands[0].startswith("run ")
    for command in commands:
        either(*shlex.split(command))
    assert len((either.folder / "parapivot-out/intents/augmented.csv").read_text().splitlines()) > 150
    for query in blocks("docs/store.md", "sql"):
        if "on SQLite" not in query or either.store().path:
            assert either.sql(query)


def test_the_example_config_is_valid(project):
    project.write("parapivot.toml", blocks("docs/engines.md", "toml")[0])
    assert {"azure-free", "llama", "nllb"} <= {row["engine"] for row in project.json("engines")["rows"]}


def test_every_command_is_in_the_readme_and_its_help_has_an_example(project):
    for name in typer.main.get_command(app).commands:
        assert re.search(f"parapivot {name} |parapivot {name}\n|`{name}`", README), name
        assert f"Example: parapivot {name}" in project(name, "--help").stdout
