"""The list beside an exported file, which has a line for each generated row.

The owner's rows and the removed ones are noted within those lines, and only as digests, since a person may delete a row
for what it says.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal, NamedTuple

from parapivot.basics.errors import InputError
from parapivot.basics.records import Utterance
from parapivot.files.formats.decoding import read_lines
from parapivot.files.formats.replacing import replacing
from parapivot.text.wording import plain_form

MARKS_SUFFIX = ".sources"
_MOST_IN_A_LINE = 10_000
# accepted: a person reworded, relabelled or moved this generated row.
# held: as accepted, but no utterance can stand as its source, so it is an utterance that is never paraphrased.
# removed: a person took it out of the file.
# unsure: it was noted while the file was being replaced, so the file may lack it through nobody's choice.
State = Literal["accepted", "held", "removed", "unsure"]


def digest_of(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def form_digest(text: str) -> str:
    return digest_of(plain_form(text))


@lru_cache(maxsize=10_000)
def labels_digest(labels: tuple[str, ...]) -> str:
    return digest_of(json.dumps(sorted(labels)))


def spans_digest(utterance: Utterance) -> str | None:
    spans = sorted(json.dumps(each.to_json(), sort_keys=True) for each in utterance.entities)
    return digest_of("".join(spans)) if spans else None


class Mark(NamedTuple):
    """One row. Only a generated row has a source."""

    digest: str | None = None
    # Version 0.4 did not note the labels.
    labels: str | None = None
    weight: float | None = None
    source: str | None = None
    route: str | None = None
    form: str | None = None
    spans: str | None = None
    state: State | None = None
    # A person accepted it in review, so another store need not check it.
    reviewed: Literal[True] | None = None

    # The text and its source's, while the row is in the file.
    in_clear: Sequence[str] | None = None


def _marks_in(line: dict[str, Any]) -> Iterator[Mark]:
    yield from (Mark(**each) for each in line.pop("before", ()))
    after = line.pop("after", ())
    if line:
        text, source = line.pop("text"), line.pop("source")
        # Version 0.4 noted no labels, and its weights cannot show whether the file was written whole.
        facts: dict[str, Any] = {"form": form_digest(text)} | (
            line if "labels" in line else {"route": line.get("route")}
        )
        yield Mark(digest_of(text), source=digest_of(source), in_clear=(text, source), **facts)
    yield from (Mark(**each) for each in after)


def _lines_for(marks: Iterable[Mark]) -> Iterator[dict[str, Any]]:
    line: dict[str, Any] = {}
    others: list[dict[str, Any]] = []
    for mark in marks:
        facts = {name: value for name, value in mark._asdict().items() if value is not None}
        if mark.in_clear:
            if line:
                yield line
            text, source = facts.pop("in_clear")
            del facts["digest"]
            if facts.get("form") == form_digest(text):
                del facts["form"]
            line, others = {"text": text} | facts | {"source": source} | ({"before": others} if others else {}), []
        else:
            others.append(facts)
            # A line must stay short enough to be read back.
            if len(others) == _MOST_IN_A_LINE:
                yield from filter(None, (line, {"before": others}))
                line, others = {}, []
    if line or others:
        yield line | ({"after": others} if others else {})


def marks_path(path: Path) -> Path:
    """It lies beside a link, and not beside the link's target, since that is where people commit it."""
    return path.parent.resolve() / (path.name + MARKS_SUFFIX)


def find_marks(path: Path) -> Path | None:
    """Version 0.4 put one list beside a whole folder."""
    real = path.resolve()
    return next((each for each in map(marks_path, [path, real, *real.parents[:-1]]) if each.is_file()), None)


def read_marks(path: Path) -> list[Mark]:
    try:
        return [mark for line in read_lines(path) if line.strip() for mark in _marks_in(json.loads(line))]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path} should say which rows were generated, but is damaged. Restore it, or mend its merge conflict."
        ) from None


def write_marks(path: Path, marks: Iterable[Mark]) -> None:
    with replacing(path) as file:
        file.writelines(f"{json.dumps(line, ensure_ascii=False)}\n".encode() for line in _lines_for(marks))


def while_replacing(old: Iterable[Mark], new: Iterable[Mark]) -> Iterator[Mark]:
    """Marks that are true of the old file and of the new one alike."""
    seen = set()
    for marks in (new, old):
        for each in marks:
            if each.source and each.state != "removed" and (marks is new or each[:2] not in seen):
                seen.add(each[:2])
                yield each._replace(state=each.state or "unsure", weight=None)
            elif marks is new:
                yield each


class GeneratedTexts:
    def __init__(self, marks: list[Mark]) -> None:
        own = {each.digest for each in marks if not each.source}
        self._digests = {each.digest for each in marks if each.source} - own

    def __contains__(self, text: object) -> bool:
        return digest_of(str(text)) in self._digests


def generated_texts(path: Path) -> GeneratedTexts | None:
    """None if the file has no list."""
    found = find_marks(path)
    return GeneratedTexts(read_marks(found)) if found else None
