"""A spreadsheet to fill in, and reading it back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np

from parapivot.analysis.checks.reasons import MEANINGS
from parapivot.analysis.reviewing.desk import Desk
from parapivot.analysis.reviewing.queue import Filters
from parapivot.analysis.store.decisions import Decision, Kind
from parapivot.analysis.targets import Outputs, check_target
from parapivot.crawler.chunks import chunks
from parapivot.crawler.errors import InputError
from parapivot.crawler.formats.base import ReadOptions
from parapivot.crawler.formats.registry import extension, open_table
from parapivot.crawler.formats.replacing import replacing
from parapivot.crawler.formats.tables import delimited, xlsx
from parapivot.crawler.formats.tables.cells import as_text
from parapivot.crawler.formats.tables.table import columns_named
from parapivot.crawler.text.wording import plain_form
from parapivot.workflows.context import Context
from parapivot.workflows.reviewing import Reviewed, store_decisions

_FILLED_IN = ("utterance", "paraphrase", "decision", "edited")
_BLIND = "blind"
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("keep", "k", "yes", "y", "accept"), "keep"),
    **dict.fromkeys(("reject", "r", "no", "n"), "reject"),
    "edit": "edit",
    "own": "own",
    "undo": "undo",
}
_MOST_NAMED = 10
Value = TypeVar("Value")


def check_sheet(context: Context, path: Path, force: bool) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv", ".tsv"):
        raise InputError(f"A sheet is an xlsx or CSV file. Name it {path.stem}.xlsx.")
    check_target(context.store, path)
    Outputs(context.store, force).check(path)


def write_sheet(context: Context, desk: Desk, path: Path, sample: int | None, seed: int, force: bool) -> Reviewed:
    """`decision` is left empty, so that an old sheet cannot undo a newer decision."""
    counts = Counter[str]()

    def rows() -> Iterator[list[str | float]]:
        if sample:
            groups = [(int(desk.data.utterance[row]), np.array([row])) for row in desk.draw_sample(sample, seed)]
        else:
            positions, passes = desk.queue.select(Filters())
            groups = [(at, (own := desk.queue.rows_of(at))[passes[own]]) for at in positions.tolist()]
        for item in chain.from_iterable(desk.describe(chunk, not sample) for chunk in chunks(groups, 2000)):
            for each in item["candidates"]:
                counts["rows"] += 1
                state = f"{each['decision']}: {each['edited']}" if each["edited"] else each["decision"] or ""
                score = "" if each["score"] is None else each["score"]
                facts = (
                    [_BLIND] if sample else [state, score, each["route"], each["verdict"], MEANINGS[each["verdict"]]]
                )
                yield [item["text"], each["text"], "", "", ", ".join(item["labels"]), *facts]

    more = ["sample"] if sample else ["decided earlier", "score", "made by", "verdict", "reason"]
    grid: Iterator[Sequence[str | float]] = chain([[*_FILLED_IN, "label", *more]], rows())
    with replacing(path, Outputs(context.store, force).approval(desk.data.corpus)) as file:
        if extension(path) == ".xlsx":
            xlsx.write_grid(grid, file, widths=(55, 55, 10, 40, 20, 16, 7, 20, 16, 60))
        else:
            # Without the mark, Excel misreads UTF-8.
            file.write("\ufeff".encode())
            delimited.write_grid(grid, file, "\t" if extension(path) == ".tsv" else ",")
    return Reviewed.of(context, desk.data.corpus, counts)


def _find(cell: str, known: dict[str, Value]) -> str | None:
    """The text that a cell stands for, though a spreadsheet may have trimmed it or changed its quotes."""
    if exact := next((text for text in (cell, delimited.unescape(cell), cell.strip()) if text in known), None):
        return exact
    for same in (str.strip, plain_form):
        if len(found := [text for text in known if same(text) == same(delimited.unescape(cell))]) == 1:
            return found[0]
    return None


class Reader:
    """Turns what a person typed into decisions."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._by_form = desk, defaultdict[str, dict[str, int]](dict)
        for position, each in enumerate(desk.data.utterances):
            if each.split == "train":
                self._by_form[plain_form(each.text)].setdefault(each.text, position)

    def decision(self, utterance: str, paraphrase: str, word: str, edited: str, is_blind: bool = False) -> Decision:
        desk, kind = self._desk, _KINDS.get(word.strip(" .\u00a0\t").casefold() or "edit")
        if kind is None:
            raise InputError(f'The decision "{word[:40]}" is not keep, reject, edit, own or undo.')
        alike = self._by_form.get(plain_form(delimited.unescape(utterance)), {})
        if (source := _find(utterance, alike)) is None:
            raise InputError(f'"{utterance[:60]}" is not a training utterance of {desk.data.corpus.name}.')
        if edited.strip() and kind in ("reject", "undo"):
            raise InputError(f"It says {kind}, but also has an edited text. Clear one of the two.")
        position = alike[source]
        if kind == "own" or (edited.strip() and not paraphrase.strip()):
            return desk.settle(position, Decision(source, edited.strip() or paraphrase, "own"))
        known = dict.fromkeys([*desk.data.read(desk.queue.rows_of(position)), *desk.decisions.get(source, ())])
        if (text := _find(paraphrase, known)) is None:
            raise InputError(
                f'"{paraphrase[:60]}" is not one of that utterance\'s paraphrases. Put a change under `edited`, '
                "or decide `own` for one that you wrote."
            )
        if kind == "edit" and not edited.strip():
            raise InputError("It says edit, but has no edited text.")
        return desk.settle(
            position, Decision(source, text, "edit" if edited.strip() else kind, edited.strip() or None, blind=is_blind)
        )


def apply_sheet(context: Context, desk: Desk, path: Path, encoding: str | None) -> Reviewed:
    """A row with no decision and no edit changes nothing. One bad row stops them all."""
    table = open_table(path, ReadOptions(encoding), ["decision"])
    names = [next(iter(columns_named(table.columns, [name])), "") for name in (*_FILLED_IN, "sample")]
    if lacking := [wanted for wanted, name in zip(_FILLED_IN[:3], names, strict=False) if not name]:
        raise InputError(f"{path} has no column {', '.join(lacking)}. Its columns are: {', '.join(table.columns)}.")
    reader, decisions, problems = Reader(desk), dict[tuple[str, str], tuple[str, Decision]](), []
    for place, record in table.records():
        utterance, paraphrase, word, edited, sample = (as_text(record.get(name)) if name else "" for name in names)
        try:
            if word.strip() or edited.strip():
                each = reader.decision(utterance, paraphrase, word, edited, sample.strip().casefold() == _BLIND)
                first, earlier = decisions.setdefault((each.utterance, each.paraphrase), (place, each))
                if earlier != each:
                    raise InputError(f"It disagrees with {first} about the same paraphrase.")
        except InputError as error:
            problems.append(f"{place}: {error}")
    if problems:
        more = f" And {len(problems) - _MOST_NAMED:,} more." * (len(problems) > _MOST_NAMED)
        raise InputError(f"Nothing was applied. {path}, {' '.join(problems[:_MOST_NAMED])}{more}")
    return store_decisions(context, desk.data.corpus, [each for _, each in decisions.values()])
