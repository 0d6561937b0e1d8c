"""Options that several workflows take. Their fields are named as the command line and the Python API name them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from parapivot.analysis.choosing import Choosing as Choosing
from parapivot.crawler.errors import InputError

DEFAULT_DB = "parapivot.db"
# One name, several in a list or between commas, or none.
Names = str | Sequence[str] | None
FeatureName = Literal["words", "ngrams", "full", "large"]


def listed(names: Names) -> list[str]:
    values = [names] if isinstance(names, str) else names or ()
    items = [item.strip() for value in values for item in value.split(",") if item.strip()]
    if values and not items:
        raise InputError("An option was given an empty list.")
    return list(dict.fromkeys(items))


@dataclass(frozen=True, kw_only=True)
class TextSource:
    """Where a file has its texts. What is left out is found, or stays as it was when the file was last read."""

    text_column: str | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None


@dataclass(frozen=True, kw_only=True)
class Importing(TextSource):
    label_column: str | None = None
    group_column: str | None = None
    label_separator: str | None = None
    speaker_column: str | None = None
    speaker: str | None = None
    split: Literal["train", "test", "unlabelled"] | None = None
    validation: Literal["train", "test"] | None = None
    entities: bool | None = None
    corpus: str | None = None
    language: str | None = None
    replace: bool = False


@dataclass(frozen=True, kw_only=True)
class LogFiles:
    unlabelled: Path | list[Path] | None = None
    logs_column: str | None = None


@dataclass(frozen=True, kw_only=True)
class Routes:
    engine: Names = None
    pivot: Names = None
    route: Names = None


@dataclass(frozen=True, kw_only=True)
class Crawling(Routes):
    same_engine: bool = False
    candidates: int | None = None
    max_cost: float | None = None


@dataclass(frozen=True, kw_only=True)
class Subset(Routes):
    """Which stored paraphrases to work on."""

    corpus: str | None = None


@dataclass(frozen=True, kw_only=True)
class Checking:
    embedding_model: str | None = None
    glossary: Path | None = None


@dataclass(frozen=True, kw_only=True)
class Judging(Checking):
    judge: bool = True


@dataclass(frozen=True, kw_only=True)
class Writing:
    with_test: bool = False
    flat: bool = False
    force: bool = False


@dataclass(frozen=True, kw_only=True)
class Reviewing:
    out: Path | None = None
    apply: Path | None = None
    save: Path | None = None
    load: Path | None = None
    sample: int | None = None
    seed: int = 0
    encoding: str | None = None
    force: bool = False


@dataclass(frozen=True, kw_only=True)
class Learning:
    features: FeatureName | None = None
    exclude_label: Names = None
    single_label: bool = False
    ignore_list: Path | None = None


@dataclass(frozen=True, kw_only=True)
class Testing:
    protocol: Literal["standard", "paper"] = "standard"
    folds: int | None = None
    shots: int | None = None
    samples: int = 5
    # None for weights only where the corpus's own format has them.
    weights: bool | None = None
    checks: bool = True
    extras: bool = True
    svm_order: int = 1
    unscored_label: Names = None


@dataclass(frozen=True, kw_only=True)
class Mined:
    """Which mined corpora to take phrases from."""

    phrase_language: str | None = None
    names: Names = None


@dataclass(frozen=True, kw_only=True)
class Rating:
    meaning: bool = True
    entailment: bool = True
    embedding_model: str | None = None


@dataclass(frozen=True, kw_only=True)
class Rewording:
    rank_by: Literal["score", "probability"] = "score"
    lm: str | None = None
    sense: bool = True


@dataclass(frozen=True, kw_only=True)
class Links:
    alignments: Path | None = None
    first_index: int = 0
    swap_links: bool = False


@dataclass(frozen=True, kw_only=True)
class Aligning(Links):
    longest: int = 5
    tokenised: bool = False
    encoding: str | None = None


@dataclass(frozen=True, kw_only=True)
class Widening:
    words_only: bool = False
    min_probability: float = 0.02
    min_phrase_probability: float = 0.1
    tokenised: bool = False


@dataclass(frozen=True, kw_only=True)
class Searching:
    beam: int = 60
    distortion_limit: int = 4


@dataclass(frozen=True, kw_only=True)
class Decoding(Searching):
    target_model: Path
    decoder_weights: Path | None = None
    source_language: str = "en"
    tokenised: bool = False
