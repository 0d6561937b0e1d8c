"""The crawler's way into the store: queries from many tasks, committed together."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import Connection
from sqlalchemy.ext.asyncio import create_async_engine

from parapivot.store.database import Store

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
Item = TypeVar("Item")
Waiting = dict[Callable[[Connection, list[Any]], Sequence[Any]], list[tuple[Any, asyncio.Future[Any]]]]


class Writer:
    """One commit serves every query that queued up during the last, so durability costs little."""

    def __init__(self, store: Store) -> None:
        self._store = store
        url = store.url.set(drivername="sqlite+aiosqlite") if store.path else store.url
        self._engine = create_async_engine(url, **store.engine_options())
        store.configure(self._engine.sync_engine, only_writes=True)
        self._queue: Waiting = {}
        self._flushing: asyncio.Task[None] | None = None
        self._broken: Exception | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._flushing:
            await self._flushing
        await self._engine.dispose()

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
                        async with self._engine.begin() as connection:
                            values = await connection.run_sync(self._apply, batch)
                except Exception as error:
                    self._broken = error
            for result, value in zip(results, values, strict=True):
                if result.cancelled():
                    continue
                if self._broken:
                    result.set_exception(self._broken)
                else:
                    result.set_result(value)

    def _apply(self, connection: Connection, batch: Waiting) -> list[Any]:
        self._store.lock(connection)
        return [value for query, waiting in batch.items() for value in query(connection, [item for item, _ in waiting])]
