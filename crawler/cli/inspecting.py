"""`status`, `engines` and `sql`."""

from collections.abc import Sequence
from typing import Annotated, Any

from typer import Argument, Option

from crawler.cli import options as o
from crawler.cli.crawl import progress_row
from crawler.cli.output import print_json, print_table, say
from crawler.errors import ParapivotError


def status(corpus: o.CorpusName = None, db: o.Db = o.DEFAULT_DB, as_json: o.AsJson = False) -> None:
    """Show progress, failures by cause, and spend.

    Example: parapivot status --json
    """
    from dataclasses import asdict

    from crawler.limits import NANODOLLARS, dollars
    from crawler.store.corpora import choose_corpus, list_corpora
    from crawler.store.database import Store
    from crawler.store.ledger import spend_by_engine
    from crawler.store.progress import count_contents, count_failures, measure_progress
    from crawler.store.requests import list_requests

    with Store(db) as store, store.open().reading() as connection:
        chosen = choose_corpus(connection, corpus) if corpus else None
        corpora = [
            {"corpus": each.name, "language": each.language, **count_contents(connection, each)}
            for each in ([chosen] if chosen else list_corpora(connection))
        ]
        requests = list_requests(connection, chosen)
        rows = [progress_row(each) for each in measure_progress(connection, requests)]
        failures = [asdict(each) for each in count_failures(connection, requests)]
        usage = spend_by_engine(connection)
    spend = [
        {
            "engine": name,
            "requests": each.requests,
            "characters": each.characters,
            "cost": each.nanodollars / NANODOLLARS,
        }
        for name, each in usage.items()
    ]
    total = sum(each.nanodollars for each in usage.values())
    if as_json:
        return print_json(rows, corpora=corpora, failures=failures, spend=spend, spent=total / NANODOLLARS)
    for table in (corpora, rows, failures, spend):
        if table:
            print_table(table)
            print()
    print(f"Spent so far: {dollars(total)}")
    if any(row["left"] for row in rows):
        say("To make what is left: parapivot crawl")
    if any(failure["temporary"] for failure in failures):
        say("To try again the hops that failed for a passing fault: parapivot crawl --retry-failed")
    if not all(failure["temporary"] for failure in failures):
        say("A failure that is not temporary lies in the text, or in the engine's answer to it, and would recur.")
    return None


def engines(
    engine: o.Engines = None,
    check: Annotated[
        bool, Option("--check", help="Ask each ready service for its languages, and try its key. It is free.")
    ] = False,
    config: o.Config = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """List the engines with their readiness, limits and languages.

    Example: parapivot engines --engine deepl --check
    """
    from crawler.crawling import run_async
    from crawler.engines.registry import Registry
    from crawler.limits import NANODOLLARS
    from crawler.routing import connect_engine

    registry, rows = Registry(config), []
    for name in o.listed(engine) or registry.names:
        each = registry[name]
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
    if as_json:
        return print_json(rows)
    for row in rows:
        cost = "price not set" if row["usd_per_million_characters"] is None else "free"
        if row["usd_per_million_characters"]:
            cost = f"${row['usd_per_million_characters']:g} per million characters"
        doubt = "; only a translation can test its key" if row["key_checked"] is False else ""
        print(f"{row['engine']} ({row['kind']}, {cost}): {row['status']}{doubt}\n  languages: {row['languages']}")
        if isinstance(row["limits"], list) and row["limits"]:
            print(f"  limits: {', '.join(row['limits'])}")
    return None


def sql(
    query: Annotated[str, Argument(metavar="QUERY", help="One SELECT statement.")],
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Run a read-only query.

    Example: parapivot sql "SELECT pivot, paraphrase FROM paraphrases LIMIT 5"
    """
    from crawler.chunks import chunks
    from crawler.store.adhoc import run_query
    from crawler.store.database import Store

    with Store(db) as store, run_query(store.open(), query) as (columns, values):
        names = _distinct(columns)
        rows = (dict(zip(names, row, strict=True)) for row in values)
        if as_json:
            return print_json(rows, columns=names)
        page: list[dict[str, Any]] = []
        for page in chunks(rows, 100_000):
            print_table(page, show=lambda value: "" if value is None else str(value))
        return None if page else say("No rows.")


def _distinct(columns: Sequence[str]) -> list[str]:
    """A join may name two columns alike, and a JSON object would keep only one."""
    return [f"{name}_{index + 1}" if name in columns[:index] else name for index, name in enumerate(columns)]
