"""Telling a file's generated rows from its owner's, and finding what a person has done to the generated ones."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

from parapivot.basics.records import OWN, Utterance
from parapivot.files.formats.base import GENERATED, GeneratedRow, Marked, Reading
from parapivot.files.formats.marks import (
    MARKS_SUFFIX,
    Mark,
    digest_of,
    find_marks,
    form_digest,
    labels_digest,
    read_marks,
    spans_digest,
)
from parapivot.files.formats.registry import OUTPUT_FOLDER
from parapivot.files.importing.inheriting import follows_its_utterance, parse_route
from parapivot.files.spool import Spool
from parapivot.store.changes import Change
from parapivot.store.database import Store
from parapivot.store.round_trips import routes_taken
from parapivot.store.texts import find_texts

# A file that has lost all of this many generated rows was restored or made anew. Nobody judged them one by one.
_FEWEST_FOR_A_FRESH_START = 10
# Rows are taken in order, so the first few candidates hold the right one, and time stays linear.
_MOST_COMPARED = 20


@dataclass(slots=True)
class _Row:
    utterance: Utterance
    # Set if the file itself or its list says that the row was generated.
    marked: Marked | None
    digest: str
    labels: str
    # What an export wrote in its place, and where in the list that is.
    mark: Mark | None = None
    index: int | None = None

    @property
    def is_claimed(self) -> bool:
        return bool(self.marked and self.marked.is_claimed)


class NearbyMarks:
    """The lists of a folder's files, and those that a renamed file has left behind."""

    def __init__(self, paths: Sequence[Path]) -> None:
        folders = [path.resolve() for path in paths if path.is_dir()]
        inside = {
            each
            for folder in folders
            for each in folder.rglob(f"*.*{MARKS_SUFFIX}")
            if not any(part.startswith(".") or part == OUTPUT_FOLDER for part in each.relative_to(folder).parts)
        }
        parents = {path.parent.resolve() for path in paths if not path.is_dir()}
        beside = {each for parent in parents for each in parent.glob(f"*.*{MARKS_SUFFIX}")}
        strays = {each for each in inside | beside if not each.with_suffix("").exists()}
        lists = {each: read_marks(each) for each in sorted(inside | strays) if each.is_file()}
        self.strays = {path: marks for path, marks in lists.items() if path in strays}
        # A row may have been moved from one file of a folder to another.
        self.generated = {each.digest: each for path in inside & lists.keys() for each in lists[path] if each.source}

    def left_behind(self, rows: Sequence[_Row]) -> Path | None:
        """The stray list most of whose rows are these, some generated ones among them."""
        digests = {row.digest for row in rows}
        for path, marks in self.strays.items():
            found = [each for each in marks if each.digest in digests]
            if 2 * len(found) > sum(bool(each.digest) for each in marks) and any(each.source for each in found):
                return path
        return None


def settle_marked_rows(store: Store, reading: Reading, nearby: NearbyMarks) -> None:
    """Leaves the reading with its owner's rows, and notes in its layout what a person changed in the others."""
    path = find_marks(reading.path)
    is_training = reading.options.split in (None, "train")
    if is_training and (path or reading.marked or reading.lost_checksums or nearby.strays or nearby.generated):
        rows = list(_in_order(reading))
        path = path or nearby.left_behind(rows)
        marks = read_marks(path) if path else []
        missing = _match(rows, marks, nearby)
        _pair_rewordings(rows, marks, missing, reading.shows_marks)
        own, changes = _sort_out(reading, rows, _edits_by_store(store, rows, any(each.labels for each in marks)))
        changes += _removals(reading, rows, marks, missing)
        reading.skipped += Counter({GENERATED: len(rows) - len(own)})
        reading.utterances = own
        reading.layout |= {"changes": [each.to_json() for each in changes], "marks": path and str(path)}
    else:
        reading.skipped += Counter({GENERATED: len(reading.marked)})
    reading.marked = []


def _in_order(reading: Reading) -> Iterator[_Row]:
    before = defaultdict(list)
    for marked in reading.marked:
        before[marked.position].append((marked.utterance, marked))
    for position, utterance in enumerate([*reading.utterances, None]):
        for each, marked_as in [*before.get(position, ()), (utterance, None)]:
            if each:
                yield _Row(each, marked_as, digest_of(each.text), labels_digest(each.labels))


def _match(rows: Sequence[_Row], marks: Sequence[Mark], nearby: NearbyMarks) -> set[int]:
    """Gives each row the mark of its text, and returns the places of the marks that no row has."""
    places = defaultdict(list)
    for index, mark in enumerate(marks):
        places[mark.digest].append(index)
    missing = {index for index, mark in enumerate(marks) if mark.digest}
    removed = {(mark.form, mark.labels): mark for mark in marks if mark.state == "removed"}
    for row in rows:
        fitting = [
            index
            for index in places.get(row.digest, [])[:_MOST_COMPARED]
            if row.utterance.split == "train" or not marks[index].source
        ]
        if fitting:
            row.index = min(
                fitting,
                key=lambda at: (
                    marks[at].labels != row.labels,
                    at not in missing,
                    bool(marks[at].source) != row.is_claimed,
                ),
            )
            row.mark = marks[row.index]
            missing.discard(row.index)
            # A text may be there a thousand times, and one mark must stay for a copy made since.
            if len(places[row.digest]) > 1:
                places[row.digest].remove(row.index)
        elif row.utterance.split == "train":
            put_back = removed.get((form_digest(row.utterance.text), row.labels)) if removed else None
            row.mark = put_back or nearby.generated.get(row.digest)
    return missing


