"""Parquet, through pyarrow."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from parapivot.crawler.chunks import chunks
from parapivot.crawler.errors import InputError, require_extra
from parapivot.crawler.formats.base import MOST_ROWS, Export, Reading, ReadOptions, too_many_rows
from parapivot.crawler.formats.decoding import LARGEST_FILE_BYTES
from parapivot.crawler.formats.flat import flat_objects
from parapivot.crawler.formats.tables.columns import read_table
from parapivot.crawler.formats.tables.table import Copied, Records, Table

_AT_ONCE = 20_000


def _pyarrow() -> Any:
    require_extra("parquet", "A Parquet file", "pyarrow")
    import pyarrow.parquet

    return pyarrow


def open_table(path: Path, options: ReadOptions, wanted: Collection[str]) -> Table:
    arrow, damaged = _pyarrow(), InputError(f"{path} is not a sound Parquet file.")
    try:
        facts = arrow.parquet.read_metadata(path)
    except (arrow.ArrowException, OSError):
        raise damaged from None
    if facts.num_rows > MOST_ROWS:
        raise too_many_rows(path)
    if sum(facts.row_group(each).total_byte_size for each in range(facts.num_row_groups)) > LARGEST_FILE_BYTES:
        raise InputError(f"{path} unpacks to more than {LARGEST_FILE_BYTES >> 20} MB, the limit. Split it.")

    def records() -> Records:
        try:
            with arrow.parquet.ParquetFile(path) as file:
                rows = (row for batch in file.iter_batches(_AT_ONCE) for row in batch.to_pylist())
                yield from ((f"row {number}", row) for number, row in enumerate(rows, start=1))
        except (arrow.ArrowException, OSError):
            raise damaged from None

    schema = arrow.parquet.read_schema(path)
    return Table(schema.names, records, partial(_write_again, schema), takes_columns=True)


def read(reading: Reading) -> None:
    read_table(reading, open_table(reading.path, reading.options, ()))


def _write_again(schema: Any, records: Copied, added: Sequence[str], file: BinaryIO) -> None:
    arrow = _pyarrow()
    fields = [each.with_nullable(True) for each in schema]
    fields += [arrow.field(name, arrow.float64() if name == "weight" else arrow.string()) for name in added]
    # pandas notes the length of a plain index there.
    schema = arrow.schema(fields, {key: value for key, value in (schema.metadata or {}).items() if key != b"pandas"})
    with arrow.parquet.ParquetWriter(file, schema) as writer:
        for chunk in chunks((record for _, record, _ in records), _AT_ONCE):
            writer.write_table(arrow.Table.from_pylist(chunk, schema))


def write(export: Export, file: BinaryIO) -> None:
    arrow = _pyarrow()
    arrow.parquet.write_table(arrow.Table.from_pylist(list(flat_objects(export))), file)
