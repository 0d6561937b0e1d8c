"""What a store holds, and what the engines can do."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass

from parapivot.basics.errors import ParapivotError
from parapivot.basics.limits import NANODOLLARS
from parapivot.basics.records import Row
from parapivot.store.adhoc import run_query
from parapivot.store.corpora import list_corpora
from parapivot.store.ledger import spend_by_engine
from parapivot.store.progress import Progress, count_contents, count_failures, measure_progress
from parapivot.store.requests import list_requests
from parapivot.workflows.context import Context
from parapivot.workflows.options import Names, listed


@dataclass(frozen=True)
class Status:
    """Four tables, and the total spend in US dollars."""

    corpora: list[Row]
    routes: list[Row]
    failures: list[Row]
    spend: list[Row]
    spent: float


def progress_row(progress: Progress) -> Row:
    counts = {name: getattr(progress, name) for name in ("done", "failed", "left", "total")}
    return {"corpus": progress.request.corpus.name, **progress.request.route._asdict(), **counts}


def status(context: Context, corpus: str | None) -> Status:
    chosen = context.corpus(corpus) if corpus else None
    with context.store.open().reading() as connection:
        requests, usage = list_requests(connection, chosen), spend_by_engine(connection)
        return Status(
            [
                {"corpus": each.name, "language": each.language, **count_contents(connection, each)}
                for each in ([chosen] if chosen else list_corpora(connection))
            ],
            list(map(progress_row, measure_progress(connection, requests))),
            list(map(asdict, count_failures(connection, requests))),
            [
                {
                    "engine": name,
                    "requests": each.requests,
                    "characters": each.characters,
                    "cost": each.nanodollars / NANODOLLARS,
                }
                for name, each in usage.items()
            ],
            sum(each.nanodollars for each in usage.values()) / NANODOLLARS,
        )


def query(context: Context, statement: str) -> AbstractContextManager[tuple[list[str], Iterator[Row]]]:
    """The columns' names, and the rows as they are read."""
    return run_query(context.store.open(), statement)


def engines(context: Context, names: Names, check: bool) -> list[Row]:
    from parapivot.crawler.background import run_async
    from parapivot.crawler.routing import connect_engine

    rows = []
    for name in listed(names) or context.registry.names:
        each = context.registry[name]
        state, price, key_works = each.readiness(), None, None
        try:
            price = each.expected_cost(20_000, 1_000_000) / NANODOLLARS
            if check and each.hosted and state == "ready":
                key_works = run_async(connect_engine(each, [], try_key=True))
        except ParapivotError as error:
            state = str(error).partition(". ")[0] if state == "ready" else state
        limits = [f"{each.limits.texts_per_request:,} per request", f"{each.limits.concurrency} at once"]
        rows.append(
            {
                "engine": name,
                "kind": each.kind,
                "ready": state == "ready",
                "status": state,
                "key_checked": key_works,
                "usd_per_million_characters": price,
                "limits": [*limits, *map(str, each.limits.windows)] if each.hosted else [],
                "languages": each.describe_languages(),
            }
        )
    return rows
