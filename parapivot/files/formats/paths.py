"""Places inside a JSON value, as sequences of keys and indices."""

from typing import Any

# Each step is a key, an index or a slice.
Place = tuple[Any, ...]


def get_at(value: Any, place: Place) -> Any:
    """None if there is no such place."""
    for step in place:
        if not isinstance(value, dict if isinstance(step, str) else list):
            return None
        try:
            value = value[step]
        except LookupError:
            return None
    return value


def set_at(value: Any, place: Place, new: Any) -> Any:
    """Changes the value, and returns it. The empty place is the value itself."""
    if not place:
        return new
    get_at(value, place[:-1])[place[-1]] = new
    return value


def delete_at(value: Any, place: Place) -> None:
    if get_at(value, place) is not None:
        del get_at(value, place[:-1])[place[-1]]
