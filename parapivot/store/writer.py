"""The crawler's way into the store: queries from many tasks, committed together."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import Connection, create_engine

from parapivot.store.database import Store

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
Item = TypeVar("Item")
Waiting = dict[Callable[[Connection, list[Any]], Sequence[Any]], list[tuple[Any, asyncio.Future[Any]]]]


class _Sqlite:
    """Queries run on the event loop, since passing each to a thread would take longer than it does. Waits do not."""

    def __init__(self, store: Store) -> None:
        self._store, self._engine = store, create_engine(store.url, **store.engine_options())
        store.configure(self._engine, only_writes=True)

    async def transact(self, work: Callable[[Connection], Value]) -> Value:
        with self._engine.connect() as connection:
            await asyncio.to_thread(self._store.lock, connection)
            value = work(connection)
            await asyncio.to_thread(connection.commit)
        return value

    async def close(self) -> None:
        self._engine.dispose()


class _Postgres:
    def __init__(self, store: Store) -> None:
        from sqlalchemy.ext.asyncio import create_async_engine

        self._store, self._engine = store, create_async_engine(store.url, **store.engine_options())
        store.configure(self._engine.sync_engine)

    async def transact(self, work: Callable[[Connection], Value]) -> Value:
        async with self._engine.begin() as connection:
            await connection.run_sync(self._store.lock)
            return await connection.run_sync(work)

    async def close(self) -> None:
        await self._engine.dispose()


class Writer:
    """One commit serves every query that queued up during the last, so durability costs little."""

    def __init__(self, store: Store) -> None:
        self._store, self._database = store, _Sqlite(store) if store.path else _Postgres(store)
        self._queue: Waiting = {}
        self._flushing: asyncio.Task[None] | None = None
        self._broken: Exception | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._flushing:
            await self._flushing
        await self._database.close()

    async def run(
        self,
        query: Callable[Concatenate[Connection, Arguments], Value],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Value:
        """Returns once the query's transaction is committed. After one failure, every call fails."""
        return await self.run_together(lambda connection, _: [query(connection, *args, **kwargs)], None)

    async def run_together(self, query: Callable[[Connection, list[Item]], Sequence[Value]], item: Item) -> Value:
        """The query is called once, with every item that has queued up for it, and gives a result for each."""
        result: asyncio.Future[Value] = asyncio.get_running_loop().create_future()
        self._queue.setdefault(query, []).append((item, result))
        if self._flushing is None or self._flushing.done():
            self._flushing = asyncio.create_task(self._flush())
        return await result

    async def catch_up(self) -> None:
        """Returns once all that has been queued is committed."""
        if self._flushing and not self._flushing.done():
            await self.run(lambda _: None)

    async def _flush(self) -> None:
        while self._queue:
            batch, self._queue = self._queue, {}
            results = [result for waiting in batch.values() for _, result in waiting]
            values = [None] * len(results)
            if self._broken is None:
                try:
                    with self._store.explaining_errors():
                        values = await self._database.transact(partial(_apply, batch))
                except Exception as error:
                    self._broken = error
            for result, value in zip(results, values, strict=True):
                if result.cancelled():
                    continue
                if self._broken:
                    result.set_exception(self._broken)
                else:
                    result.set_result(value)


def _apply(batch: Waiting, connection: Connection) -> list[Any]:
    return [value for query, waiting in batch.items() for value in query(connection, [item for item, _ in waiting])]
