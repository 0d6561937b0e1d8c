"""`show` and `paraphrase`."""

import sys
from typing import Annotated

from typer import Argument, style

from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.cli import options as o
from parapivot.cli.crawl import end_if_unfinished
from parapivot.cli.output import print_json, say, visible
from parapivot.cli.terminal import opened
from parapivot.workflows.command_options import ParaphraseOptions, ShowOptions
from parapivot.workflows.options import DEFAULT_DB


def show(
    options: ShowOptions,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Show an utterance's candidates, with changed words marked, and why each was kept or not.

    Example: parapivot show "forgot my password"
    """
    from parapivot.workflows import showing

    with opened(db) as context:
        shown = showing.show(context, options)
    if as_json:
        return print_json(shown.rows, checks_not_run=shown.checks_not_run)
    for key, original in shown.utterances.items():
        print(visible(f"{key}: {original.text}" + "".join(f"  ({label})" for label in original.labels)))
        _print_paraphrases([row for row in shown.rows if row["utterance_id"] == key])
    _explain(shown.rows)


def paraphrase(
    *,
    texts: Annotated[
        list[str] | None,
        Argument(metavar="[TEXT]...", help="The texts. If you give none, each line of standard input is one."),
    ] = None,
    options: ParaphraseOptions,
    config: o.Config = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Paraphrase texts on the spot. Their translations are stored, but they join no corpus.

    A text may hold entities, as in [Oslo](city).

    Example: parapivot paraphrase "I lost my card" --engine flan-t5
    """
    from parapivot.workflows import augmenting

    if not texts and sys.stdin.isatty():
        raise InputError("Give a text, or lines on standard input.")
    texts = (
        texts if texts and texts != ["-"] else [text for line in sys.stdin if (text := line.lstrip("\ufeff").strip())]
    )
    with opened(db, config) as context:
        shown = augmenting.paraphrase(context, texts, options)
    if as_json:
        print_json(shown.rows, checks_not_run=shown.checks_not_run)
    else:
        rows_of: dict[int, list[Row]] = {key: [] for key in shown.utterances}
        for row in shown.rows:
            rows_of[row["utterance_id"]].append(row)
        for key, original in shown.utterances.items():
            if len(texts) > 1:
                print(visible(original.text))
            _print_paraphrases(rows_of[key])
        _explain(shown.rows)
    end_if_unfinished(shown.unfinished)


def _print_paraphrases(rows: list[Row]) -> None:
    from parapivot.text.differences import mark_changes

    def mark(words: str) -> str:
        return style(words, bold=True, underline=True) if sys.stdout.isatty() else f"«{words}»"

    def cells(row: Row) -> list[str]:
        # A row that need only keep the label has nothing to do with its utterance's words.
        stretches = mark_changes(row["utterance"], row["paraphrase"]) if row["keeps_meaning"] else []
        text = "".join(mark(visible(words)) if changed else visible(words) for words, changed in stretches)
        scores = row["meaning"] if row["keeps_meaning"] else None, row["usable"]
        figures = ("-" if score is None else f"{score:.2f}" for score in scores)
        return [row["verdict"], *figures, visible(row["made_by"]), text or visible(row["paraphrase"])]

    if not rows:
        return print("  no candidates")
    table = [["verdict", "meaning", "score", "source", "text"], *map(cells, rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for *columns, text in table:
        print("".join(f"  {cell:{width}}" for cell, width in zip(columns, widths, strict=False)) + f"  {text}")


def _explain(rows: list[Row]) -> None:
    if not rows:
        return
    sys.stdout.flush()
    say("")
    say("meaning: How close a paraphrase is to its utterance, from 0 to 1.")
    say("score: The judge's probability that a paraphrase is usable, or how well any other row fits its label.")
    for verdict, reason in dict.fromkeys((row["verdict"], row["reason"]) for row in rows if row["verdict"] != "kept"):
        say(f"{verdict}: {reason}")
