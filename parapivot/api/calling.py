"""What every public function shares: checked arguments, a context, and errors in Python's terms."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Annotated, ParamSpec, TypeVar

from pydantic import Field, ValidationError, validate_call

from parapivot.crawler.errors import InputError, ParapivotError
from parapivot.crawler.records import OnProgress
from parapivot.crawler.store.database import Store
from parapivot.progress import Meter
from parapivot.workflows.context import Context
from parapivot.workflows.options import DEFAULT_DB

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
Place = str | Path
# True for a bar, or a function of a job's name, how much of it is done, and how much there is.
Progress = bool | OnProgress
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
Candidates = Annotated[int, Field(ge=1, le=16)]
Dollars = Annotated[float, Field(ge=0, le=1e9)]
_SWITCHES = (
    "yes",
    "force",
    "replace",
    "balance",
    "retry-failed",
    "with-test",
    "same-engine",
    "all-routes",
    "flat",
    "reviewed",
)
_OPTION = re.compile(r"(?<![\w\"-])--(no-)?([a-z][a-z-]*)")


def public(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Checks arguments against their annotations, and has errors name keywords where they name options."""
    checked, parameters = validate_call(function), signature(function)

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        parameters.bind(*arguments, **options)
        try:
            return checked(*arguments, **options)
        except ValidationError as error:
            problem = error.errors()[0]
            name = problem["loc"][0]
            name = (
                list(parameters.parameters)[min(name, len(parameters.parameters) - 1)]
                if isinstance(name, int)
                else name
            )
            raise InputError(f"{name}: {problem['msg']}.") from None
        except ParapivotError as error:
            error.args = (_OPTION.sub(_as_keyword, str(error)).replace("the same command", "it"),)
            raise

    return call


def _as_keyword(option: re.Match[str]) -> str:
    value = "False" if option[1] else "True" if option[2] in _SWITCHES else ""
    return f"{option[2].replace('-', '_')}={value}"


def store_location(db: Place | None) -> str:
    return str(db or os.environ.get("PARAPIVOT_DB") or DEFAULT_DB)


@contextmanager
def opened(db: Place | None, config: Place | None, progress: Progress) -> Iterator[Context]:
    with ExitStack() as stack:
        store = stack.enter_context(Store(store_location(db)))
        report = progress if callable(progress) else stack.enter_context(Meter()) if progress else lambda *_: None
        yield Context(store, Path(config) if config else None, report)
