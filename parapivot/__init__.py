"""Paraphrase labelled utterances, and measure whether that helps.

>>> rows = parapivot.augment(texts, labels, engine="flan-t5", pivot=["de", "fr"])
"""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

from parapivot.basics.errors import (
    ConsentNeeded,
    InputError,
    ModelError,
    ParapivotError,
    StoreError,
    TooLittleData,
    UnfinishedCrawl,
)

if TYPE_CHECKING:
    from parapivot.api.estimator import AugmentedClassifier
    from parapivot.api.functions import augment, load_model
    from parapivot.api.project import Project
    from parapivot.workflows.augmenting import Example

__all__ = [
    "AugmentedClassifier",
    "ConsentNeeded",
    "Example",
    "InputError",
    "ModelError",
    "ParapivotError",
    "Project",
    "StoreError",
    "TooLittleData",
    "UnfinishedCrawl",
    "augment",
    "load_model",
]
# Loaded on first use, since they bring in SQLAlchemy and scikit-learn.
_HOMES = {
    "AugmentedClassifier": "api.estimator",
    "Example": "workflows.augmenting",
    "Project": "api.project",
    "augment": "api.functions",
    "load_model": "api.functions",
}
logging.getLogger(__name__).addHandler(logging.NullHandler())

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
