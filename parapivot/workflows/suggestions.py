"""Command lines to suggest, which work on the same store as the one that is running."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from parapivot.basics.records import Route
from parapivot.store.corpora import Corpus
from parapivot.store.inherited import route_in_file
from parapivot.store.round_trips import stored_routes
from parapivot.store.settings import idle_sources
from parapivot.workflows.context import Context
from parapivot.workflows.options import DEFAULT_DB, Choosing, Judging


def command_line(context: Context, corpus: Corpus, *words: str) -> str:
    store = context.store
    # A server's address may hold a password.
    db = ["--db", store.name] if store.path and store.name != DEFAULT_DB else []
    return shlex.join(["parapivot", *words, "--corpus", corpus.name, *db])


def export_command(
    context: Context, corpus: Corpus, path: Path, judging: Judging, choosing: Choosing, routes: Sequence[str] | None
) -> str:
    words = ["export", str(path), *_changed(Choosing, choosing), *_changed(Judging, judging)]
    return command_line(context, corpus, *words, *(_selecting(context, corpus, routes) if routes else []))


def _selecting(context: Context, corpus: Corpus, routes: Sequence[str]) -> list[str]:
    """The plainest words that pick these routes among the corpus's."""
    with context.store.reading() as connection:
        stored, idle = set(map(route_in_file, stored_routes(connection, corpus.id))), idle_sources(connection, corpus)
    wanted = {route_in_file(Route(*each.split(":"))) for each in routes}
    pivots, others = {each.pivot for each in wanted}, {each.pivot for each in stored - wanted}
    if pivots & others:
        return ["--route", ",".join(routes)]
    # A source that is turned off comes on only when it is named.
    if len(left_out := others - idle) < len(pivots) and not pivots & idle:
        return ["--without", ",".join(sorted(left_out))] if left_out else []
    return ["--pivot", ",".join(sorted(pivots))]


def ordering(routes: Sequence[Route]) -> list[str]:
    """The plainest words that make `crawl` take just these routes."""
    engines = {name for each in routes for name in (each.forward_engine, each.back_engine)}
    if len(engines) > 1:
        return ["--route", ",".join(map(str, routes))]
    return ["--engine", *engines, "--pivot", ",".join(each.pivot for each in routes)]


def _changed(group: type[Choosing | Judging], options: Choosing | Judging) -> Iterator[str]:
    """The words for those of a group's options that differ from their defaults."""
    for field in fields(group):
        if (value := getattr(options, field.name)) != field.default:
            yield ("--no-" if value is False else "--") + field.name.replace("_", "-")
            if not isinstance(value, bool):
                yield str(value)
