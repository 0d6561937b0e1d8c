"""Options that several commands take, declared once."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from crawler.errors import InputError

DEFAULT_DB = "parapivot.db"


def _engine_names(incomplete: str) -> list[str]:
    from crawler.engines.registry import Registry

    with suppress(InputError):
        before = incomplete[: incomplete.rfind(",") + 1]
        return [before + name for name in Registry().names]
    return []


Db = Annotated[str, Option("--db", envvar="PARAPIVOT_DB", metavar="PATH_OR_URL", help="The store.")]
Config = Annotated[Path | None, Option("--config", help="Engine settings. [default: parapivot.toml]")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object, with the table under `rows`.")]
CorpusName = Annotated[str | None, Option("--corpus", metavar="NAME", help="The corpus.")]
Seed = Annotated[int, Option("--seed", min=0, max=2**31, metavar="N", help="Seeds whatever is random.")]

Engines = Annotated[
    list[str] | None,
    Option("--engine", metavar="NAMES", help="Engines, comma-separated.", autocompletion=_engine_names),
]
Pivots = Annotated[list[str] | None, Option("--pivot", metavar="LANGUAGES", help="Pivots, by code or name.")]
Routes = Annotated[list[str] | None, Option("--route", metavar="ENGINE:PIVOT:ENGINE", help="Chosen routes.")]
SameEngine = Annotated[bool, Option("--same-engine", help="Only routes that go and return by one engine.")]
WithTest = Annotated[bool, Option("--with-test", help="Include test utterances.")]
MaxCost = Annotated[
    float | None,
    Option("--max-cost", min=0, max=1e9, metavar="USD", help="A ceiling on the store's total recorded spend."),
]

Language = Annotated[str | None, Option("--language", metavar="CODE", help="The texts' language. [default: en]")]
Encoding = Annotated[str | None, Option("--encoding", metavar="NAME", help="If not Unicode or Windows' own.")]
TextColumn = Annotated[str | None, Option("--text-column", metavar="NAME", help="The column of texts.")]
LabelColumn = Annotated[str | None, Option("--label-column", metavar="NAME", help='The column of labels; "" for none.')]
GroupColumn = Annotated[str | None, Option("--group-column", metavar="NAME", help="The column of dialogues.")]
LabelSeparator = Annotated[str | None, Option("--label-separator", metavar="TEXT", help="Splits a cell's labels.")]
Header = Annotated[bool | None, Option("--header/--no-header", help="With none, columns are named 1, 2, …")]
Sheet = Annotated[str | None, Option("--sheet", metavar="NAME", help="The sheet of a workbook.")]
SplitName = Annotated[Literal["train", "test"] | None, Option("--split", help="Put every row in this split.")]
Validation = Annotated[
    Literal["train", "test"] | None, Option("--validation", help="Keep validation rows, in this split.")
]
Replace = Annotated[bool, Option("--replace", help="Retire the corpus's other files.")]


def listed(values: Sequence[str] | None) -> list[str]:
    """An option may be repeated, comma-separated, or both."""
    items = [item.strip() for value in values or () for item in value.split(",") if item.strip()]
    if values and not items:
        raise InputError("An option was given an empty list.")
    return list(dict.fromkeys(items))


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
