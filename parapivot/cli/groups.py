"""Makes Typer's parameters from the options that the workflows declare."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option, Typer
from typer.core import TyperCommand

from parapivot.basics.about import Purpose, about, purpose_of
from parapivot.basics.errors import InputError
from parapivot.workflows.options import Names, Paths

# Python takes one value or several where the command line always gives a list.
_AS_TYPED: dict[Any, Any] = {
    Names: list[str] | None,
    Paths: list[Path] | None,
    Path | list[Path]: list[Path],
    str | int: str,
}
_MOST_UNGROUPED = 12


class _GroupedHelp(TyperCommand):
    """Lists many options by what they are for. Typer does that only when it draws boxes."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        if len(self.params) <= _MOST_UNGROUPED:
            return super().format_options(ctx, formatter)
        sections: dict[str, list[tuple[str, str]]] = {name: [] for name in ("Arguments", "Options", *Purpose)}
        for each in self.get_params(ctx):
            usual = "Arguments" if each.param_type_name == "argument" else "Options"
            if record := each.get_help_record(ctx):
                heading = Purpose.GENERAL if each.name == "help" else getattr(each, "rich_help_panel", None) or usual
                sections[heading].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def add_commands(app: Typer, *commands: Callable[..., None]) -> None:
    for command in commands:
        app.command(command.__name__.strip("_").replace("_", "-"), cls=_GroupedHelp)(_expanded(command))


def _engine_names(incomplete: str) -> list[str]:
    from parapivot.crawler.engines.registry import Registry

    with suppress(InputError):
        before = incomplete[: incomplete.rfind(",") + 1]
        return [before + name for name in Registry().names]
    return []


def _for_typer(parameter: Parameter, is_argument: bool = False, purpose: Purpose | None = None) -> Parameter:
    annotation, name = parameter.annotation, parameter.name
    if described := about(annotation):
        kind = get_args(annotation)[0]
        facts: dict[str, Any] = {
            "help": described.help,
            "metavar": described.metavar,
            "min": described.least,
            "max": described.most,
            "rich_help_panel": None if is_argument else described.purpose or purpose,
            "autocompletion": _engine_names if name == "engine" else None,
        }
        flag = described.flag or f"--{name.replace('_', '-')}"
        # Unless its flag is named, a switch also gets one that starts with --no.
        flags = [] if kind in (bool, bool | None) and parameter.default is not False else [flag]
        annotation = Annotated[_AS_TYPED.get(kind, kind), Argument(**facts) if is_argument else Option(*flags, **facts)]
    return parameter.replace(kind=Parameter.KEYWORD_ONLY, annotation=annotation)


def _expanded(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is a dataclass becomes an argument or an option for each of its fields."""
    parameters, groups = [], {}
    for parameter in signature(command).parameters.values():
        if is_dataclass(group := parameter.annotation) and isinstance(group, type):
            groups[parameter.name] = group
            members = signature(group).parameters.values()
            parameters += [
                _for_typer(each, each.kind != each.KEYWORD_ONLY, purpose_of(group, each.name)) for each in members
            ]
        else:
            parameters.append(_for_typer(parameter))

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
