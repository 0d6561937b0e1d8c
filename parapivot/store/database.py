"""Connecting to a store, upgrading it, and its two kinds of transaction."""

import json
import logging
import os
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Table,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError, InterfaceError, ProgrammingError

from parapivot.basics.errors import InputError, StoreError, require_extra
from parapivot.store.locking import SQLITE_WAIT_MILLISECONDS, lock_postgres, lock_sqlite
from parapivot.store.schema import REVISION, keyed_texts, leases

LOCK_PATIENCE_SECONDS = 300.0
# The first with RETURNING and DROP COLUMN.
_OLDEST_SQLITE = (3, 35)
_REVISION_PREFIX = "parapivot_"
_SQLITE_SETTINGS = (
    # A paid reply must outlast a power cut. macOS needs both for that.
    "PRAGMA synchronous=FULL",
    "PRAGMA fullfsync=ON",
    "PRAGMA cache_size=-65536",
    "PRAGMA wal_autocheckpoint=10000",
    "PRAGMA journal_size_limit=67108864",
)
# A crawl's tables outgrow their statistics, and its queries all follow indexes.
_POSTGRES_SETTINGS = ("SET enable_seqscan = off", "SET enable_bitmapscan = off", "SET jit = off")
_REMOVALS = select(keyed_texts.c.removals)
log = logging.getLogger("parapivot")

# Code outside the store hands one on to the store's functions, and runs no SQL of its own on it.
Transaction = Connection


class Store:
    """One SQLite file or PostgreSQL database. Writers take turns on both, so no query needs row locks."""

    def __init__(self, location: str | Path, lock_patience_seconds: float = LOCK_PATIENCE_SECONDS) -> None:
        self.url = _parse_location(str(location))
        self.path = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        self.name = str(self.path or self.url.set(drivername="postgresql", query={}))
        self.lock_patience_seconds = lock_patience_seconds
        if self.path and sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and a store needs 3.35 or newer. "
                "Use a newer Python, or a PostgreSQL store."
            )
        self._removals: int | None = None
        self._cleanup = ExitStack()
        self.is_read_only = bool(self.path and self.path.is_file() and not _can_write(self.path))
        self._connect(_reading_url(self.path) if self.path and self.is_read_only else self.url)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()
        self._cleanup.close()

    def _connect(self, url: URL) -> None:
        self.engine = create_engine(url, **self.engine_options())
        self.configure(self.engine)

    def engine_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"json_serializer": partial(json.dumps, ensure_ascii=False)}
        if self.path:
            return options | {"connect_args": {"timeout": self.lock_patience_seconds}}
        return options | {"connect_args": {"connect_timeout": 30}, "pool_pre_ping": True}

    def configure(self, engine: Engine, only_writes: bool = False) -> None:
        brief_waits = [f"PRAGMA busy_timeout={SQLITE_WAIT_MILLISECONDS}"] if only_writes else []

        @event.listens_for(engine, "connect")
        def apply_settings(driver_connection: Any, _: Any) -> None:
            if self.path:
                driver_connection.isolation_level = None
            cursor = driver_connection.cursor()
            for setting in (*_SQLITE_SETTINGS, *brief_waits) if self.path else _POSTGRES_SETTINGS:
                cursor.execute(setting)
            driver_connection.commit()

    def lock(self, connection: Connection) -> None:
        """Start a write transaction, once every other writer is done."""
        (lock_sqlite if self.path else lock_postgres)(connection, self.name, self.lock_patience_seconds)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.explaining_errors(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        if self.is_read_only:
            raise StoreError(f"The store {self.name} is read-only. Copy it to a place that you can write to.")
        with self.explaining_errors(), self.engine.begin() as connection:
            with self._waiting_briefly(connection):
                self.lock(connection)
            if self._removals is not None and self._removals != connection.scalar(_REMOVALS):
                raise StoreError("A corpus was removed while this command ran. Run the same command again.")
            yield connection

    @contextmanager
    def _waiting_briefly(self, connection: Connection) -> Iterator[None]:
        """Reads keep the long wait, since nothing tries them again."""
        if self.path:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={SQLITE_WAIT_MILLISECONDS}")
        try:
            yield
        finally:
            if self.path and not connection.invalidated:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={round(self.lock_patience_seconds * 1000)}")

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (IntegrityError, ProgrammingError):
            raise
        except (DatabaseError, InterfaceError) as error:
            if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise self._not_a_store() from error
            cause = str(error.orig).strip().splitlines()[0]
            raise StoreError(
                f"The store {self.name} cannot be used: {cause}. What it holds is safe. "
                "Put that right, then run the same command again."
            ) from error

    def exists(self) -> bool:
        if self.path and self.path.is_dir():
            raise self._not_a_store()
        return (not self.path or self.path.exists()) and self._revision() is not None

    def open(self, *, create: bool = False) -> Self:
        """Check that this is a store, and bring it up to date."""
        if not self.exists():
            if not create:
                raise InputError(f"There is no store at {self.name}. Start one with: parapivot import FILE")
            self.prepare_file()
        if (revision := self._revision()) != REVISION:
            self._read_upgraded_copy() if self.is_read_only else self._upgrade(is_new=revision is None)
        if self._removals is None:
            with self.reading() as connection:
                self._removals = connection.scalar(_REMOVALS)
        return self

    def _read_upgraded_copy(self) -> None:
        log.info("%s is read-only and from an older release, so a temporary copy of it is upgraded.", self.name)
        copy = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()), "copy.db")
        with self.reading() as connection, closing(sqlite3.connect(copy)) as target:
            source: Any = connection.connection.driver_connection
            source.backup(target)
        with Store(copy) as store:
            store.open()
        self.engine.dispose()
        self._connect(_reading_url(copy))

    def prepare_file(self) -> None:
        if not self.path:
            return
        from filelock import FileLock

        from parapivot.models.folder import cache_folder

        self.path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite does not wait its turn to change the journal mode.
        with FileLock(cache_folder() / "new-store.lock"), self.reading() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")

    def _revision(self) -> str | None:
        with self.reading() as connection:
            tables = inspect(connection).get_table_names()
            if not tables:
                return None
            if "alembic_version" in tables:
                revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
                if revision and revision.startswith(_REVISION_PREFIX):
                    if revision > REVISION:
                        raise InputError(f"{self.name} was written by a newer parapivot. Upgrade to open it.")
                    return str(revision)
        raise self._not_a_store()

    def _upgrade(self, is_new: bool) -> None:
        from alembic import command
        from alembic.config import Config

        # Beside `crawler`, in a checkout and in an install alike.
        # An install has the migrations inside the package, and a checkout has them beside it.
        package = Path(__file__).resolve().parents[1]
        scripts = (package if (package / "migrations").is_dir() else package.parent) / "migrations"
        config = Config()
        config.set_main_option("script_location", str(scripts).replace("%", "%%"))
        with self.writing() as connection:
            if not is_new:
                if is_being_crawled(connection):
                    raise StoreError(
                        f"An older parapivot is crawling into {self.name}, and upgrading it now would lose that "
                        "crawl's replies. Stop it with Ctrl-C first; if it was killed, wait half a minute."
                    )
                log.info("Upgrading %s. This happens once, and older releases cannot open it afterwards.", self.name)
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    def _not_a_store(self) -> InputError:
        return InputError(f"{self.name} is not a parapivot store. Name another with --db.")


