"""How an option describes itself, so that the command line and the Python API can both be made from it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import StrEnum
from inspect import get_annotations
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_args

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Group = TypeVar("Group")


class Purpose(StrEnum):
    """The headings of a long list of options, in the order in which --help gives them."""

    SOURCES = "Where new rows come from"
    CHOOSING = "Which rows are kept"
    READING = "Reading your file"
    LOGS = "Your unlabelled messages"
    CLASSIFIER = "The classifier"
    WRITING = "What is written"
    GENERAL = "General"


_PURPOSES: dict[type, Purpose] = {}


@dataclass(frozen=True)
class About:
    """It stands in an option's annotation, as in `top: Annotated[int, About("How many to give.", "N")] = 5`."""

    help: str
    metavar: str | None = None
    least: float | None = None
    most: float | None = None
    # Only needed where the command line does not use the option's own name.
    flag: str | None = None
    # Only needed where it is not that of the class which declares the option.
    purpose: Purpose | None = None


def about(annotation: Any) -> About | None:
    return next((each for each in get_args(annotation)[1:] if isinstance(each, About)), None)


def options_for(purpose: Purpose) -> Callable[[type[Group]], type[Group]]:
    """Puts the options that a class itself declares under a heading."""

    def note(group: type[Group]) -> type[Group]:
        _PURPOSES[group] = purpose
        return group

    return note


def purpose_of(group: type, option: str) -> Purpose | None:
    return next((_PURPOSES.get(each) for each in group.__mro__ if option in get_annotations(each)), None)


def only(group: type[Group], options: Group) -> Group:
    """The part of a command's options that one of its base classes declares."""
    return group(**{each.name: getattr(options, each.name) for each in fields(cast("DataclassInstance", group))})
