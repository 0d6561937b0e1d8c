"""Lets a command take a whole group of options as one parameter, which Typer cannot do by itself."""

from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import wraps
from inspect import Parameter, signature
from typing import Any

from typer import Typer

from parapivot.cli.options import FIELDS


def add_commands(app: Typer, *commands: Callable[..., None]) -> None:
    for command in commands:
        app.command(command.__name__.strip("_").replace("_", "-"))(_expanded(command))


def _expanded(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is a dataclass becomes an option for each of its fields."""
    parameters, groups = [], {}
    for parameter in signature(command).parameters.values():
        if is_dataclass(group := parameter.annotation) and isinstance(group, type):
            groups[parameter.name] = group
            for field in fields(group):
                default = Parameter.empty if field.default is MISSING else field.default
                parameters.append(
                    Parameter(field.name, Parameter.KEYWORD_ONLY, default=default, annotation=FIELDS[field.name])
                )
        else:
            parameters.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))

    @wraps(command)
    def gathering(**options: Any) -> None:
        filled = {
            name: group(**{field.name: options.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**options, **filled)

    gathering.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathering
