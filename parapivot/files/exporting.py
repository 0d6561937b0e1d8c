"""Writing an export: as its input came where that can be done, and else in parapivot's own columns."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory, TemporaryFile
from typing import BinaryIO, cast

from parapivot.basics.errors import InputError
from parapivot.basics.records import Utterance
from parapivot.files.formats.base import Export, ExportRow, ReadOptions
from parapivot.files.formats.copying import Copying, RowsByText
from parapivot.files.formats.decoding import open_bytes
from parapivot.files.formats.marks import (
    MARKS_SUFFIX,
    Mark,
    digest_of,
    find_marks,
    form_digest,
    labels_digest,
    marks_path,
    read_marks,
    spans_digest,
    while_replacing,
    write_marks,
)
from parapivot.files.formats.registry import FORMATS, extension, format_of, read_file
from parapivot.files.formats.rehosting import rehosted
from parapivot.files.formats.replacing import Approval, Replacement, naming_failures
from parapivot.files.formats.tables.delimited import unescape
from parapivot.files.spool import Spool
from parapivot.store.changes import changes_in
from parapivot.store.copies import file_digest, read_copy
from parapivot.store.corpora import Corpus, SourceFile, list_files
from parapivot.store.database import Store
from parapivot.store.utterances import splits_by_file

Opener = Callable[[Path], AbstractContextManager[BinaryIO]]


def is_folder(path: Path) -> bool:
    return path.is_dir() or not path.suffix


@dataclass(frozen=True)
class InputFiles:
    """The files that an export's rows came from."""

    store: Store
    corpus: Corpus
    files: list[SourceFile]
    # Every file of the corpus, also those of logs and of test utterances.
    all_files: list[SourceFile]

    @classmethod
    def of(cls, store: Store, corpus: Corpus, with_test: bool = False) -> "InputFiles":
        with store.reading() as connection:
            everything, splits = list_files(connection, corpus), splits_by_file(connection, corpus)
        only_tested = {key for key, _ in splits} - {key for key, split in splits if split == "train" or with_test}
        live = [
            each for each in everything if each.layout or (each.id, "train") in splits or (each.id, "test") in splits
        ]
        wanted = [each for each in live if each.id not in only_tested and each.options.get("split") != "unlabelled"]
        used = {key for key, _ in splits}
        return cls(
            store, corpus, [each for each in wanted if each.id in used or each.layout.get("comes_back")], everything
        )

    @property
    def can_come_back(self) -> bool:
        return bool(self.files) and all(each.layout.get("comes_back") for each in self.files)

    @property
    def own_name(self) -> str:
        """What to call an export in the input's format: a file's extension, or nothing for a folder."""
        if self.can_come_back and (len(self.files) > 1 or "folder" in self.files[0].layout):
            return ""
        own = extension(self.files[0].path) if self.files else ".jsonl"
        return own if own in FORMATS and (self.can_come_back or FORMATS[own].write) else ".jsonl"

    def come_back_as(self, path: Path) -> bool:
        return is_folder(path) or (
            self.can_come_back and [format_of(each.path) for each in self.files] == [format_of(path)]
        )

    def have_weights_in(self, path: Path) -> bool:
        if self.come_back_as(path):
            return all(each.layout.get("has_weights") for each in self.files)
        return format_of(path).has_columns

    def places_in(self, folder: Path) -> tuple[dict[int, Path], dict[Path, Path]]:
        """Where each file goes, by its id; and where each goes that was passed over beside them."""
        if not self.can_come_back:
            raise InputError(
                f"The corpus {self.corpus.name} cannot be written as a folder. Name a file such as train.jsonl; "
                "or, if an older version imported it, import it again."
            )
        named = {each.id: Path(each.layout.get("link", each.path)) for each in self.files}
        root = Path(os.path.commonpath([each.layout.get("folder", named[each.id].parent) for each in self.files]))
        known = {each.path for each in self.all_files if each.layout}
        beside = {Path(name) for each in self.all_files for name in each.layout.get("beside", ())} - known
        return (
            {key: folder / path.relative_to(root) for key, path in named.items()},
            {
                each: folder / each.relative_to(root)
                for each in sorted(beside)
                if each.is_file() and each.is_relative_to(root)
            },
        )

    def places(self, path: Path, flat: bool) -> tuple[dict[int, Path], dict[Path, Path]]:
        """As `places_in`, for a file too. There are none if the export is in parapivot's own columns."""
        if is_folder(path):
            return self.places_in(path)
        return ({self.files[0].id: path} if not flat and self.come_back_as(path) else {}), {}

    def overwritten_by(self, path: Path, flat: bool = False) -> list[SourceFile]:
        """The files that an export to this path writes in place."""
        places, _ = self.places(path, flat)
        return [each for each in self.files if each.id in places and places[each.id].resolve() == each.path]

    def check_in_place(self, path: Path, flat: bool = False) -> None:
        """Refuses an export that would do more to an imported file than change its generated rows."""
        places, beside = self.places(path, flat)
        own = self.overwritten_by(path, flat)
        with self.store.reading() as connection:
            imported = {each.path for each in list_files(connection) if each.layout}
        targets = [*places.values(), *(to for source, to in beside.items() if source != to.resolve())] or [path]
        for target in targets:
            if target.exists() and target.resolve() in imported - {each.path for each in own}:
                raise InputError(
                    f"{target} is an imported file, and this export would replace its own rows. Write elsewhere; "
                    "or, to add paraphrases in place, name the corpus's own file or folder, without --flat."
                )
        for file in own:
            if lost := file.layout.get("would_lose"):
                raise InputError(
                    f"{file.path} would lose its {lost} if it were written in place, so nothing was written. "
                    "Export to another name."
                )


class _Marking:
    """Collects the marks of one written file."""

    def __init__(self, files: list[SourceFile]) -> None:
        changes = changes_in(files)
        self._removed = {(each.labels, each.digest): each.source for each in changes if each.kind == "removed"}
        self._states = {(each.labels, each.digest): each.kind for each in changes if each.kind != "removed"}
        self._marks = Spool[Mark](tuple, Mark._make)
        self.generated, self.is_needed = 0, bool(self._removed)

    def note(self, row: ExportRow, written: Utterance | str) -> None:
        """`written` is the row as a reader will find it, or only its text."""
        read = replace(row.utterance, text=written) if isinstance(written, str) else written
        mark = Mark(digest_of(read.text), labels_digest(read.labels), row.weight)
        if state := self._states.get((mark.labels or "", mark.digest or "")):
            mark, self.is_needed = mark._replace(state=state), True
        if row.source is not None:
            form = form_digest(row.utterance.text)
            mark = mark._replace(
                source=digest_of(row.source),
                route=str(row.route),
                form=form,
                spans=spans_digest(read),
                reviewed=row.is_accepted or None,
                in_clear=(read.text, row.source),
            )
            # Somebody has since accepted it in review.
            self._removed.pop((mark.labels or "", form), None)
            self.generated, self.is_needed = self.generated + 1, True
        self._marks.append(mark)

    def __iter__(self) -> Iterator[Mark]:
        yield from self._marks
        for (labels, form), source in sorted(self._removed.items()):
            yield Mark(labels=labels, source=source or "-", form=form, state="removed")


def write_export(inputs: InputFiles, path: Path, export: Export, flat: bool, approve: Approval) -> list[Path]:
    """Returns the files that it wrote. It writes none if it finds rows to leave out, since the weights then change."""
    inputs.check_in_place(path, flat)
    drafts: dict[Path, Replacement] = {}
    with ExitStack() as cleaning:

        def draft(target: Path) -> AbstractContextManager[BinaryIO]:
            drafts[target] = Replacement(target)
            cleaning.callback(drafts[target].discard)
            return drafts[target].writing()

        markings = _render(inputs, path, export, flat, draft)
        if export.left_out:
            return []
        for file in inputs.overwritten_by(path, flat):
            if file_digest(file.path) not in (None, file.layout.get("digest")):
                raise InputError(f"{file.path} has changed since it was read, so nothing was written. Export again.")
        for target, each in drafts.items():
            with naming_failures(target):
                approve(each.draft, target)
        # A renamed file has left its list behind, and version 0.4 put one list beside a whole folder.
        lists = {e.path: Path(name) for e in inputs.overwritten_by(path, flat) if (name := e.layout.get("marks"))}
        strays = {file: each for file, each in lists.items() if each.is_file() and not each.with_suffix("").exists()}
        _publish(drafts, markings, strays, {marks_path(path.resolve())} if path.is_dir() else set())
    return [*drafts, *inputs.places(path, flat)[1].values()]


def _publish(
    drafts: dict[Path, Replacement], markings: dict[Path, _Marking], strays: dict[Path, Path], outdated: set[Path]
) -> None:
    """Whichever step fails, every generated row on the disk is marked, and none looks deleted."""
    changed = {target: each for target, each in drafts.items() if file_digest(each.draft) != file_digest(target)}
    new = {target for target in markings if not target.exists()}
    for target, marking in markings.items():
        if target in new and marking.is_needed:
            write_marks(marks_path(target), marking)
        elif (
            target not in new
            and target in changed
            and ((old := strays.get(target.resolve()) or find_marks(target)) or marking.is_needed)
        ):
            write_marks(marks_path(target), while_replacing(read_marks(old) if old else (), marking))
    for each in changed.values():
        each.finish()
    for target, marking in markings.items():
        if marking.is_needed and target not in new:
            write_marks(marks_path(target), marking)
    needed = {marks_path(target) for target, marking in markings.items() if marking.is_needed}
    for unneeded in {*outdated, *strays.values(), *map(marks_path, markings)} - needed:
        with naming_failures(unneeded):
            unneeded.unlink(missing_ok=True)


def matches_disk(inputs: InputFiles, path: Path, export: Export, flat: bool = False) -> bool:
    """Whether each file of the export is already there, byte for byte. It writes nothing, and fills `left_out`."""
    same = []

    @contextmanager
    def compared(target: Path) -> Iterator[BinaryIO]:
        with naming_failures(target), TemporaryFile() as file:
            yield cast("BinaryIO", file)
            file.seek(0)
            same.append(target.is_file() and _unpacked_digest(target) == hashlib.file_digest(file, "sha256").digest())

    _render(inputs, path, export, flat, compared)
    return all(same)


def _unpacked_digest(path: Path) -> bytes:
    digest = hashlib.sha256()
    with open_bytes(path) as file:
        for block in iter(partial(file.read, 1 << 20), b""):
            digest.update(block)
    return digest.digest()


def _render(inputs: InputFiles, path: Path, export: Export, flat: bool, open_target: Opener) -> dict[Path, _Marking]:
    places, beside = inputs.places(path, flat)
    try:
        if not places:
            return {path: _write_flat(inputs, path, export, open_target)}
        markings = _write_as_came(inputs, places, export, open_target)
    except ValueError as error:
        raise InputError(f"Cannot write {path}: {error} Use .jsonl with --flat, which can hold anything.") from error
    for source, target in beside.items():
        if source != target.resolve():
            with open_bytes(source) as file, open_target(target) as out:
                copyfileobj(file, out)
    return markings


def _write_flat(inputs: InputFiles, path: Path, export: Export, open_target: Opener) -> _Marking:
    kind, marking = format_of(path), _Marking(inputs.files)
    if kind.write is None:
        raise InputError(f"Only a corpus that came in one {extension(path)} file can be written as one. Use .jsonl.")
    if not kind.has_columns and any(each.split == "test" for each in export.originals):
        raise InputError(f"{path} has no way to tell test rows from training rows. Leave out --with-test.")
    with open_target(path) as file:
        kind.write(replace(export, mark_beside=partial(_note_flat, marking, extension(path))), file)
    # Such a table marks its own rows, and a list beside it would say that its cells are not escaped.
    marking.is_needed &= not kind.has_columns
    _say_where_marked(export, path, marking)
    return marking


def _note_flat(marking: _Marking, suffix: str, row: ExportRow, written: Utterance | str) -> None:
    if isinstance(written, str):
        labels = () if suffix in (".txt", ".log") else row.utterance.labels
        written = replace(row.utterance, text=written, labels=labels)
    marking.note(row, written)


def _say_where_marked(export: Export, path: Path, marking: _Marking) -> None:
    export.altered[f"new rows listed in {path.name}{MARKS_SUFFIX} (keep it beside the export)"] += marking.generated


def _is_by_intent(file: SourceFile) -> bool:
    """Release 0.4.0 did not note this in the layout."""
    return file.layout.get("is_by_intent") or "_usersays_" in file.path.name or extension(file.path) == ".zip"


def _write_as_came(
    inputs: InputFiles, places: dict[int, Path], export: Export, open_target: Opener
) -> dict[Path, _Marking]:
    if any(map(_is_by_intent, inputs.files)):
        export = rehosted(export)
    rows, markings = RowsByText(export), {}
    # A CSV file whose own cells look escaped needs a list, which tells a later import that they are not.
    is_ambiguous = any(
        unescape(cell) != cell
        for each in (*export.originals, *export.set_aside)
        for cell in (each.text, *each.labels, *(each.extra or {}).values())
        if isinstance(cell, str)
    )
    for source in inputs.files:
        target = places[source.id]
        marking = markings[target] = _Marking([source])
        marking.is_needed |= is_ambiguous
        with open_target(target) as out:
            job = replace(export, mark_beside=marking.note)
            _copy_with_paraphrases(inputs, source, job, rows, out, target.resolve() == source.path)
        if len(places) == 1:
            _say_where_marked(export, target, marking)
        else:
            export.altered[f"new rows listed in {MARKS_SUFFIX} files (keep them in the folder)"] += marking.generated
        if lost := source.layout.get("would_lose"):
            export.altered[f"workbooks copied without all their {lost}"] += 1
    if rows.unplaced:
        raise InputError(f"The stored copy of {inputs.files[-1].path} lacks some of its utterances. Import it again.")
    return markings


def _copy_with_paraphrases(
    inputs: InputFiles, source: SourceFile, export: Export, rows: RowsByText, out: BinaryIO, is_in_place: bool
) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, Path(source.layout.get("link", source.path)).name)
        with path.open("wb") as file:
            file.writelines(read_copy(inputs.store, source.id))
        # Dialogflow names an intent in a file of its own, beside that of its examples.
        if (twin := source.path.with_name(path.name.rpartition("_usersays_")[0] + ".json")).is_file():
            path.with_name(twin.name).write_bytes(twin.read_bytes())
        options = ReadOptions(**source.options, language=inputs.corpus.language)
        if options.split == "test":
            for each in read_file(path, options).utterances:
                rows.take(each.text, "test")
            with open_bytes(path) as unpacked:
                return copyfileobj(unpacked, out)
        generated = set[str]() if source.layout.get("has_list") else None
        format_of(path).read(Copying(path, options, generated, out, export=export, rows=rows, is_in_place=is_in_place))
