"""What `review` does, for each of its options."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from parapivot.basics.errors import InputError
from parapivot.files.exporting import is_folder
from parapivot.files.formats.registry import format_of
from parapivot.review.sheet_reading import Answer, Reader, apply_sheet
from parapivot.review.sheet_writing import write_sheet
from parapivot.workflows import decision_files, reviewing
from parapivot.workflows.command_options import ReviewOptions
from parapivot.workflows.context import Context
from parapivot.workflows.reviewing import Reviewed


def with_files(context: Context, options: ReviewOptions) -> Reviewed | None:
    """Returns None if no file is named, which asks for the page."""
    if sum(map(bool, (options.out, options.apply, options.save, options.load))) > 1:
        raise InputError("Choose one of --out, --apply, --save and --load.")
    if options.sample and (options.apply or options.save or options.load):
        raise InputError("--sample goes with the page, or with --out.")
    if options.save:
        return decision_files.save_file(context, options.corpus, options.save, options.force)
    if options.load:
        return decision_files.load_file(context, options.corpus, options.load, options.force)
    if options.apply:
        return apply_sheet(context, options, options.apply)
    return write_sheet(context, options, options.out) if options.out else None


def decide(
    context: Context, corpus: str | None, utterance: str, paraphrase: str, decision: str, edited: str, label: str = ""
) -> Reviewed:
    desk = reviewing.open_bare_desk(context, corpus)
    answer = Answer(utterance, paraphrase, decision, edited, new_label=label)
    return reviewing.store_decisions(context, desk.catalogue.data.corpus, Reader(desk).decisions(answer))


def serve_page(
    context: Context, options: ReviewOptions, port: int, to: Path | None, on_ready: Callable[[str], None]
) -> Reviewed:
    """Serves until Ctrl-C. `on_ready` gets the page's address."""
    from parapivot.review.server import ReviewServer, listen
    from parapivot.review.session import Session

    if to and not is_folder(to):
        format_of(to)
    with listen(port) as listening, closing(Session(context, options, to)) as session:
        before, server = session.planned.plan.decisions, ReviewServer(session, listening)
        with suppress(KeyboardInterrupt):
            on_ready(server.url)
            asyncio.run(server.serve())
    new = (each for key, each in session.wishes.decisions.items() if before.get(key) != each)
    return Reviewed.of(context, session.corpus, Counter(each.decision for each in new), options)
