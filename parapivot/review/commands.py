"""What `review` does, for each of its options."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from parapivot.analysis.exporting import ExportReport
from parapivot.crawler.errors import InputError
from parapivot.crawler.exporting import Inputs
from parapivot.crawler.formats.registry import OUTPUT_FOLDER
from parapivot.review import sheet
from parapivot.workflows import decision_files, exporting, reviewing
from parapivot.workflows.context import Context
from parapivot.workflows.options import Choosing, Judging, Reviewing, Subset, Writing
from parapivot.workflows.reviewing import Reviewed


def with_files(
    context: Context, how: Reviewing, subset: Subset, judging: Judging, choosing: Choosing
) -> Reviewed | None:
    """None if no file is named, which asks for the page."""
    if sum(map(bool, (how.out, how.apply, how.save, how.load))) > 1:
        raise InputError("Choose one of --out, --apply, --save and --load.")
    if how.sample and (how.apply or how.save or how.load):
        raise InputError("--sample goes with the page, or with --out.")
    if how.save:
        return decision_files.save_file(context, subset.corpus, how.save, how.force)
    if how.load:
        return decision_files.load_file(context, subset.corpus, how.load, how.force)
    if how.apply:
        return sheet.apply_sheet(context, reviewing.open_bare_desk(context, subset.corpus), how.apply, how.encoding)
    if not how.out:
        return None
    sheet.check_sheet(context, how.out, how.force)
    desk = reviewing.open_desk(context, subset, judging, choosing)
    return sheet.write_sheet(context, desk, how.out, how.sample, how.seed, how.force)


def decide(
    context: Context, corpus: str | None, utterance: str, paraphrase: str, decision: str, edited: str
) -> Reviewed:
    desk = reviewing.open_bare_desk(context, corpus)
    return reviewing.store_decisions(
        context, desk.data.corpus, sheet.Reader(desk).decisions(utterance, paraphrase, decision, edited)
    )


def serve_page(
    context: Context,
    how: Reviewing,
    subset: Subset,
    judging: Judging,
    choosing: Choosing,
    port: int,
    to: Path | None,
    on_ready: Callable[[str], None],
) -> Reviewed:
    """Until Ctrl-C. `on_ready` gets the page's address."""
    from parapivot.review.server import ReviewServer

    desk = reviewing.open_desk(context, subset, judging, choosing)
    corpus, before = desk.data.corpus, desk.all_decisions()
    path = to or Path(OUTPUT_FOLDER, corpus.name, f"augmented{Inputs.of(context.store, corpus).own_name}")

    def export(reviewed: bool) -> ExportReport:
        chosen = replace(choosing, reviewed=reviewed or choosing.reviewed)
        return exporting.export(
            context, path, replace(subset, corpus=corpus.name), judging, chosen, Writing(force=how.force)
        )

    server = ReviewServer(desk, export, desk.draw_sample(how.sample, how.seed) if how.sample else None, port)
    with suppress(KeyboardInterrupt):
        on_ready(server.url)
        asyncio.run(server.serve())
    earlier = {each.pair: each for each in before}
    new = (each for each in desk.all_decisions() if earlier.get(each.pair) != each)
    return Reviewed.of(context, corpus, Counter(each.decision for each in new))
