"""Paraphrases of some phrases, of every phrase, and of part-of-speech patterns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from parapivot.analysis.phrases import lookup
from parapivot.analysis.phrases.patterns import Patterns, tagged_sentences
from parapivot.analysis.phrases.quality import PhraseRater
from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.files.formats.registry import extension
from parapivot.files.targets import check_target
from parapivot.store.analysis.phrase_counts import common_phrases
from parapivot.text.amounts import plural
from parapivot.workflows.context import Context, log
from parapivot.workflows.phrases.options import Mined, Rating
from parapivot.workflows.phrases.tables import open_phrases


def look_up(
    context: Context, phrases: Sequence[str], top: int, mined: Mined, rating: Rating
) -> tuple[list[Row], dict[str, Any]]:
    """The rows, and facts about them."""
    table = open_phrases(context, mined)
    rater = PhraseRater(table.language, rating.embedding_model, rating.meaning, rating.entailment)
    found = lookup.look_up(table, rater, list(dict.fromkeys(phrases)), top)
    for phrase in phrases:
        if phrase not in found:
            log.info(f'"{phrase}" is not among the mined phrases, which have up to {table.longest} tokens.')
        elif not found[phrase]:
            log.info(f'"{phrase}" shares no translation with another phrase.')
    facts = {
        "corpora": [each.name for each in table.corpora],
        "embeddings": rater.identity,
        "not_found": [each for each in phrases if each not in found],
    }
    return [row for own in found.values() for row in own], facts


def export(
    context: Context,
    path: Path,
    layout: Literal["tsv", "ppdb"] | None,
    top: int,
    min_count: int,
    min_probability: float,
    mined: Mined,
    rating: Rating,
) -> Row:
    if not layout and extension(path) not in (".tsv", ".ppdb"):
        raise InputError(f"The format of {path} is not known. Use .tsv or .ppdb, or --format.")
    check_target(context.store, path)
    table = open_phrases(context, mined)
    rater = PhraseRater(table.language, rating.embedding_model, rating.meaning, rating.entailment)
    wanted = common_phrases(table.store, table.corpora, min_count)
    if len(wanted) > 100_000:
        log.info(
            f"That is {plural(len(wanted), 'phrase')}. A higher --min-count is quicker, and leaves out most noise."
        )
    rows = lookup.every_paraphrase(table, rater, wanted, min_probability, top, context.progress)
    count = lookup.write_paraphrases(path, rows, layout or ("ppdb" if extension(path) == ".ppdb" else "tsv"))
    return {"file": str(path), "phrases": len(wanted), "paraphrases": count}


def patterns(
    context: Context, wanted: Sequence[str], top: int, longest: int, tagger: str | None, sentences: int, mined: Mined
) -> tuple[list[Row], int]:
    """The rows, and how many sentences they were learnt from."""
    pairs = tagged_sentences(open_phrases(context, mined), tagger, sentences)
    learnt = Patterns(pairs, max(longest, *(min(len(each.split()), 10) for each in wanted or [""])))
    found = {each: learnt.paraphrases(each, top) for each in wanted or learnt.commonest()}
    for pattern in (each for each, own in found.items() if not own):
        log.info(f'No paraphrase of "{pattern}" was found.')
    return [row for own in found.values() for row in own], len(pairs)
