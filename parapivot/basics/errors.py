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


class ConsentNeeded(InputError):
    """It would spend money or delete something, and nobody has allowed that."""


class UnfinishedCrawl(ParapivotError):
    """Some paraphrases are still to be made. What was made is stored, and the same call goes on from there."""


class TooLittleData(InputError):
    """The corpus cannot support an experiment."""


class Abandoned(KeyboardInterrupt):
    """An interruption that left work running in the background."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if any(find_spec(module) is None for module in modules):
        raise InputError(
            f'{purpose} needs the "{extra}" extra. In the parapivot checkout, run: pip install ".[{extra}]"'
        )
