"""`show` and `paraphrase`."""

import sys
from typing import Annotated, Any

from typer import Argument, Exit, style

from analysis.cli import shared
from crawler.cli import options as o
from crawler.cli.output import print_json, say, visible
from crawler.errors import InputError

_MOST_SHOWN = 10
_MOST_JUDGED = 20_000


def show(
    utterance: Annotated[str, Argument(metavar="TEXT_OR_ID", help="An utterance, a part of one, or its id.")],
    embedding_model: shared.EmbeddingModel = None,
    corpus: o.CorpusName = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Show an utterance's paraphrases, with changed words marked and each one's verdict.

    Example: parapivot show "forgot my password"
    """
    from analysis.exporting import choose_for_export
    from analysis.inspection import describe_paraphrases, find_utterances

    with shared.opened_dataset(db, corpus) as data:
        found = find_utterances(data, utterance)
        if len(data) > _MOST_JUDGED:
            say("The corpus is large, so other utterances' paraphrases are not searched for duplicates of these.")
            data = data.only(found[:_MOST_SHOWN])
        judged = shared.judge_with_progress(data, embedding_model)
        rows = describe_paraphrases(judged, choose_for_export(judged), found[:_MOST_SHOWN])
    if as_json:
        print_json(rows, checks_not_run=judged.not_run)
    else:
        for position in found[:_MOST_SHOWN]:
            original, utterance_id = data.utterances[position], data.utterance_ids[position]
            print(visible(f"{utterance_id}: {original.text}" + "".join(f"  ({label})" for label in original.labels)))
            _print_paraphrases([row for row in rows if row["utterance_id"] == utterance_id])
    if len(found) > _MOST_SHOWN:
        say(f"Showing {_MOST_SHOWN} of {len(found):,} matches.")


def paraphrase(
    text: Annotated[str, Argument(metavar="TEXT", help="It may hold entities, as in [Oslo](city).")],
    engine: o.Engines = None,
    pivot: o.Pivots = None,
    route: o.Routes = None,
    same_engine: o.SameEngine = False,
    language: o.Language = None,
    per_utterance: shared.PerUtterance = 4,
    max_cost: o.MaxCost = None,
    embedding_model: shared.EmbeddingModel = None,
    config: o.Config = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Paraphrase one text on the spot. Its hops are stored, and it joins no corpus.

    Example: parapivot paraphrase "I lost my card" --engine flan-t5
    """
    from pathlib import Path

    from analysis.dataset import load_dataset
    from analysis.exporting import choose_for_export
    from analysis.inspection import describe_paraphrases
    from crawler.cli.supervise import crawl_aside
    from crawler.engines.registry import Registry
    from crawler.formats.base import check_text
    from crawler.formats.markup import parse_markup
    from crawler.languages import parse_language
    from crawler.protection import protect
    from crawler.records import Utterance
    from crawler.routing import Choice
    from crawler.store.database import Store

    check_text(Path("paraphrase"), "TEXT", text)
    content, entities = parse_markup(text, strict=False)
    utterance, code = Utterance(content, entities=entities), parse_language(language or "en")
    if protect(utterance) is None:
        raise InputError("The text has no words to translate.")
    registry, choice = Registry(config), Choice(o.listed(engine), o.listed(pivot), o.listed(route), same_engine)
    with Store(db) as store:
        corpus, routes, unfinished = crawl_aside(store, registry, choice, [utterance], code, max_cost)
        judged = shared.judge_with_progress(load_dataset(store, corpus, routes.__contains__), embedding_model)
        rows = describe_paraphrases(judged, choose_for_export(judged, per_utterance), [0])
    print_json(rows, checks_not_run=judged.not_run) if as_json else _print_paraphrases(rows)
    if unfinished:
        say(unfinished)
        raise Exit(1)


def _print_paraphrases(rows: list[dict[str, Any]]) -> None:
    from analysis.differences import mark_changes

    def mark(words: str) -> str:
        return style(words, bold=True, underline=True) if sys.stdout.isatty() else f"«{words}»"

    widths = [max((len(row[key]) for row in rows), default=0) for key in ("verdict", "route")]
    for row in rows:
        stretches = mark_changes(row["utterance"], row["paraphrase"])
        text = "".join(mark(visible(words)) if changed else visible(words) for words, changed in stretches)
        meaning = "    " if row["meaning"] is None else f"{row['meaning']:.2f}"
        print(f"  {row['verdict']:{widths[0]}}  {meaning}  {row['route']:{widths[1]}}  {text}")
    if not rows:
        print("  no paraphrases")
