"""Files that a command is about to write."""

import hashlib
import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from parapivot.basics.errors import InputError
from parapivot.files.exporting import InputFiles, is_folder
from parapivot.files.formats.marks import marks_path
from parapivot.files.formats.registry import files_in
from parapivot.files.formats.replacing import Approval
from parapivot.store.copies import file_digest
from parapivot.store.corpora import Corpus, add_output, is_output, list_files
from parapivot.store.database import Store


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
        raise InputError(f"{path} is an input file. Write elsewhere; only `export` takes --force for that.")


def check_export_target(inputs: InputFiles, path: Path, force: bool, flat: bool = False) -> None:
    if not is_folder(path):
        check_target(inputs.store, path, force)
        _refuse_a_moved_input(inputs, path)
        return inputs.check_in_place(path, flat)
    if path.is_file():
        raise InputError(f"{path} is a file with no extension, so its format is not known. Name another.")
    files, beside = inputs.places_in(path)
    for target in (*files.values(), *beside.values()):
        check_target(inputs.store, target, force)
        _refuse_a_moved_input(inputs, target)
        Outputs(inputs.store, force).check(target)
    inputs.check_in_place(path)


def _refuse_a_moved_input(inputs: InputFiles, path: Path) -> None:
    """A store that stayed behind when its project moved still reads the old place, and has not seen edits made here."""
    here, target = Path.cwd().resolve(), path.resolve()
    if not (target.is_file() and target.is_relative_to(here)) or target in {each.path for each in inputs.all_files}:
        return
    parts = target.relative_to(here).parts
    for file in inputs.files:
        is_moved = file.path.parts[-len(parts) :] == parts and not file.path.is_relative_to(here)
        if is_moved and _digest(path) != file.layout.get("digest") and not Outputs(inputs.store).allows(path):
            raise InputError(
                f"{path} was imported from {file.path}, and differs from it, so an export would lose your changes. "
                "Import it from its new place first, or write elsewhere."
            )


@dataclass(frozen=True)
class Outputs:
    """Keeps a command from overwriting any file but those that this store wrote, as it wrote them."""

    store: Store
    force: bool = False

    def allows(self, path: Path) -> bool:
        if self.force or not path.is_file() or not path.stat().st_size:
            return True
        if not self.store.exists():
            return False
        with self.store.open().reading() as connection:
            return is_output(connection, _digest(path))

    def check(self, path: Path) -> None:
        if not self.allows(path):
            raise InputError(
                f"{path} has been edited since it was written, or did not come from this store. "
                "Move it, write elsewhere, or overwrite it with --force."
            )

    def clear_outdated(self, folder: Path, current: Collection[Path]) -> None:
        """An earlier export's file that has left the corpus would otherwise still be trained on."""
        with self.store.reading() as connection:
            inputs = [file.path for file in list_files(connection)]
            if any(each.is_relative_to(folder.resolve()) for each in inputs):
                return
            for path in set(files_in(folder)) - set(current):
                if is_output(connection, _in_folder(folder, path)):
                    path.unlink()
                    marks_path(path).unlink(missing_ok=True)

    def note_folder(self, corpus: Corpus, folder: Path, paths: Collection[Path]) -> None:
        with self.store.writing() as connection:
            for path in paths:
                add_output(connection, corpus, _in_folder(folder, path))

    def approval(self, corpus: Corpus) -> Approval:
        def approve(finished: Path, path: Path) -> None:
            digest = _digest(finished)
            if path.is_file() and _digest(path) != digest:
                self.check(path)
            with self.store.writing() as connection:
                add_output(connection, corpus, digest)

        return approve


def _in_folder(folder: Path, path: Path) -> str:
    """Stands for this content as a part of this folder's export, and not as an export of its own that lies there."""
    return hashlib.sha256(
        f"{folder.resolve()} {path.relative_to(folder)} {_digest(path)}".encode(errors="replace")
    ).hexdigest()


def _digest(path: Path) -> str:
    return file_digest(path) or ""
