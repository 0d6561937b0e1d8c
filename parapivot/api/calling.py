"""What every public function shares: its options as checked keywords, and a context to work in."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, Concatenate, ParamSpec, TypeVar, cast, get_args

from pydantic import Field, TypeAdapter, ValidationError

from parapivot.api.messages import in_pythons_terms
from parapivot.basics.about import about
from parapivot.basics.errors import InputError, ParapivotError
from parapivot.basics.records import OnProgress
from parapivot.progress import Meter
from parapivot.store.database import Store
from parapivot.workflows.context import Context
from parapivot.workflows.options import DEFAULT_DB

Keywords = ParamSpec("Keywords")
Options = TypeVar("Options")
Owner = TypeVar("Owner")
Value = TypeVar("Value")

Location = str | Path
# True for a bar, or a function of a job's name, how much of it is done, and how much there is.
ProgressDisplay = bool | OnProgress


@dataclass(kw_only=True, eq=False)
class Workplace:
    """Where a call finds its store and its engines' settings, and how it shows progress."""

    db: Location | None = None
    config: Location | None = None
    progress: ProgressDisplay = False


def store_location(db: Location | None) -> str:
    return str(db or os.environ.get("PARAPIVOT_DB") or DEFAULT_DB)


@contextmanager
def opened(place: Workplace) -> Iterator[Context]:
    with ExitStack() as stack:
        store, progress = stack.enter_context(Store(store_location(place.db))), place.progress
        report = progress if callable(progress) else stack.enter_context(Meter()) if progress else lambda *_: None
        yield Context(store, Path(place.config) if place.config else None, report)


def function_taking(
    group: Callable[Keywords, Options],
) -> Callable[[Callable[[Options], Value]], Callable[Keywords, Value]]:
    """Gives a function of one dataclass the signature of that dataclass, for callers, editors and type checkers."""
    return lambda function: _taking(group, function)


def method_taking(
    group: Callable[Keywords, Options],
) -> Callable[[Callable[[Owner, Options], Value]], Callable[Concatenate[Owner, Keywords], Value]]:
    return lambda method: _taking(group, method)


def _taking(group: Callable[..., Any], function: Callable[..., Value]) -> Callable[..., Value]:
    own, parameters = list(signature(function).parameters.values())[:-1], signature(group).parameters
    takes_several_paths = "path" in parameters and _plain(parameters["path"]).annotation == Path | list[Path]

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Value:
        given = arguments[len(own) :]
        if takes_several_paths and len(given) > 1:
            given = ([*(given[0] if isinstance(given[0], list) else given[:1]), *given[1:]],)
        values = signature(group).bind(*given, **keywords).arguments
        try:
            options = group(**{name: _checked(parameters[name], value) for name, value in values.items()})
            return function(*arguments[: len(own)], options)
        except ParapivotError as error:
            error.args = (in_pythons_terms(str(error), values.values()),)
            raise

    shown = signature(function).replace(parameters=[*own, *map(_plain, parameters.values())])
    cast(Any, call).__signature__ = shown
    return call


def _plain(parameter: Parameter) -> Parameter:
    return parameter.replace(annotation=get_args(parameter.annotation)[0]) if about(parameter.annotation) else parameter


@cache
def _checker(parameter: Parameter) -> TypeAdapter[Any] | None:
    if described := about(parameter.annotation):
        bounded: Any = Annotated[_plain(parameter).annotation, Field(ge=described.least, le=described.most)]
        return TypeAdapter(bounded)
    return None


def _checked(parameter: Parameter, value: Any) -> Any:
    try:
        return checker.validate_python(value) if (checker := _checker(parameter)) else value
    except ValidationError as error:
        raise InputError(f"{parameter.name}: {error.errors()[0]['msg']}.") from None
