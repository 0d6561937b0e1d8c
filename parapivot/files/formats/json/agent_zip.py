"""A Dialogflow ES agent as its console exports it: a zip archive."""

import io
import posixpath
import zipfile
import zlib
from contextlib import nullcontext
from pathlib import PurePosixPath

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import NoUtterances, Reading
from parapivot.files.formats.decoding import LARGEST_FILE_BYTES, decode, read_bytes
from parapivot.files.formats.json.dialogflow import intent_of, read_declarations
from parapivot.files.formats.json.files import table_of_text
from parapivot.files.formats.tables.columns import read_table


def read(reading: Reading) -> None:
    path, out = reading.path, reading.out
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as agent:
            if not any("_usersays_" in name for name in agent.namelist()):
                raise NoUtterances(f"{path} is not a Dialogflow ES agent. Unpack any other archive first.")
            if sum(part.file_size for part in agent.infolist()) > LARGEST_FILE_BYTES:
                raise InputError(f"{path} unpacks to more than {LARGEST_FILE_BYTES >> 20} MB, the limit. Split it.")
            with zipfile.ZipFile(out, "w") if out else nullcontext() as target:
                for part in agent.infolist():
                    reading.path, reading.out = path / part.filename.lstrip("/"), out and io.BytesIO()
                    _read_part(reading, agent, PurePosixPath(part.filename))
                    if target and isinstance(reading.out, io.BytesIO):
                        content = reading.out.getvalue() or agent.read(part)
                        target.writestr(zipfile.ZipInfo(part.filename, part.date_time), content, zipfile.ZIP_DEFLATED)
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError):
        raise NoUtterances(f"{path} is not a zip archive that can be opened.") from None
    finally:
        reading.path, reading.out = path, out


def _read_part(reading: Reading, agent: zipfile.ZipFile, name: PurePosixPath) -> None:
    def text_of(file_name: str) -> str:
        return decode(reading.path, agent.read(posixpath.normpath(name.parent / file_name)))

    try:
        # macOS adds a hidden twin of each file.
        intent = None if name.name.startswith(".") else intent_of(name, reading.options.language, text_of)
    except NoUtterances:
        reading.skipped["files of examples in other languages"] += 1
        return
    if intent:
        table, examples = table_of_text(reading.path, text_of(name.name), "utf-8", {"intent": intent})
        if not reading.out:
            read_declarations(reading.layout, name, intent, examples, text_of)
        read_table(reading, table)
