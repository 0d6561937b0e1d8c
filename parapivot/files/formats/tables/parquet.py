"""Parquet, through pyarrow."""

import json
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError, require_extra
from parapivot.files.formats.base import MOST_ROWS, Export, Reading, ReadOptions, too_many_rows
from parapivot.files.formats.decoding import LARGEST_FILE_BYTES
from parapivot.files.formats.flat import flat_objects
from parapivot.files.formats.paths import get_at
from parapivot.files.formats.spans.tokens import are_tags
from parapivot.files.formats.tables.columns import read_table
from parapivot.files.formats.tables.table import Cells, Copied, Records, Table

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
                rows = (_recoded(row, names) for batch in file.iter_batches(_AT_ONCE) for row in batch.to_pylist())
                yield from ((f"row {number}", row) for number, row in enumerate(rows, start=1))
        except (arrow.ArrowException, OSError):
            raise damaged from None

    schema = arrow.parquet.read_schema(path)
    names = _tag_names(schema)
    return Table(schema.names, records, partial(_write_again, schema), takes_columns=True)


def _tag_names(schema: Any) -> dict[str, dict[Any, Any]]:
    """Hugging Face datasets stores each token's tag as a number, and their names in the schema."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        lists = {column: get_at(each, ("feature", "names")) for column, each in features.items()}
    except (TypeError, LookupError, ValueError, AttributeError):
        return {}
    return {column: dict(enumerate(names)) for column, names in lists.items() if names and are_tags(names)}


def _recoded(record: Cells, codes: dict[str, dict[Any, Any]]) -> Cells:
    return record | {name: list(map(own.get, record[name])) for name, own in codes.items() if record.get(name)}


def read(reading: Reading) -> None:
    read_table(reading, open_table(reading.path, reading.options, ()))


def _write_again(schema: Any, records: Copied, added: Sequence[str], file: BinaryIO) -> None:
    arrow = _pyarrow()
    numbers = {column: {tag: at for at, tag in names.items()} for column, names in _tag_names(schema).items()}
    fields = [each.with_nullable(True) for each in schema]
    fields += [arrow.field(name, arrow.float64() if name == "weight" else arrow.string()) for name in added]
    # pandas notes the length of a plain index there.
    schema = arrow.schema(fields, {key: value for key, value in (schema.metadata or {}).items() if key != b"pandas"})
    with arrow.parquet.ParquetWriter(file, schema) as writer:
        for chunk in chunks((_recoded(record, numbers) for _, record, _ in records), _AT_ONCE):
            writer.write_table(arrow.Table.from_pylist(chunk, schema))


def write(export: Export, file: BinaryIO) -> None:
    arrow = _pyarrow()
    arrow.parquet.write_table(arrow.Table.from_pylist(list(flat_objects(export))), file)
