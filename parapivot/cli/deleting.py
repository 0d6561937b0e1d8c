"""`remove` and `discard`."""

from typing import Annotated

from typer import Argument, Option

from parapivot.cli import options as o
from parapivot.cli.output import print_json, say
from parapivot.cli.terminal import opened
from parapivot.workflows.options import DEFAULT_DB

Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]


def remove(
    corpus: Annotated[str, Argument(metavar="CORPUS")],
    yes: Yes = False,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Delete a corpus for good: its texts, paraphrases and scores, and the translations that nothing else needs.

    Example: parapivot remove customers
    """
    from parapivot.workflows import deleting

    with opened(db) as context:
        removal = deleting.remove(context, corpus, yes)
    if as_json:
        print_json([vars(removal)])
    say(f"Removed {removal.corpus}. Your own files, and those exported from it, are untouched.")


def discard(
    engine: Annotated[str, Argument(metavar="ENGINE")],
    yes: Yes = False,
    config: o.Config = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Delete an engine's translations and their paraphrases, so that the next crawl makes them again.

    Example: parapivot discard google
    """
    from parapivot.workflows import deleting

    with opened(db, config) as context:
        discarded = deleting.discard(context, engine, yes)
    if as_json:
        print_json([vars(discarded)])
    say("Discarded. To make them again: parapivot crawl")
