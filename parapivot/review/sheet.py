"""A spreadsheet to fill in, and reading it back."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from parapivot.analysis.finding.personal import personal_spans
from parapivot.analysis.judging.rules.reasons import MEANINGS
from parapivot.analysis.reviewing.desk import Desk
from parapivot.analysis.reviewing.queue import Filters
from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError
from parapivot.basics.records import OWN_ROUTE, Row
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import extension, open_table
from parapivot.files.formats.replacing import replacing
from parapivot.files.formats.tables import delimited, xlsx
from parapivot.files.formats.tables.cells import as_text
from parapivot.files.formats.tables.table import columns_named
from parapivot.files.targets import Outputs, check_target
from parapivot.store.analysis.decisions import Decision, Kind
from parapivot.store.texts import find_texts
from parapivot.text.masking import could_hide, is_masked, mask
from parapivot.text.wording import plain_form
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
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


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
        for chunk in chunks(groups, 2000):
            items = desk.describe(chunk, not sample)
            masks = _masks(desk, [each for item in items for each in item["candidates"]])
            for item in items:
                for each in item["candidates"]:
                    counts["rows"] += 1
                    facts = [_BLIND] if sample else _facts(each, each["text"] in masks)
                    yield [
                        item["text"],
                        masks.get(each["text"], each["text"]),
                        "",
                        "",
                        ", ".join(item["labels"]),
                        *facts,
                    ]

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


def _masks(desk: Desk, candidates: Sequence[Row]) -> dict[str, str]:
    """The masked form of each text that may hold personal data, and that nobody has accepted."""
    # A text with no route was decided about before its log left the store.
    texts = [
        each["text"]
        for each in candidates
        if each["decision"] not in ("keep", "own") and (each["is_personal"] or each["route"] == str(OWN_ROUTE))
    ]
    spans = personal_spans(texts, desk.data.corpus.language) if texts else []
    return {text: mask(text, own) for text, own in zip(texts, spans, strict=True) if own}


def _facts(candidate: Row, is_hidden: bool) -> list[str | float]:
    decision, edited, verdict = candidate["decision"] or "", candidate["edited"], candidate["verdict"]
    reason = MEANINGS[verdict] + (" To keep it is to export the hidden value too." if is_hidden else "")
    score = "" if candidate["score"] is None else candidate["score"]
    return [f"{decision}: {edited}" if edited else decision, score, candidate["route"], verdict, reason]


def _as_typed(text: str) -> str:
    """A spreadsheet may trim a cell, escape it or change its quotes."""
    return " ".join(delimited.unescape(text).translate(_STRAIGHT_QUOTES).split())


def _find(cell: str, known: Collection[str], same: Callable[[str], str] = _as_typed) -> str | None:
    """The text that a cell stands for."""
    if exact := next((text for text in (cell, delimited.unescape(cell), cell.strip()) if text in known), None):
        return exact
    found = [text for text in known if same(text) == same(delimited.unescape(cell))]
    return found[0] if len(found) == 1 else None


class Reader:
    """Turns what a person typed into decisions."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._by_form = desk, defaultdict[str, dict[str, int]](dict)
        self._labels = defaultdict[str, set[str]](set)
        for position, each in enumerate(desk.data.utterances):
            if each.split == "train":
                self._by_form[plain_form(each.text)].setdefault(each.text, position)
                self._labels[plain_form(each.text)].add(", ".join(each.labels))

    def check_label(self, utterance: str, label: str) -> None:
        own = self._labels.get(plain_form(delimited.unescape(utterance)))
        # A spreadsheet turns 007 into 7.
        if own and label.strip() and _find(label, own, lambda text: plain_form(text).lstrip("0")) is None:
            raise InputError(
                f'Its label is "{label[:40]}", but its utterance has "{min(own)}", and a sheet cannot change a label. '
                "Clear the cell, reject the row, and add the text to your own file under the right label."
            )

    def decisions(self, utterance: str, paraphrase: str, word: str, edited: str, blind: bool = False) -> list[Decision]:
        """There is one, unless a masked paraphrase stands for several texts."""
        desk, kind = self._desk, _KINDS.get(word.strip(" .\u00a0\t").casefold() or "edit")
        if kind is None:
            raise InputError(f'The decision "{word[:40]}" is not keep, reject, edit, own or undo.')
        alike = self._by_form.get(plain_form(delimited.unescape(utterance)), {})
        if (source := _find(utterance, alike) or _find(utterance, alike, plain_form)) is None:
            raise InputError(f'"{utterance[:60]}" is not a training utterance of {desk.data.corpus.name}.')
        if edited.strip() and kind in ("reject", "undo"):
            raise InputError(f"It says {kind}, but also has an edited text. Clear one of the two.")
        position = alike[source]
        if kind == "own" or (edited.strip() and not paraphrase.strip()):
            return [desk.settle(position, Decision(source, edited.strip() or paraphrase, "own"))]
        texts = self._texts_meant(position, paraphrase)
        if not texts and (corrected := _find(paraphrase, self._known(position), plain_form)):
            # The person has mended its case or punctuation, and means to keep it so.
            texts, edited = [corrected], edited.strip() or (delimited.unescape(paraphrase) if kind == "keep" else "")
        if not texts:
            raise _unknown_paraphrase(paraphrase)
        if kind == "edit" and not edited.strip():
            raise InputError("It says edit, but has no edited text.")
        if kind == "keep" and not edited.strip() and len(texts) > 1:
            raise InputError("Several messages look like this when masked. Keep the right one on the review page.")
        kind = "edit" if edited.strip() else kind
        return [
            desk.settle(position, Decision(source, text, kind, edited.strip() or None, blind=blind)) for text in texts
        ]

    def _known(self, position: int) -> dict[str, bool]:
        """The utterance's paraphrases, each with whether a sheet may have masked it."""
        desk, rows = self._desk, self._desk.queue.rows_of(position)
        decided = dict.fromkeys(desk.decisions.get(desk.data.utterances[position].text, ()), True)
        return decided | dict(zip(desk.data.read(rows), map(desk.checked.is_personal, rows.tolist()), strict=True))

    def _texts_meant(self, position: int, cell: str) -> list[str]:
        known = self._known(position)
        if text := _find(cell, known):
            return [text]
        masked = _as_typed(cell)
        if not is_masked(masked):
            return []
        return [text for text, is_personal in known.items() if is_personal and could_hide(masked, _as_typed(text))]

    def is_untouched(self, utterance: str, paraphrase: str) -> bool:
        """Whether the cell is one of the utterance's paraphrases, or it is too late to tell."""
        alike = self._by_form.get(plain_form(delimited.unescape(utterance)))
        if not alike or not paraphrase.strip():
            return True
        return any(self._texts_meant(position, paraphrase) for position in alike.values())


