"""`review`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from parapivot.cli import options as o
from parapivot.cli.output import print_json, say
from parapivot.cli.terminal import opened
from parapivot.workflows.command_options import ReviewOptions
from parapivot.workflows.options import DEFAULT_DB


def review(
    options: ReviewOptions,
    export_to: Annotated[
        Path | None, Option(metavar="FILE", help="Where the page's button exports to. [default: where `run` does]")
    ] = None,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The page's port. [default: any free one]", show_default=False)
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page in your browser, if this is a terminal.")] = True,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Keep, reject, edit and relabel rows, on a local page or in a spreadsheet.

    Each decision is stored at once, and holds for every later export.

    Example: parapivot review --sample 100
    """
    from parapivot.analysis.ranking.acceptance import describe_share
    from parapivot.analysis.reviewing.cuts import describe_cuts
    from parapivot.review import commands

    def announce(url: str) -> None:
        import threading
        import webbrowser

        say("Open this address. Decisions are saved as you make them, and Ctrl-C ends the review.")
        say(url) if as_json else print(url, flush=True)
        if browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    with opened(db) as context:
        done = commands.with_files(context, options)
        done = done or commands.serve_page(context, options, port, export_to, announce)
    if as_json:
        return print_json([], **vars(done))
    if options.out:
        say(f"Wrote {done.counts['rows']:,} rows to {options.out}. Type keep, reject or out of scope under `decision`.")
        say("A better text goes under `edited`, and another label under `new label`.")
        say(f"Then store them with: parapivot review --apply {options.out}")
    elif options.save:
        say(f"Wrote {done.counts['saved']:,} decisions to {options.save}")
    else:
        counts = ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in done.counts.items())
        say(f"Decisions: {counts or 'none'}.")
        if set(done.counts) - {"unchanged"}:
            say("Files and reports from before these decisions do not hold them. Export again before you train.")
    if done.blind["reviewed"] and not (options.out or options.save):
        print(f"In blind samples of the export, people accepted {describe_share(done.blind)}.")
        for line in describe_cuts(done.cuts):
            print(line)
