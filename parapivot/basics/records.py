"""The records that pass between files, the store and analysis."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

Split = Literal["train", "test"]
# What a file may be imported as. Unlabelled texts are only searched for paraphrases.
Role = Literal["train", "test", "unlabelled"]
# One line of a table of results, by column.
Row = dict[str, Any]
# Where a part of a text starts and ends.
Span = tuple[int, int]
# Takes a job's name, and how much of it is done out of how much.
OnProgress = Callable[[str, int, int], None]
# The name of each thread in which a local model is working.
MODEL_THREAD = "parapivot-model"
# These attributes belong to an entity's place in its sentence. Any other belongs to its value.
PLACE_ATTRIBUTES = ("role", "group")


@dataclass(frozen=True, slots=True)
class Entity:
    start: int
    end: int
    entity: str
    attributes: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def overlaps(self, other: "Entity") -> bool:
        return self.start < other.end and other.start < self.end

    def to_json(self) -> dict[str, Any]:
        return {"start": self.start, "end": self.end, "entity": self.entity, **self.attributes}

    @classmethod
    def from_json(cls, span: Mapping[str, Any]) -> Self:
        attributes = {key: value for key, value in span.items() if key not in ("start", "end", "entity")}
        return cls(span["start"], span["end"], span["entity"], attributes)


@dataclass(frozen=True, slots=True)
class Utterance:
    text: str
    labels: tuple[str, ...] = ()
    entities: tuple[Entity, ...] = ()
    group: str | None = None
    split: Split = "train"
    # What else the file said about the row, kept so that an export can say it again.
    extra: Mapping[str, Any] | None = None
    # Its markup or spans are unsound, so it is exported as it came and never paraphrased.
    is_held: bool = False

    def pack(self) -> tuple[Any, ...]:
        spans = [entity.to_json() for entity in self.entities]
        return self.text, self.labels, spans, self.group, self.split, self.extra, self.is_held

    @classmethod
    def unpack(cls, values: tuple[Any, ...]) -> Self:
        text, labels, spans, *rest = values
        return cls(text, labels, tuple(map(Entity.from_json, spans)) if spans else (), *rest)


# In place of a pivot: in one hop, an engine rewords the text, or writes new examples of its label.
DIRECT, WRITTEN = ONE_HOP = ("direct", "written")
# These cost nothing: the text has other entity values, or is the label's name.
VALUES, NAME = FREE = ("values", "name")
# The text was found among the user's unlabelled ones, or a person wrote it in review.
FOUND, OWN = "found", "own"
UNCRAWLED = (FOUND, OWN, *FREE)
NO_ENGINE = "none"


class Route(NamedTuple):
    forward_engine: str
    pivot: str
    back_engine: str

    def __str__(self) -> str:
        return ":".join(self)

    @property
    def is_crawled(self) -> bool:
        return self.pivot not in UNCRAWLED

    @property
    def is_one_hop(self) -> bool:
        return self.pivot in ONE_HOP


FOUND_ROUTE, OWN_ROUTE = Route(NO_ENGINE, FOUND, NO_ENGINE), Route(NO_ENGINE, OWN, NO_ENGINE)
VALUES_ROUTE, NAME_ROUTE = Route(NO_ENGINE, VALUES, NO_ENGINE), Route(NO_ENGINE, NAME, NO_ENGINE)


@dataclass(frozen=True, slots=True)
class RoundTrip:
    """A paraphrase that was made elsewhere."""

    utterance: str
    labels: tuple[str, ...] | None
    route: Route
    pivot_text: str | None
    paraphrase: str
    entities: tuple[Entity, ...] = ()


class Failure(NamedTuple):
    """Why a hop has no translation. A temporary failure says nothing about the text itself."""

    cause: str
    detail: str = ""
    temporary: bool = False


@dataclass(frozen=True, slots=True)
class Candidates:
    """All that an engine has for a text, best first. It may have fewer than were asked for."""

    texts: tuple[str, ...]


# A plain text is the first candidate, and leaves the others to be asked for again.
Outcome = str | Candidates | Failure


def texts_in(outcome: Outcome) -> tuple[str, ...]:
    return (outcome,) if isinstance(outcome, str) else outcome.texts if isinstance(outcome, Candidates) else ()
