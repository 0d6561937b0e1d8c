"""`status`, `engines` and `sql`."""

from typing import Annotated

from typer import Argument, Option

from parapivot.basics.limits import NANODOLLARS, dollars
from parapivot.basics.records import Row
from parapivot.cli import options as o
from parapivot.cli.output import print_json, print_table, say
from parapivot.cli.terminal import opened
from parapivot.workflows.options import DEFAULT_DB, Engines, InCorpus


def status(options: InCorpus, db: o.Db = DEFAULT_DB, as_json: o.AsJson = False) -> None:
    """Show progress, failures by cause, and spend.

    Example: parapivot status --json
    """
    from parapivot.workflows import inspecting

    with opened(db) as context:
        found = inspecting.status(context, options.corpus)
    if as_json:
        return print_json(
            found.routes, corpora=found.corpora, failures=found.failures, spend=found.spend, spent=found.spent
        )
    for table in filter(None, (found.corpora, found.routes, found.failures, found.spend)):
        print_table(table)
        print()
    print(f"Spent so far: {dollars(found.spent * NANODOLLARS)}")
    if any(row["left"] for row in found.routes):
        say("To make what is left, repeat the `run` or `crawl` command that asked for it.")
    if any(row["temporary"] for row in found.failures):
        say("To try again the translations that failed for a temporary fault: parapivot crawl --retry-failed")
    if not all(row["temporary"] for row in found.failures):
        say("A failure that is not temporary lies in the text, or in the engine's answer to it, and would recur.")


def engines(
    engine: Engines = None,
    check: Annotated[
        bool, Option("--check", help="Ask each ready service for its languages, and try its key. It is free.")
    ] = False,
    config: o.Config = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """List the engines with their readiness, limits and languages.

    Example: parapivot engines --engine deepl --check
    """
    from parapivot.workflows import inspecting

    with opened(db, config) as context:
        rows = inspecting.engines(context, engine, check)
    if as_json:
        return print_json(rows)
    for row in rows:
        price = row["usd_per_million_characters"]
        cost = "price not set" if price is None else f"${price:g} per million characters" if price else "free"
        doubt = "; only a translation can test its key" if row["key_checked"] is False else ""
        print(f"{row['engine']} ({row['kind']}, {cost}): {row['status']}{doubt}\n  languages: {row['languages']}")
        if row["limits"]:
            print(f"  limits: {', '.join(row['limits'])}")


def sql(
    query: Annotated[str, Argument(metavar="QUERY", help="One SELECT statement.")],
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Run a read-only query.

    Example: parapivot sql "SELECT pivot, paraphrase FROM paraphrases LIMIT 5"
    """
    from parapivot.basics.chunks import chunks
    from parapivot.workflows import inspecting

    with opened(db) as context, inspecting.query(context, query) as (columns, rows):
        if as_json:
            return print_json(rows, columns=columns)
        page: list[Row] = []
        for page in chunks(rows, 100_000):
            print_table(page, show=lambda value: "" if value is None else str(value))
        if not page:
            say("No rows.")
