"""Writing a spreadsheet for a person to fill in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from parapivot.analysis.finding.personal import personal_spans
from parapivot.analysis.reviewing.cards import Cards
from parapivot.analysis.reviewing.plan import ExportPlan
from parapivot.analysis.reviewing.queue import Doubts, Filters, Queue
from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.files.formats.registry import extension
from parapivot.files.formats.replacing import replacing
from parapivot.files.formats.tables import delimited, xlsx
from parapivot.files.targets import Outputs, check_target
from parapivot.text.masking import mask
from parapivot.workflows import reviewing
from parapivot.workflows.command_options import ReviewOptions
from parapivot.workflows.context import Context
from parapivot.workflows.reviewing import Reviewed

COLUMNS = ("utterance", "paraphrase", "decision", "edited", "label", "new label")
BLIND = "blind"
_FACTS = ("decided earlier", "score", "made by", "verdict", "reason")
_WIDTHS = (55, 55, 12, 40, 20, 20, 16, 7, 30, 16, 50)
Cells = list[str | float]


def write_sheet(context: Context, options: ReviewOptions, path: Path) -> Reviewed:
    """`decision` is left empty, so that an old sheet cannot undo a newer decision."""
    if path.suffix.lower() not in (".xlsx", ".csv", ".tsv"):
        raise InputError(f"A sheet is an xlsx or CSV file. Name it {path.stem}.xlsx.")
    check_target(context.store, path)
    Outputs(context.store, options.force).check(path)
    corpus, counts = context.corpus(options.corpus), Counter[str]()
    plan = reviewing.make_plan(context, options, reviewing.usual_export_path(context, corpus))
    queue = Queue(Doubts() if options.sample else reviewing.find_doubts(context, plan, options.embedding_model))
    cards = Cards(plan, plan.decisions, queue, Filters())
    if options.sample:
        waiting = [pair for pair in reviewing.draw_sample(plan, options) if pair not in plan.decisions]
        described = (cards.sampled(*pair) for pair in waiting)
    else:
        described = (cards.describe(card, is_open=True) for card in queue.select(plan, plan.decisions, Filters()))

    def rows() -> Iterator[Cells]:
        for row in _rows(plan, filter(None, described)):
            counts["rows"] += 1
            yield [*row[: len(COLUMNS)], BLIND] if options.sample else row

    grid: Iterator[Sequence[str | float]] = chain([[*COLUMNS, *(["sample"] if options.sample else _FACTS)]], rows())
    with replacing(path, Outputs(context.store, options.force).approval(corpus)) as file:
        if extension(path) == ".xlsx":
            xlsx.write_grid(grid, file, _WIDTHS)
        else:
            # Without the mark, Excel misreads UTF-8.
            file.write("\ufeff".encode())
            delimited.write_grid(grid, file, "\t" if extension(path) == ".tsv" else ",")
    return Reviewed.of(context, corpus, counts)


def _rows(plan: ExportPlan, cards: Iterable[Row]) -> Iterator[Cells]:
    """An original in doubt has a row of its own, with no paraphrase. So has a topic, above its messages."""
    topics = 0
    for chunk in chunks(cards, 2000):
        masks = _masks([each for card in chunk for each in card["rows"]], plan.checked.data.corpus.language)
        for card in chunk:
            head, rows = card["head"], card["rows"]
            name, labels = head["utterance"], ", ".join(head["labels"])
            if not name:
                topics += 1
                name, labels = f"Topic {topics}: {head['text'].removeprefix('Topic: ')}", ""
                rows = [each for each in rows if not each["utterance"]]
            if head.get("suggested") or head.get("decision"):
                yield [name, "", "", "", ", ".join(head.get("was", ())), "", *_facts(head, False)]
            for each in rows:
                text = each["paraphrase"]
                yield [name, masks.get(text, text), "", "", labels, "", *_facts(each, text in masks)]


def _masks(rows: Sequence[Row], language: str) -> dict[str, str]:
    """The masked form of each text that may hold personal data, and that nobody has accepted as it is."""
    # A text that is not stored was decided about before its log left the store.
    texts = [
        each["paraphrase"]
        for each in rows
        if (each["edited"] or each["decision"] in (None, "reject"))
        and (each.get("is_personal") or not each.get("is_stored", True))
    ]
    spans = personal_spans(texts, language) if texts else []
    return {text: mask(text, own) for text, own in zip(texts, spans, strict=True) if own}


def _facts(row: Row, is_hidden: bool) -> Cells:
    decision = row["decision"] or ""
    details = [", ".join(row["labels"])] * (decision == "label") + [row.get("edited")] * (decision != "reject")
    earlier = ": ".join(filter(None, [decision.replace("_", " "), *details]))
    remarks = [row["reason"], row.get("warning"), is_hidden and "To keep it is to export the hidden value too"]
    reason = " ".join(f"{each.rstrip('.')}." for each in remarks if each)
    score = "" if row.get("score") is None else row["score"]
    return [earlier, score, row.get("source") or "", row.get("verdict") or "", reason]
