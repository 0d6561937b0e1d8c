"""What the crawler needs from an engine."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from parapivot.basics.errors import ParapivotError
from parapivot.basics.limits import Limits
from parapivot.basics.records import ONE_HOP, Outcome

Pair = tuple[str, str]
MOST_CANDIDATES = 16
CandidateCount = Annotated[int | None, Field(ge=1, le=MOST_CANDIDATES)]
KEY_REFUSED = "the key was refused"


class Settings(BaseModel):
    """An `[engines.NAME]` table."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)
    kind: str


class Fault(Enum):
    THROTTLED = auto()  # Slow down and send it again.
    QUOTA = auto()  # Wait for a quota to reset.
    TRANSIENT = auto()  # The service or the network failed; it may work next time.
    BAD_BATCH = auto()  # Something in this request is at fault; smaller ones may work.
    FATAL = auto()  # Nothing will work until the user acts.


class EngineError(ParapivotError):
    def __init__(
        self,
        fault: Fault,
        cause: str,
        detail: str = "",
        *,
        wait_seconds: float | None = None,
        resets_in: float = 0,
        billed: bool = True,
        status: int | None = None,
    ) -> None:
        super().__init__(f"{cause} ({detail})" if detail else cause)
        self.fault, self.cause, self.detail = fault, cause, detail
        # How long the service asked us to wait, and within how many seconds a spent quota resets.
        self.wait_seconds, self.resets_in = wait_seconds, resets_in
        # False only where the service cannot have charged for the request.
        self.billed = billed
        self.status = status


@dataclass(frozen=True, slots=True)
class Reply:
    # None for a text that was not reached before the request was cut short.
    outcomes: Sequence[Outcome | None]
    # The real cost, where the service reports one and `Engine.cost` was only a bound.
    nanodollars: int | None = None


class Ask(NamedTuple):
    """What a request is for."""

    pair: Pair
    candidates: int = 1

    @property
    def is_plain(self) -> bool:
        return self.candidates == 1 and self.pair[1] not in ONE_HOP


class Engine(ABC):
    settings_type: ClassVar[type[Settings]]
    hosted: ClassVar[bool]
    # Whether it translates, whether it rewords a text in one hop, and whether it can give several candidates.
    translates: ClassVar[bool] = True
    rewords: ClassVar[bool] = False
    has_candidates: ClassVar[bool] = False
    name: str
    kind: str
    limits: Limits
    # How many its settings ask for.
    candidates: int | None = None

    @abstractmethod
    def identity(self, pair: Pair | None = None) -> str:
        """Whatever decides the result, for one pair or for all: never the name, key, limits or device."""

    @abstractmethod
    def supports(self, pair: Pair) -> bool:
        """True until `connect` has learnt otherwise."""

    def can_write(self, language: str) -> bool:
        """Whether its texts in this language are fit to train on. As a pivot, a language may be written less well."""
        return True

    @abstractmethod
    def readiness(self) -> str:
        """`ready`, or what is missing, found without the network."""

    @abstractmethod
    def describe_languages(self) -> str: ...

    @abstractmethod
    async def connect(self, pairs: Collection[Pair]) -> None:
        """Check keys, learn languages and fetch models, without spending anything."""

    @abstractmethod
    async def translate(self, texts: Sequence[str], pair: Pair) -> Reply:
        """One outcome per text, or an `EngineError`."""

    async def propose(self, texts: Sequence[str], ask: Ask, known: Sequence[Sequence[str]]) -> Reply:
        """Each text's candidates, starting with those that it has already. The first is the plain translation."""
        raise NotImplementedError

    @abstractmethod
    async def close(self) -> None:
        """Free connections and memory. The engine may be used again."""

    async def key_works(self) -> bool:
        """After `connect`: whether the key is known to work. An engine that takes none has nothing to doubt."""
        return True

    @property
    def done_in_flight(self) -> int:
        """How many texts' worth of its unanswered requests it has worked through, if it can tell."""
        return 0

    def cut_short(self) -> None:  # noqa: B027
        """Has its requests answer now with what they have finished, if that wastes no money."""

    @property
    def paid(self) -> bool:
        return False

    def size(self, text: str) -> int:
        """What the text counts for against `limits.size_per_request`."""
        return len(text)

    def characters(self, texts: Sequence[str]) -> int:
        """Characters as the service bills and limits them."""
        return sum(map(len, texts))

    def requests(self, text_count: int) -> int:
        """What one call counts for against the request windows."""
        return 1

    def cost(self, texts: Sequence[str], candidates: int = 1) -> int:
        """The most that a request can cost, in nanodollars."""
        return 0

    def expected_cost(self, text_count: int, characters: int, candidates: int = 1) -> int:
        return 0
