"""Options that only the command line has."""

from pathlib import Path
from typing import Annotated

from typer import Option

from parapivot.basics.about import Purpose

Db = Annotated[
    str,
    Option(
        "--db",
        envvar="PARAPIVOT_DB",
        metavar="PATH_OR_URL",
        help="The store: a SQLite file, or a PostgreSQL URL.",
        rich_help_panel=Purpose.GENERAL,
    ),
]
Config = Annotated[
    Path | None,
    Option("--config", help="The file of engine settings. [default: parapivot.toml]", rich_help_panel=Purpose.GENERAL),
]
AsJson = Annotated[
    bool, Option("--json", help="Print one JSON object, with the table under `rows`.", rich_help_panel=Purpose.GENERAL)
]
