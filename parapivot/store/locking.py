"""Waiting for the turn to write: aloud, and so that Ctrl-C is heard."""

import logging
import sqlite3
import threading
import time

from sqlalchemy import Connection, func, select
from sqlalchemy.exc import OperationalError

# SQLite hears no signal while it waits, so a writer waits this long at a time.
SQLITE_WAIT_MILLISECONDS = 250
_SECONDS_BEFORE_SAYING = 3
_WRITER_LOCK = 0x7061_7261_7069_76
log = logging.getLogger("parapivot")


def _say_waiting(name: str) -> None:
    log.warning("Waiting for another process to finish writing to %s. If you suspended one with Ctrl-Z, run fg.", name)


def lock_sqlite(connection: Connection, name: str, patience_seconds: float) -> None:
    started, has_said = time.monotonic(), False
    while True:
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            return
        except OperationalError as error:
            waited = time.monotonic() - started
            if getattr(error.orig, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_BUSY or waited > patience_seconds:
                raise
        if waited > _SECONDS_BEFORE_SAYING and not has_said:
            has_said = True
            _say_waiting(name)


def lock_postgres(connection: Connection, name: str, patience_seconds: float) -> None:
    connection.exec_driver_sql(f"SET LOCAL lock_timeout = {round(patience_seconds * 1000)}")
    if connection.scalar(select(func.pg_try_advisory_xact_lock(_WRITER_LOCK))):
        return
    notice = threading.Timer(_SECONDS_BEFORE_SAYING, _say_waiting, [name])
    notice.start()
    try:
        connection.execute(select(func.pg_advisory_xact_lock(_WRITER_LOCK)))
    finally:
        notice.cancel()
