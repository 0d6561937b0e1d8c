"""What `review` does, for each of its options."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from parapivot.analysis.choosing.exporting import ExportReport
from parapivot.basics.about import only
from parapivot.basics.errors import InputError
from parapivot.files.exporting import InputFiles
from parapivot.files.formats.registry import OUTPUT_FOLDER
from parapivot.review import sheet
from parapivot.workflows import decision_files, exporting, reviewing
from parapivot.workflows.command_options import ExportOptions, ReviewOptions
from parapivot.workflows.context import Context
from parapivot.workflows.options import Selecting
from parapivot.workflows.reviewing import Reviewed


def with_files(context: Context, options: ReviewOptions) -> Reviewed | None:
    """None if no file is named, which asks for the page."""
    if sum(map(bool, (options.out, options.apply, options.save, options.load))) > 1:
        raise InputError("Choose one of --out, --apply, --save and --load.")
    if options.sample and (options.apply or options.save or options.load):
        raise InputError("--sample goes with the page, or with --out.")
    if options.save:
        return decision_files.save_file(context, options.corpus, options.save, options.force)
    if options.load:
        return decision_files.load_file(context, options.corpus, options.load, options.force)
    if options.apply:
        return sheet.apply_sheet(
            context, reviewing.open_bare_desk(context, options.corpus), options.apply, options.encoding
        )
    if not options.out:
        return None
    sheet.check_sheet(context, options.out, options.force)
    desk = reviewing.open_desk(context, options)
    return sheet.write_sheet(context, desk, options.out, options.sample, options.seed, options.force)


def decide(
    context: Context, corpus: str | None, utterance: str, paraphrase: str, decision: str, edited: str
) -> Reviewed:
    desk = reviewing.open_bare_desk(context, corpus)
    return reviewing.store_decisions(
        context, desk.data.corpus, sheet.Reader(desk).decisions(utterance, paraphrase, decision, edited)
    )


def serve_page(
    context: Context,
    options: ReviewOptions,
    port: int,
    to: Path | None,
    on_ready: Callable[[str], None],
) -> Reviewed:
    """Until Ctrl-C. `on_ready` gets the page's address."""
    from parapivot.review.server import ReviewServer

    desk = reviewing.open_desk(context, options)
    corpus, before = desk.data.corpus, desk.all_decisions()
    path = to or Path(OUTPUT_FOLDER, corpus.name, f"augmented{InputFiles.of(context.store, corpus).own_name}")

    def export(reviewed: bool) -> ExportReport:
        chosen = replace(only(Selecting, options), corpus=corpus.name, reviewed=reviewed or options.reviewed)
        return exporting.export(context, ExportOptions(path, **vars(chosen), force=options.force))

    server = ReviewServer(
        desk, export, desk.draw_sample(options.sample, options.seed) if options.sample else None, port
    )
    with suppress(KeyboardInterrupt):
        on_ready(server.url)
        asyncio.run(server.serve())
    earlier = {each.key: each for each in before}
    new = (each for each in desk.all_decisions() if earlier.get(each.key) != each)
    return Reviewed.of(context, corpus, Counter(each.decision for each in new))
