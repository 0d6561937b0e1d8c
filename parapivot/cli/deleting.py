"""`remove` and `discard`."""

from parapivot.cli import options as o
from parapivot.cli.output import print_json, say
from parapivot.cli.terminal import opened
from parapivot.workflows.command_options import DiscardOptions, RemoveOptions
from parapivot.workflows.options import DEFAULT_DB


def remove(
    options: RemoveOptions,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Delete a corpus for good: its texts, paraphrases and scores, and the translations that nothing else needs.

    Example: parapivot remove customers
    """
    from parapivot.workflows import deleting

    with opened(db) as context:
        removal = deleting.remove(context, options.corpus, options.yes)
    if as_json:
        print_json([vars(removal)])
    say(f"Removed {removal.corpus}. Your own files, and those exported from it, are untouched.")


def discard(
    options: DiscardOptions,
    config: o.Config = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Delete an engine's translations and their paraphrases, so that the next crawl makes them again.

    Example: parapivot discard google
    """
    from parapivot.workflows import deleting

    with opened(db, config) as context:
        discarded = deleting.discard(context, options.engine, options.yes)
    if as_json:
        print_json([vars(discarded)])
    say("Discarded. To make them again: parapivot crawl")