def _can_write(path: Path) -> bool:
    """SQLite keeps its log beside the file."""
    return os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)


def _reading_url(path: Path) -> URL:
    """With no log beside it, nobody has the file open, and SQLite must not try to make one."""
    how = {"mode": "ro"} if Path(f"{path.resolve()}-wal").exists() else {"mode": "ro", "immutable": "1"}
    return URL.create("sqlite", database=path.resolve().as_uri(), query=how | {"uri": "true"})


def _parse_location(location: str) -> URL:
    if "://" not in location:
        if location in ("", ":memory:"):
            raise InputError("A store must be a file or a PostgreSQL database. Name one with --db.")
        return URL.create("sqlite", database=os.path.expanduser(location))  # noqa: PTH111
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise InputError("--db is neither a path nor a URL such as postgresql://user@host/name.") from None
    if url.get_backend_name() == "sqlite":
        return _parse_location(url.database or "")
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError(f"A store is a SQLite file or a postgresql:// URL, not {url.get_backend_name()}.")
    require_extra("postgres", "A PostgreSQL store", "psycopg")
    return url.set(drivername="postgresql+psycopg")


def insert(connection: Connection, table: Table) -> sqlite.Insert:
    """An INSERT with ON CONFLICT clauses, which both databases spell alike."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)  # type: ignore[return-value]


def find_or_add(connection: Connection, table: Table, **key: object) -> int:
    found = connection.scalar(select(table.c.id).filter_by(**key))
    if found is None:
        found = connection.scalar(table.insert().values(key).returning(table.c.id))
    return int(found)


def is_being_crawled(connection: Connection) -> bool:
    """A crawl renews its leases every few seconds."""
    return connection.scalar(select(leases.c.id).where(leases.c.renewed_at > now(connection) - 30)) is not None


def now(connection: Connection) -> float:
    """The store's clock, which every process that shares the store agrees on."""
    if connection.dialect.name == "sqlite":
        return time.time()
    return float(connection.execute(select(func.extract("epoch", func.clock_timestamp()))).scalar_one())
