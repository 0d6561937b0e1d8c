"""Lets a DataFrame stand wherever a method takes a file of utterances."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import quote

from filelock import FileLock

from parapivot.api.calling import Workplace, store_location
from parapivot.basics.errors import InputError, ParapivotError
from parapivot.models.folder import cache_folder

Method = TypeVar("Method", bound=Callable[..., Any])
# The corpus that a DataFrame goes to unless another is named.
DEFAULT_CORPUS = "frame"


def taking_frames(method: Method) -> Method:
    """The frame is a file for the length of the call.

    That file's path follows from the store, the corpus and the split. So a frame that is given again is an edit of the
    earlier one, and no later command finds a stale file to catch up with.
    """

    @wraps(method)
    def call(place: Workplace, *arguments: Any, **keywords: Any) -> Any:
        given = [*arguments, keywords.get("path")]
        if any(isinstance(each, list | tuple) and any(map(_is_frame, each)) for each in given) or (
            len(arguments) > 1 and any(map(_is_frame, arguments))
        ):
            raise InputError("Give one DataFrame at a time. pandas.concat joins several.")
        has_rows, has_logs = any(map(_is_frame, given)), _is_frame(keywords.get("unlabelled"))
        if not (has_rows or has_logs):
            return method(place, *arguments, **keywords)
        if has_rows:
            keywords["corpus"] = keywords.get("corpus") or DEFAULT_CORPUS
        with _own_folder(place, keywords.get("corpus") or DEFAULT_CORPUS) as folder:
            if has_rows:
                frame, arguments = arguments[0] if arguments else keywords["path"], ()
                role = "paraphrases" if method.__name__ == "import_paraphrases" else keywords.get("split") or "train"
                keywords["path"] = _written(frame, folder / f"{quote(str(role), safe='')}.jsonl")
            if has_logs:
                keywords["unlabelled"] = _written(keywords["unlabelled"], folder / "unlabelled.jsonl")
            try:
                return method(place, *arguments, **keywords)
            except ParapivotError as error:
                message = str(error)
                for path in folder.iterdir():
                    message = message.replace(str(path), "the DataFrame")
                error.args = (message[:1].upper() + message[1:],) if message != str(error) else error.args
                raise

    return cast(Method, call)


def _is_frame(value: object) -> bool:
    """A Series counts as a frame of one column. pandas is not imported, since it need not be installed."""
    return hasattr(value, "to_json") and hasattr(value, "iloc")


@contextmanager
def _own_folder(place: Workplace, corpus: str) -> Iterator[Path]:
    location = store_location(place.db)
    store = location if "://" in location else Path(location).resolve()
    folder = cache_folder() / "frames" / hashlib.sha256(f"{store}\n{corpus}".encode()).hexdigest()[:16]
    folder.parent.mkdir(exist_ok=True, mode=0o700)
    with ExitStack() as stack:
        stack.enter_context(FileLock(folder.with_suffix(".lock")))
        folder.mkdir(exist_ok=True)
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def _written(frame: Any, path: Path) -> Path:
    if not hasattr(frame, "columns"):
        frame = frame.to_frame("text")
    if not frame.columns.is_unique:
        raise InputError("Two of the DataFrame's columns have the same name. Rename or drop one.")
    # One missing value turns a column of whole numbers into fractions, and the label 3 would become 3.0.
    lines = frame.convert_dtypes().to_json(orient="records", lines=True, date_format="iso")
    path.write_text(lines, encoding="utf-8")
    return path
