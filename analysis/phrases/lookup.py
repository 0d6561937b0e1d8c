"""Ranked paraphrases of some phrases, or of every phrase for a file."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from parapivot.analysis.phrases.quality import PhraseRater
from parapivot.analysis.phrases.table import Candidate, PhraseTable
from parapivot.basics.chunks import chunks
from parapivot.basics.records import OnProgress
from parapivot.files.formats.replacing import replacing
from parapivot.files.formats.tables.delimited import write_grid

# How many of the likeliest paraphrases are scored, unless more are asked for.
SCORED = 100
_PIVOTS_SHOWN = 5
Ranked = list[tuple[Candidate, float]]


def by_score(found: Sequence[Sequence[Candidate]], rater: PhraseRater, top: int) -> list[Ranked]:
    scores = iter(rater.score(list(chain.from_iterable(found))).tolist())
    return [sorted([(each, next(scores)) for each in own], key=lambda pair: -pair[1])[:top] for own in found]


def look_up(table: PhraseTable, rater: PhraseRater, typed: Sequence[str], top: int) -> dict[str, list[dict[str, Any]]]:
    """Rows for each of the phrases that a corpus contains."""
    queries = table.queries_as_typed(typed)
    ranked = by_score(table.paraphrases(list(queries.values()), max(top, SCORED), explain=True), rater, top)
    texts = table.pivot_texts(key for own in ranked for each, _ in own for key, _ in each.pivots[:_PIVOTS_SHOWN])

    def row(phrase: str, candidate: Candidate, score: float) -> dict[str, Any]:
        pivots = [
            {"pivot_phrase": texts[key], "corpus": table.corpus_of(key).name, "probability": part}
            for key, part in candidate.pivots[:_PIVOTS_SHOWN]
        ]
        figures = {"probability": candidate.probability, "score": score, "shared_pivots": candidate.shared_pivots}
        return {"phrase": phrase, "paraphrase": candidate.paraphrase, **figures, "pivots": pivots}

    return {phrase: [row(phrase, *each) for each in own] for phrase, own in zip(queries, ranked, strict=True)}


def every_paraphrase(
    table: PhraseTable, rater: PhraseRater, wanted: Sequence[str], least: float, top: int, on_progress: OnProgress
) -> Iterator[tuple[Candidate, float]]:
    for index, chunk in enumerate(chunks(wanted, 5000)):
        on_progress("phrases", index * 5000, len(wanted))
        found = table.paraphrases(list(table.queries(chunk).values()), top, least)
        yield from chain.from_iterable(by_score(found, rater, top))


def write_paraphrases(path: Path, rows: Iterable[tuple[Candidate, float]], layout: Literal["tsv", "ppdb"]) -> int:
    count = 0

    def counted() -> Iterator[tuple[Candidate, float]]:
        nonlocal count
        for count, row in enumerate(rows, start=1):  # noqa: B007
            yield row

    with replacing(path) as file:
        if layout == "ppdb":
            file.writelines(_ppdb_line(*row).encode() for row in counted())
        else:
            cells = ((*each[:3], round(score, 5)) for each, score in counted())
            write_grid(chain([("phrase", "paraphrase", "probability", "score")], cells), file, "\t")
    return count


def _ppdb_line(candidate: Candidate, score: float) -> str:
    """PPDB's probabilities are negative logarithms. We have no syntactic label, and no links within the pair."""
    forward, backward = (abs(math.log(each)) for each in (candidate.probability, candidate.backward))
    features = f"p(e|f)={forward:.5f} p(f|e)={backward:.5f} Score={score:.5f}"
    phrase, paraphrase = (text.replace("|", "&#124;") for text in candidate[:2])
    return f"[X] ||| {phrase} ||| {paraphrase} ||| {features} ||| \n"
