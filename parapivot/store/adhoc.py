"""A user's own query, which the database itself keeps from writing."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy.exc import DBAPIError

from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.store.database import Store

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_HARMLESS_PRAGMAS = {"table_info", "table_xinfo", "table_list", "index_list", "index_info", "integrity_check"}


def _authorize(action: int, subject: str | None, *_: object) -> int:
    # The first use of a table-valued function, such as json_each, asks to update the schema table.
    allowed = action in _READING or (action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master")
    allowed |= action == sqlite3.SQLITE_PRAGMA and subject in _HARMLESS_PRAGMAS
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


@contextmanager
def run_query(store: Store, query: str) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """The column names and the rows."""
    with store.reading() as connection:
        driver: Any = connection.connection.driver_connection
        try:
            if store.path:
                connection.exec_driver_sql("PRAGMA query_only=ON")
                driver.set_authorizer(_authorize)
            else:
                driver.read_only = True
                # A prepared statement is one statement, so the query cannot end the read-only transaction.
                driver.prepare_threshold = 0
                connection.exec_driver_sql("RESET ALL")
            result = connection.execution_options(no_parameters=True).exec_driver_sql(query)
            if not result.returns_rows:
                raise InputError("The query returns no table. Give one SELECT statement.")
            names = _distinct(list(result.keys()))
            yield names, (dict(zip(names, row, strict=True)) for row in result)
        except DBAPIError as error:
            cause = str(error.orig).splitlines()[0]
            refused = "authoriz" in cause or "read-only" in cause
            hint = "Queries may only read." if refused else "docs/store.md lists the tables and views."
            raise InputError(f"The query failed: {cause.rstrip('.')}. {hint}") from error
        finally:
            connection.invalidate()


def _distinct(columns: Sequence[str]) -> list[str]:
    """A join may name two columns alike, and a row would keep only one."""
    return [f"{name}_{index + 1}" if name in columns[:index] else name for index, name in enumerate(columns)]
