"""The list beside an exported file, which has a line for each of its rows and says which of them were generated.

It holds digests and no text, since a person may delete a row for what it says.
"""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from parapivot.crawler.errors import InputError
from parapivot.crawler.formats.decoding import read_lines
from parapivot.crawler.formats.replacing import replacing
from parapivot.crawler.records import Utterance
from parapivot.crawler.text.wording import plain_form

MARKS_SUFFIX = ".sources"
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

    @classmethod
    def from_json(cls, line: dict[str, Any]) -> Self:
        if "text" in line:  # Version 0.4 listed only the generated rows, in clear.
            return cls(digest_of(line["text"]), source=digest_of(line["source"]), form=form_digest(line["text"]))
        return cls(**line)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in zip(self._fields, self, strict=True) if value is not None}


def marks_path(path: Path) -> Path:
    """It lies beside a link, and not beside the link's target, since that is where people commit it."""
    return path.parent.resolve() / (path.name + MARKS_SUFFIX)


def find_marks(path: Path) -> Path | None:
    """Version 0.4 put one list beside a whole folder."""
    real = path.resolve()
    return next((each for each in map(marks_path, [path, real, *real.parents[:-1]]) if each.is_file()), None)


def read_marks(path: Path) -> list[Mark]:
    try:
        return [Mark.from_json(json.loads(line)) for line in read_lines(path) if line.strip()]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path} should say which rows were generated, but is damaged. Restore it, or mend its merge conflict."
        ) from None


def write_marks(path: Path, marks: Iterable[Mark]) -> None:
    with replacing(path) as file:
        file.writelines(f"{json.dumps(each.to_json(), ensure_ascii=False)}\n".encode() for each in marks)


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
