"""Files that a command is about to write."""

import os
from pathlib import Path

from crawler.errors import InputError
from crawler.store.corpora import list_files
from crawler.store.database import Store


def check_target(store: Store, path: Path, force: bool = False, inputs: tuple[Path, ...] = ()) -> None:
    """Refuses, before any work is done, a file that cannot or must not be written."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if not path.exists():
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"Cannot write {path}: {folder} is not a folder that can be written to.")
        return
    if store.path and store.exists() and path.samefile(store.path):
        raise InputError(f"{path} is the store. Name another file.")
    if store.exists():
        with store.open().reading() as connection:
            inputs = (*inputs, *(file.path for file in list_files(connection)))
    if not force and any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is an input file. Write elsewhere; only `export` has --force.")
