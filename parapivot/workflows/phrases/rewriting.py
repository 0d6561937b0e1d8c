"""Rewriting sentences, or a whole corpus, with mined phrases."""

from collections.abc import Sequence
from dataclasses import replace

from parapivot.analysis.phrases.quality import PhraseRater
from parapivot.analysis.phrases.rewriting.augmenting import rewrite_corpus
from parapivot.analysis.phrases.rewriting.language_models import load_language_model
from parapivot.analysis.phrases.rewriting.rewriter import Rewriter
from parapivot.basics.errors import InputError
from parapivot.basics.records import Row, Utterance
from parapivot.files.formats.base import LONGEST_TEXT
from parapivot.workflows.context import Context, log
from parapivot.workflows.phrases.options import Mined, Rating, Rewording
from parapivot.workflows.phrases.tables import open_phrases


def make_rewriter(context: Context, mined: Mined, rating: Rating, how: Rewording) -> Rewriter:
    table = open_phrases(context, mined)
    model = load_language_model(how.lm, table.language) if how.lm else None
    rater = PhraseRater(table.language, rating.embedding_model, rating.meaning, rating.entailment)
    return Rewriter(table, rater, how.rank_by == "probability", how.sense, model)


def rewrite_stored(context: Context, corpus: str | None, top: int, mined: Mined, rating: Rating, how: Rewording) -> Row:
    chosen = context.corpus(corpus)
    rewriter = make_rewriter(context, replace(mined, phrase_language=chosen.language), rating, how)
    done = rewrite_corpus(rewriter, chosen, top, context.progress)
    counts = {"utterances": done.utterances, "rewrites": done.rewrites, "with_none": done.bare}
    return {"corpus": chosen.name, "route": str(done.route), **counts}


def rewrite_sentences(
    context: Context, sentences: Sequence[str], top: int, mined: Mined, rating: Rating, how: Rewording
) -> tuple[list[Row], list[str]]:
    """The rows, and the mined corpora that they came from."""
    if any(len(each) > LONGEST_TEXT for each in sentences):
        raise InputError(f"A text may have up to {LONGEST_TEXT:,} characters.")
    rewriter = make_rewriter(context, mined, rating, how)
    found = dict(zip(sentences, rewriter.rewrite(list(map(Utterance, sentences)), top), strict=True))
    for sentence in (each for each, own in found.items() if not own):
        log.info(f'No phrase of "{sentence}" has a paraphrase that passes the checks.')
    rows = [
        {"sentence": sentence, "rewrite": text, "phrase": each.phrase, "paraphrase": each.paraphrase}
        | {"probability": each.probability, "score": score}
        for sentence, own in found.items()
        for text, each, score in own
    ]
    return rows, [each.name for each in rewriter.table.corpora]
