"""Moving many rows in and out, where the cost of each row in Python would be most of the time."""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Table,
    Text,
    any_,
    bindparam,
    cast,
    func,
    select,
)

from parapivot.basics.chunks import chunks

# Even the longest texts, in this number, fit in one value.
_PER_READ = 5_000


def insert_new(connection: Connection, table: Table, names: Sequence[str], rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert plain values in bulk, skipping rows whose key is taken."""
    insert_columns(connection, table, names, list(zip(*rows, strict=True)))


def insert_columns(
    connection: Connection, table: Table, names: Sequence[str], columns: Sequence[Sequence[Any]]
) -> None:
    """`insert_new` for values given by column. Many rows to a statement cost half of what one each does."""
    if not columns or not columns[0]:
        return
    statement = f"INTO {table.name} ({', '.join(names)}) {{}} ON CONFLICT DO NOTHING"
    if connection.dialect.name != "sqlite":
        arrays = ", ".join(f"CAST(%s AS {table.c[name].type.compile(connection.dialect)}[])" for name in names)
        connection.exec_driver_sql(
            "INSERT " + statement.format(f"SELECT * FROM unnest({arrays})"), tuple(map(list, columns))
        )
        return
    width, row = len(names), f"({','.join('?' * len(names))})"
    values: list[Any] = [None] * (width * len(columns[0]))
    for offset, column in enumerate(columns):
        values[offset::width] = column
    done = 0
    # Few distinct statements, so that each stays compiled.
    for rows in (128, 8, 1):
        starts = range(done, len(values) - rows * width + 1, rows * width)
        if starts:
            groups = [tuple(values[start : start + starts.step]) for start in starts]
            # An error undoes the whole transaction anyway, so SQLite need not copy pages to undo the statement.
            connection.exec_driver_sql("INSERT OR FAIL " + statement.format(f"VALUES {','.join([row] * rows)}"), groups)
            done = starts[-1] + starts.step


def read_columns(
    connection: Connection, query: Select[*tuple[Any, ...]], values: dict[str, Any] | None = None
) -> list[list[Any]]:
    """A result of integers and texts by column, in any one order. As JSON it costs a third of what rows do."""
    arrays = connection.execute(_as_arrays(query, connection.dialect.name), values).one()
    return [json.loads(array or "[]") for array in arrays]


@lru_cache(maxsize=1024)
def _as_arrays(query: Select[*tuple[Any, ...]], dialect: str) -> Select[*tuple[Any, ...]]:
    aggregate = func.json_group_array if dialect == "sqlite" else func.json_agg
    return select(*(cast(aggregate(column), Text) for column in query.subquery().c))


class Among:
    """A query for the rows with certain integers. They go as JSON, since binding one costs more than finding it."""

    def __init__(self, query: Select[*tuple[Any, ...]], column: ColumnElement[int]) -> None:
        wanted = bindparam("wanted", type_=Text)
        self._queries = {
            "sqlite": query.where(column.in_(select(func.json_each(wanted).table_valued("value")))),
            "postgresql": query.where(column == any_(cast(func.translate(wanted, "[]", "{}"), ARRAY(BigInteger)))),
        }

    def read(self, connection: Connection, wanted: Iterable[int]) -> list[list[Any]]:
        query = self._queries[connection.dialect.name]
        columns: list[list[Any]] = [[] for _ in query.selected_columns]
        for chunk in chunks(wanted, _PER_READ):
            for column, more in zip(
                columns, read_columns(connection, query, {"wanted": json.dumps(chunk)}), strict=True
            ):
                column += more
        return columns
