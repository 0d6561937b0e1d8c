"""Several things in one sentence."""

from collections.abc import Iterable


def in_words(items: Iterable[str]) -> str:
    """Gives "a, b and c"."""
    every = list(items)
    return " and ".join(filter(None, [", ".join(every[:-1]), *every[-1:]]))
