"""`rank`."""

from typing import Annotated, Any, Literal

from typer import Option

from analysis.cli import shared
from crawler.cli import options as o
from crawler.cli.output import print_json, print_table, say
from crawler.errors import InputError


def rank(
    by: Annotated[Literal["pivot", "engines", "route", "family", "label"], Option(help="What to compare.")] = "pivot",
    sort: Annotated[Literal["bleu", "quality"], Option(help="Lowest BLEU first, or highest quality.")] = "bleu",
    order: Annotated[int, Option(min=1, max=20, metavar="N", help="BLEU's longest n-gram.")] = 4,
    meaning: Annotated[bool, Option(help="Also score meaning and run the checks.")] = True,
    engine: o.Engines = None,
    pivot: o.Pivots = None,
    route: o.Routes = None,
    embedding_model: shared.EmbeddingModel = None,
    seed: o.Seed = 0,
    corpus: o.CorpusName = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Rank pivots by mean smoothed BLEU, beside meaning kept.

    Low BLEU means changed wording, which nonsense has too. Quality is meaning times change, and 0 for a paraphrase
    that fails a check.

    Example: parapivot rank --by route --sort quality
    """
    from analysis import ranking
    from analysis.bleu import signature
    from analysis.bootstrap import RESAMPLES

    if sort == "quality" and not meaning:
        raise InputError("Quality needs meaning. Leave out --no-meaning.")
    wanted = shared.route_filter(engine, pivot, route)
    with shared.opened_dataset(db, corpus, wanted) as data:
        shared.warn_if_unfinished(data, wanted)
        judged = shared.judge_with_progress(data, embedding_model) if meaning else None
        rows = ranking.rank(data, judged, by, order, seed)
    rows = ranking.by_quality(rows) if sort == "quality" else rows
    model = judged.embedder.encoder.identity if judged and judged.embedder else None
    if as_json:
        settings = {"bleu": signature(order), "order": order, "seed": seed, "resamples": RESAMPLES, "embeddings": model}
        not_run = judged.not_run if judged else None
        return print_json(rows, corpus=data.corpus.name, count=len(data), settings=settings, checks_not_run=not_run)
    print_ranking(rows, by)
    say(f"BLEU: {signature(order)}. {len(data):,} paraphrases." + (f" Meaning: {model}." if model else ""))
    say(f"Intervals: 95%, from {RESAMPLES:,} resamples of the utterances, seed {seed}.")


def print_ranking(rows: list[dict[str, Any]], by: str) -> None:
    def shown(row: dict[str, Any]) -> dict[str, Any]:
        cells = {by: row[by], "count": row["count"]}
        for name in ("bleu", "copies", "meaning", "passed", "quality"):
            if name in row:
                cells[name] = "not run" if row[name] is None else row[name]
            if (low := row.get(f"{name}_low", False)) is not False:
                cells[f"{name} interval"] = "" if low is None else f"{low:.3f} to {row[f'{name}_high']:.3f}"
        return cells

    print_table([shown(row) for row in rows])
