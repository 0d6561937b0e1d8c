"""The errors that users are meant to read: what happened, where, and what to do next."""

from importlib.util import find_spec


class ParapivotError(Exception):
    """The job failed, or left work that a rerun could do."""

    exit_code = 1


class InputError(ParapivotError):
    """A file, option or setting is wrong."""

    exit_code = 2


class StoreError(ParapivotError):
    """The database cannot be reached, read or written."""


class ModelError(ParapivotError):
    """A model cannot be downloaded, converted or loaded."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if any(find_spec(module) is None for module in modules):
        raise InputError(
            f'{purpose} needs the "{extra}" extra. In the parapivot checkout, run: pip install ".[{extra}]"'
        )
