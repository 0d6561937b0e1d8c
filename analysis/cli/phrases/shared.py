"""Options and first steps that the commands for phrases and translation share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from crawler.cli.options import listed
from crawler.cli.output import plural, say
from crawler.errors import InputError

if TYPE_CHECKING:
    from analysis.phrases.links import LinkFile
    from analysis.phrases.parallel_text import ParallelText
    from analysis.phrases.table import PhraseTable

From = Annotated[list[str] | None, Option("--from", metavar="NAMES", help="Mined corpora. [default: all]")]
Language = Annotated[
    str | None, Option("--language", metavar="CODE", help="The phrases' language. [default: the one mined, or en]")
]
Top = Annotated[int, Option("--top", min=1, max=10_000, metavar="N", help="The most to give for each.")]
Meaning = Annotated[bool, Option("--meaning/--no-meaning", help="Use sentence embeddings in the score.")]
Longest = Annotated[int, Option("--longest", min=1, max=10, metavar="N", help="The most tokens in a phrase.")]
Tokenised = Annotated[bool, Option("--tokenised", help="The words between spaces are the tokens.")]
Alignments = Annotated[
    Path | None, Option("--alignments", metavar="FILE", help="Pharaoh links between the words as they are spaced.")
]
FirstIndex = Annotated[int, Option("--first-index", min=0, max=1, metavar="N", help="What the links count from.")]
SwapLinks = Annotated[bool, Option("--swap-links", help="Each link names the second language's word first.")]
LanguageModel = Annotated[
    str | None, Option("--lm", metavar="MODEL", help="An ARPA file, or a neural model such as distilbert/distilgpt2.")
]


@contextmanager
def opened_table(db: str, language: str | None, names: list[str] | None) -> Iterator["PhraseTable"]:
    from analysis.phrases.corpora import choose_mined
    from analysis.phrases.table import PhraseTable
    from crawler.languages import parse_language
    from crawler.store.database import Store

    with Store(db) as store:
        if not store.exists():
            raise InputError(f"There is no store at {store.name}. Start one with: parapivot phrases mine")
        yield PhraseTable(store, choose_mined(store.open(), language and parse_language(language), listed(names)))


def link_file(path: Path | None, first_index: int, swapped: bool) -> "LinkFile | None":
    from analysis.phrases.links import LinkFile

    return LinkFile(path, first_index, swapped) if path else None


def report_skipped(text: "ParallelText") -> None:
    for reason, count in (+text.skipped).items():
        say(f"Skipped {plural(count, 'pair')} {reason}.")


def check_output(path: Path, db: str, *inputs: Path | None) -> None:
    """Refuses, before any work is done, a file that cannot or must not be written."""
    from analysis.targets import check_target
    from crawler.store.database import Store

    with Store(db) as store:
        check_target(store, path, inputs=tuple(filter(None, inputs)))
