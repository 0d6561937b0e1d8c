"""Bringing a corpus up to date with its files, so that an export starts from what is on disk now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from parapivot.basics.errors import InputError
from parapivot.files.formats.registry import extension, files_in
from parapivot.files.importing.destination import Destination
from parapivot.files.importing.files import Import, read_import
from parapivot.store.copies import file_digest
from parapivot.store.corpora import Corpus, SourceFile, is_output, list_files
from parapivot.store.database import Store

_MOST_NEIGHBOURS_TRIED = 20


def imports_due(store: Store, corpus: Corpus, target: Path) -> Iterator[Import]:
    """Each must be stored before the next is asked for. A file or folder that has gone as a whole is left as it was."""
    with store.reading() as connection:
        everything = [each for each in list_files(connection) if each.layout]
    known = {each.path for each in everything}
    own = [each for each in everything if each.corpus_id == corpus.id]
    by_folder = defaultdict(list)
    for file in own:
        if "comes_back" in file.layout and file.options.get("split") != "unlabelled":
            by_folder[file.layout.get("folder", "")].append(file)
    for file in by_folder.pop("", ()):
        if not file.path.exists():
            yield from _after_a_loss(store, corpus, file, known, target)
        elif _has_changed(file):
            yield read_import(store, [Path(file.layout.get("link", file.path))], corpus.name)
    for name, files in by_folder.items():
        folder = Path(name)
        if not (present := {each.resolve() for each in files_in(folder)}):
            continue
        others = _outputs(store, present - known, files) | (known - {each.path for each in files})
        beside = {
            Path(name): digest for each in files for name, digest in each.layout.get("beside_digests", {}).items()
        }
        is_new = any(file_digest(each) != beside.get(each) for each in present - known - others)
        if is_new or any(map(_has_changed, files)):
            shared = {
                key: value
                for key, value in files[0].options.items()
                if all(each.options.get(key) == value for each in files) and key != "encoding"
            }
            yield read_import(store, [folder], corpus.name, options=shared, leave_alone=others)


def _has_changed(file: SourceFile) -> bool:
    marks = file.layout.get("marks")
    now = [file_digest(file.path), file_digest(Path(marks)) if marks else None]
    return now != [file.layout.get("digest"), file.layout.get("marks_digest")]


def _outputs(store: Store, paths: set[Path], files: Sequence[SourceFile]) -> set[Path]:
    """Exports and sheets that were written into an imported folder, but not a file written in place and renamed."""
    gone = {each.layout.get("digest") for each in files if not each.path.exists()}
    digests = {each: file_digest(each) or "" for each in paths}
    with store.reading() as connection:
        return {each for each, digest in digests.items() if digest not in gone and is_output(connection, digest)}


def _after_a_loss(store: Store, corpus: Corpus, file: SourceFile, known: set[Path], target: Path) -> Sequence[Import]:
    """The file may have a new name. If it has none, an export to its folder must not bring it back."""
    folder = file.path.parent
    if target.resolve().parent != folder and not folder.is_relative_to(target.resolve()):
        return []
    alike = {each for each in folder.glob("*") if each.is_file() and extension(each) == extension(file.path)} - known
    for path in sorted(alike - _outputs(store, alike, [file]))[:_MOST_NEIGHBOURS_TRIED]:
        with suppress(InputError):
            job = read_import(store, [path], corpus.name)
            if job.files[0].earlier:
                return [job]
    return [Import(Destination(corpus, {}), retired_files=[file])] if target.is_dir() else []