def _pair_rewordings(rows: Sequence[_Row], marks: Sequence[Mark], missing: set[int], shows_marks: bool) -> None:
    """A new row that stands where a generated one has gone is that row, reworded."""
    unmoved = (row.index for row in rows if row.mark and (row.mark.labels == row.labels or not row.mark.source))
    anchors = _still_in_order([index for index in unmoved if index is not None])
    gaps, passed = defaultdict(list), 0
    for row in rows:
        if passed < len(anchors) and row.index == anchors[passed]:
            passed += 1
        elif not row.mark and row.utterance.split == "train" and (row.is_claimed or not shows_marks):
            gaps[passed].append(row)
    texts = {row.digest: row.utterance.text for row in rows} if gaps else {}

    def likeness(pair: tuple[_Row, Mark]) -> float:
        return SequenceMatcher(None, pair[0].utterance.text, texts.get(pair[1].source or "", "")).quick_ratio()

    bounds = [-1, *anchors, len(marks)]
    for passed, new in gaps.items():
        gone = [marks[index] for index in range(bounds[passed] + 1, bounds[passed + 1]) if index in missing]
        gone = [each for each in gone if each.labels and (each.source or not shows_marks)]
        for labels in {each.labels for each in gone}:
            _pair([e for e in new if e.labels == labels], [e for e in gone if e.labels == labels], likeness)


def _still_in_order(indices: Sequence[int]) -> list[int]:
    """The longest rising subsequence, which leaves out the rows that a person has moved."""
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for index in dict.fromkeys(indices):
        length = bisect_left(ends, index)
        before[index] = ends[length - 1] if length else None
        ends[length : length + 1] = [index]
    chain, last = [], ends[-1] if ends else None
    while last is not None:
        chain.append(last)
        last = before[last]
    return chain[::-1]


def _pair(new: list[_Row], gone: list[Mark], likeness: Callable[[tuple[_Row, Mark]], float]) -> None:
    if len(new) == len(gone):
        for row, mark in zip(new, gone, strict=True):
            row.mark = mark
        return
    # The owner's rows are served first, so that one which was reworded stays the owner's.
    for end in (0, -1):
        while new and gone and not gone[end].source:
            new.pop(end).mark = gone.pop(end)
    gone = [mark for mark in gone if mark.source]
    # Some were deleted, so each new row picks the one that it rewords.
    if len(new) < len(gone):
        for row in new:
            scores = [likeness((row, mark)) for mark in gone[:_MOST_COMPARED]]
            row.mark = gone.pop(scores.index(max(scores)))
        return
    for mark in gone:
        if new:
            scores = [likeness((each, mark)) for each in new[:_MOST_COMPARED]]
            new.pop(scores.index(max(scores))).mark = mark


def _edits_by_store(store: Store, rows: Sequence[_Row], has_list: bool) -> set[str]:
    """Of the rows that only the file itself marks, the texts that parapivot is not known to have written."""
    unlisted = [row.marked for row in rows if row.marked and not row.mark and not row.marked.has_checksum]
    ids: dict[str, int] = {}
    taken: set[tuple[int, str]] = set()
    if unlisted and store.exists():
        with store.open().writing() as connection:
            ids = find_texts(connection, (text for row in unlisted for text in (row.utterance.text, row.source)))
            taken = routes_taken(connection, {ids[row.source] for row in unlisted if row.source in ids})
    return {
        row.utterance.text
        for row in unlisted
        if row.replaces
        or (row.utterance.text not in ids and (has_list or not row.source or (ids.get(row.source), row.route) in taken))
    }


def _is_own(row: _Row) -> bool:
    if row.mark:
        return not row.mark.source and (row.mark.state == "held" or not row.is_claimed)
    return not row.marked


