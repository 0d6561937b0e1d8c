"""`augment` and `load_model`."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from parapivot.api.calling import Location, Workplace, function_taking, opened
from parapivot.basics.errors import InputError
from parapivot.workflows import augmenting
from parapivot.workflows.augmenting import Augmented
from parapivot.workflows.command_options import AugmentOptions

if TYPE_CHECKING:
    from parapivot.analysis.experiments.model import Model


@dataclass(kw_only=True)
class AugmentKeywords(Workplace, AugmentOptions):
    unlabelled: Iterable[str] | Location | None = None


@dataclass
class _AugmentCall(AugmentKeywords):
    texts: Iterable[str]
    labels: Iterable[Any] | None = None


@function_taking(_AugmentCall)
def augment(call: _AugmentCall) -> Augmented:
    """Returns each text, followed by the rows that were added for it.

    `texts` and `labels` are lists or pandas Series. A text may mark entities, as in `[Oslo](city)`, and may have a list
    of labels. Translations are kept in the store `db`, so no text is translated twice. A paid engine needs `max_cost`,
    a ceiling in US dollars on that store's total spend. `unlabelled` is a list or a file of real messages, among which
    more paraphrases are found; with `engine="none"`, those are the only ones. The result is a list, whose `dropped`
    has every other candidate, with the reason against it.

    >>> rows = augment(["I lost my card"], ["lost_card"], engine="flan-t5", pivot=["de", "fr"])
    >>> pipeline.fit([row.text for row in rows], [row.label for row in rows])
    >>> pandas.DataFrame(rows.dropped)
    """
    texts, labels, unlabelled = as_texts(call.texts), call.labels, call.unlabelled
    own_labels = [()] * len(texts) if labels is None else list(map(as_labels, _as_list(labels, "labels")))
    if len(own_labels) != len(texts):
        raise InputError(f"There are {len(texts):,} texts and {len(own_labels):,} labels. Give one for each.")
    logs = (
        Path(unlabelled) if isinstance(unlabelled, str | Path) else None if unlabelled is None else as_texts(unlabelled)
    )
    with opened(call) as context:
        return augmenting.augment(context, texts, own_labels, logs, call)


def load_model(path: Location) -> "Model":
    """Returns a classifier that `train` saved. Its `predict` gives None for a text that is out of scope.

    >>> load_model("intents.model").predict(["where is my parcel"])
    ['track_order']
    """
    from parapivot.analysis.experiments.model import Model

    return Model.load(Path(path))


def _as_list(values: Iterable[Any], name: str) -> list[Any]:
    # Going through a DataFrame would give the names of its columns.
    if isinstance(values, str | Mapping) or hasattr(values, "columns") or not isinstance(values, Iterable):
        raise InputError(f"The {name} must be a list or one column, not a {type(values).__name__}.")
    return list(values)


def as_texts(texts: Iterable[str]) -> list[str]:
    given = _as_list(texts, "texts")
    for number, text in enumerate(given, start=1):
        if not isinstance(text, str):
            raise InputError(f"Text number {number:,} is {text!r:.40}, which is no string. Drop or fill such rows.")
    return list(map(str, given))


def as_labels(label: Any) -> tuple[Hashable, ...]:
    if isinstance(label, Iterable) and not isinstance(label, str | bytes):
        return tuple(sorted(label, key=str) if isinstance(label, set | frozenset) else label)
    # pandas has several kinds of missing value, and none of them equals itself.
    return () if label is None or str(label == label) != "True" else (label,)
