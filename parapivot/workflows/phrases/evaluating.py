"""Measuring mined paraphrases and word links against people's judgments."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from parapivot.analysis.phrases.evaluation import conditions, sheets
from parapivot.analysis.phrases.evaluation.alignment_error import measure_alignment
from parapivot.analysis.phrases.evaluation.ratings import correlate, read_ratings
from parapivot.analysis.phrases.mining.parallel_text import ParallelText, read_parallel
from parapivot.analysis.phrases.quality import PhraseRater
from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.files.formats.decoding import read_lines
from parapivot.text.amounts import plural
from parapivot.text.languages import parse_language
from parapivot.workflows.context import Context, log
from parapivot.workflows.phrases.options import Links, Mined, Rating, Rewording
from parapivot.workflows.phrases.rewriting import make_rewriter
from parapivot.workflows.phrases.tables import link_file, open_phrases


def write_sheet(
    context: Context,
    path: Path,
    phrases: Sequence[str],
    contexts: Path | None,
    per_phrase: int,
    lm: str | None,
    mined: Mined,
    rating: Rating,
    seed: int,
) -> tuple[Row, list[str]]:
    """What was written, and the conditions that it compares."""
    sheets.check_new_sheet(path)
    rewriter = make_rewriter(context, mined, rating, Rewording(lm=lm))
    sentences = read_lines(contexts) if contexts else conditions.mined_sentences(rewriter.table)
    sites = conditions.find_contexts(rewriter, phrases, sentences, per_phrase, seed, tokenised=not contexts)
    compared = conditions.make_conditions(rewriter)
    items, left_out = conditions.make_items(compared, sites)
    count = sheets.write_sheet(path, items, conditions.QUESTIONS, seed)
    if left_out:
        log.info(f"Left out {plural(left_out, 'context')} that some condition cannot rewrite. See --from.")
    return {
        "sheet": str(path),
        "key": str(sheets.key_path(path)),
        "items": count,
        "contexts": len(sites) - left_out,
    }, list(compared)


def score_sheets(paths: Sequence[Path], key: Path | None) -> tuple[list[Row], int]:
    """A row for each condition, and how many items were not judged."""
    rows, blank = sheets.score_sheets(paths, key)
    if not rows:
        raise InputError("Nothing has been judged yet. Fill in the sheet's last columns with y or n.")
    return rows, blank


def compare_with_ratings(
    context: Context, path: Path, mined: Mined, rating: Rating, seed: int
) -> tuple[list[Row], dict[str, Any]]:
    rated, table = read_ratings(path), open_phrases(context, mined)
    rater = PhraseRater(table.language, rating.embedding_model, rating.meaning, rating.entailment)
    return correlate(table, rater, rated, seed), {"rated": len(rated), "seed": seed, "embeddings": rater.identity}


def measure_links(
    gold: Path,
    source: Path,
    translations: Path | None,
    train: tuple[Path, Path] | None,
    language: str | None,
    pivot: str,
    links: Links,
) -> tuple[list[Row], int]:
    """The rows, and how many more pairs the aligner learnt from."""
    codes, given = (parse_language(language or "en"), parse_language(pivot)), link_file(links)
    text = ParallelText(read_parallel(source, translations, *codes), *codes, given, tokenised=True)
    more = list(ParallelText(read_parallel(*train, *codes), *codes).sentence_pairs()) if train else []
    return measure_alignment(text, gold, more, links.swap_links and not given), len(more)