def _unknown_paraphrase(cell: str) -> InputError:
    return InputError(
        f'"{cell[:60]}" is not one of that utterance\'s paraphrases. Put a change under `edited`, '
        "or decide `own` for one that you wrote."
    )


def apply_sheet(context: Context, desk: Desk, path: Path, encoding: str | None) -> Reviewed:
    """A row that nobody has touched changes nothing. One bad row stops them all."""
    table = open_table(path, ReadOptions(encoding), ["decision"])
    names = [next(iter(columns_named(table.columns, [name])), "") for name in (*_FILLED_IN, "sample", "label")]
    if lacking := [wanted for wanted, name in zip(_FILLED_IN[:3], names, strict=False) if not name]:
        raise InputError(f"{path} has no column {', '.join(lacking)}. Its columns are: {', '.join(table.columns)}.")
    reader, decisions, problems = Reader(desk), dict[tuple[str, str], tuple[str, Decision]](), []
    for place, record in table.records():
        utterance, paraphrase, word, edited, sample, label = (
            as_text(record.get(name)) if name else "" for name in names
        )
        try:
            reader.check_label(utterance, label)
            if word.strip() or edited.strip():
                for each in reader.decisions(utterance, paraphrase, word, edited, sample.strip().casefold() == _BLIND):
                    first, earlier = decisions.setdefault(each.key, (place, each))
                    if earlier != each:
                        raise InputError(f"It disagrees with {first} about the same paraphrase.")
            elif not (reader.is_untouched(utterance, paraphrase) or _was_stored(context, paraphrase)):
                raise _unknown_paraphrase(paraphrase)
        except InputError as error:
            problems.append(f"{place}: {error}")
    if problems:
        more = f" And {len(problems) - _MOST_NAMED:,} more." if len(problems) > _MOST_NAMED else ""
        raise InputError(f"Nothing was applied. {path}, {' '.join(problems[:_MOST_NAMED])}{more}")
    return store_decisions(context, desk.data.corpus, [each for _, each in decisions.values()])


def _was_stored(context: Context, cell: str) -> bool:
    """A paraphrase may have left its utterance since the sheet was written, and nobody has then changed the cell."""
    with context.store.writing() as connection:
        return is_masked(cell) or bool(find_texts(connection, [cell, delimited.unescape(cell)]))
