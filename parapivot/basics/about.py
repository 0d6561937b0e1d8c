"""How an option describes itself, so that the command line and the Python API can both be made from it."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_args

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Group = TypeVar("Group")


@dataclass(frozen=True)
class About:
    """It stands in an option's annotation, as in `top: Annotated[int, About("How many to give.", "N")] = 5`."""

    help: str
    metavar: str | None = None
    least: float | None = None
    most: float | None = None
    # Only needed where the command line does not use the option's own name.
    flag: str | None = None


def about(annotation: Any) -> About | None:
    return next((each for each in get_args(annotation)[1:] if isinstance(each, About)), None)


def only(group: type[Group], options: Group) -> Group:
    """The part of a command's options that one of its base classes declares."""
    return group(**{each.name: getattr(options, each.name) for each in fields(cast("DataclassInstance", group))})