def _sort_out(reading: Reading, rows: Sequence[_Row], edited: set[str]) -> tuple[Spool[Utterance], list[Change]]:
    """Returns the owner's rows, and the changes that the generated rows still in the file show."""
    own, changes = Spool[Utterance](Utterance.pack, Utterance.unpack), list[Change]()
    sources = [row for row in rows if _is_own(row) and row.utterance.split == "train"]
    by_text = {(row.digest, row.labels): row for row in sources}
    labels_now = {row.digest: row.labels for row in sources}
    # Rasa's rows carry their own entities. Elsewhere, a paraphrase is written into a copy of its source's record.
    is_rasa = "rasa" in reading.layout
    stand_ins = {
        (row.labels, () if is_rasa else _entity_names(row.utterance)): row
        for row in reversed(sources)
        if not row.utterance.is_held and not (row.mark and row.mark.state == "held")
    }
    for row in rows:
        if _is_own(row) and not (row.mark and row.mark.state == "held"):
            own.append(row.utterance)
            continue
        mark = row.mark or Mark(row.digest, source=digest_of(row.marked.source if row.marked else ""))
        source = by_text.get((mark.source or "", row.labels))
        relabelled = by_text.get((mark.source or "", labels_now.get(mark.source or "", "")))
        old_labels = mark.labels or labels_now.get(mark.source or "", row.labels)
        # A row whose label changed along with its source's has not been judged.
        is_relabelled = old_labels != row.labels and not source
        if source and mark.digest and old_labels != row.labels:
            reading.followed.add(mark.digest)
        is_reworded = mark.digest != row.digest or row.utterance.text in edited
        is_listed = bool(row.mark and mark.labels)
        is_touched = is_listed and (mark.spans != spans_digest(row.utterance) and reading.reads_entities)
        is_moved = is_listed and (row.index is None or (reading.shows_marks and not row.is_claimed))
        if not (is_relabelled or is_reworded or is_touched or is_moved or mark.state in ("accepted", "held")):
            _note_generated(reading, row, mark, source or relabelled)
            continue
        if is_relabelled and mark.source:
            changes.append(Change("removed", old_labels, mark.form or form_digest(row.utterance.text), mark.source))
        names = () if is_rasa else _entity_names(row.utterance)
        if not source or (not is_rasa and _entity_names(source.utterance) != names):
            source = stand_ins.get((row.labels, names))
        if not source or row.utterance.is_held or mark.state == "held":
            own.append(replace(row.utterance, is_held=True))
            changes.append(Change("held", row.labels, row.digest))
            continue
        old = (mark.form if row.mark else row.marked and row.marked.replaces) if is_reworded else None
        spans = tuple(each.to_json() for each in row.utterance.entities)
        changes.append(Change("accepted", row.labels, row.digest, source.digest, row.utterance.text, spans, old))
    return own, changes


def _note_generated(reading: Reading, row: _Row, mark: Mark, source: _Row | None) -> None:
    """The store may lack the row. One whose utterance has gone is not noted, and so goes too."""
    example, route = row.utterance, parse_route(mark.route or (row.marked and row.marked.route))
    form = mark.form or form_digest(example.text)
    # Any other generated row shares its utterance's weight.
    if mark.weight == 1 and mark.in_clear:
        made_from = "" if form_digest(mark.in_clear[1]) == form else mark.in_clear[1]
        reading.generated_rows.append(GeneratedRow(example, form, route, made_from, founds_a_label=True))
    elif source and (source.labels == row.labels or follows_its_utterance(route)):
        own = source.utterance
        has_followed = row.digest in reading.followed
        reading.generated_rows.append(GeneratedRow(example, form, route, own.text, own.labels, has_followed))
        if mark.reviewed or route.pivot == OWN:
            spans = [each.to_json() for each in example.entities]
            reading.layout.setdefault("accepted", []).append([own.text, example.text, spans])


def _entity_names(utterance: Utterance) -> tuple[str, ...]:
    return tuple(sorted(each.entity for each in utterance.entities))


def _removals(reading: Reading, rows: Sequence[_Row], marks: Sequence[Mark], missing: set[int]) -> list[Change]:
    labels_now = {row.digest: row.labels for row in rows}
    # A list that was written while its file was being replaced has no weights.
    gone = [marks[index] for index in sorted(missing) if marks[index].source]
    gone = [each for each in gone if each.weight is not None or (not each.labels and each.source in labels_now)]
    if len(gone) >= _FEWEST_FOR_A_FRESH_START and not any(row.mark and row.mark.source for row in rows):
        reading.notes.append(
            "All its generated rows have gone. That counts as a fresh start, and rejects none of them."
        )
        gone = []
    gone += [each for each in marks if each.state == "removed"]
    changes = [
        Change("removed", each.labels or labels_now[each.source or ""], each.form or "", each.source) for each in gone
    ]
    if not marks:
        changes += [Change("removed", labels_digest((name,)), checksum) for name, checksum in reading.lost_checksums]
    reading.moved_in = {
        (row.labels, form_digest(row.utterance.text))
        for row in rows
        if row.mark and row.mark.source and row.mark.digest == row.digest and row.index is None
    }
    return changes


def forget_moves(readings: Sequence[Reading]) -> None:
    """A generated row that has left one file for another was not deleted."""
    present = set[tuple[str, str]]().union(*(each.moved_in for each in readings))
    for reading in readings:
        if "changes" in reading.layout:
            changes = map(Change.from_json, reading.layout["changes"])
            reading.layout["changes"] = [
                each.to_json()
                for each in changes
                if each.kind != "removed" or (each.labels, each.digest) not in present
            ]
