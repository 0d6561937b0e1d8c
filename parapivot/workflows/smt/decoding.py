"""Estimating a language model, translating, and tuning the decoder."""

from pathlib import Path
from typing import Any

from parapivot.analysis.phrases.mining.parallel_text import read_side_by_side
from parapivot.analysis.phrases.tokens import Tokeniser, join_tokens, normalise
from parapivot.analysis.smt import tuning
from parapivot.analysis.smt.decoder import Search
from parapivot.analysis.smt.estimating import estimate_model
from parapivot.analysis.smt.source_text import Sentence, read_source
from parapivot.analysis.smt.tables import TableFile, unescape
from parapivot.analysis.smt.translating import Translator, default_weights, name_weights, read_weights, write_weights
from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.files.formats.decoding import read_lines
from parapivot.files.targets import check_target
from parapivot.text.languages import parse_language
from parapivot.workflows.context import Context
from parapivot.workflows.phrases.options import Decoding


def estimate(context: Context, text: Path, model: Path, language: str | None, order: int, tokenised: bool) -> Row:
    check_target(context.store, model, inputs=(text,))
    tokenise = normalise if tokenised else Tokeniser(parse_language(language or "en"))
    return {
        "model": str(model),
        "sentences": estimate_model(map(tokenise, read_lines(text)), model, order),
        "order": order,
    }


def _prepare(table: Path, text: Path, how: Decoding) -> tuple[Translator, list[Sentence], list[float]]:
    known = TableFile(table)
    source = read_source(text, parse_language(how.source_language), known, how.tokenised)
    weights = read_weights(how.decoder_weights, known.width) if how.decoder_weights else default_weights(known.width)
    search = Search(how.beam, how.distortion_limit)
    return Translator(known.entries(source.phrases(known.longest)), how.target_model, search), source.sentences, weights


def translate(context: Context, table: Path, text: Path, how: Decoding) -> list[Row]:
    translator, sentences, weights = _prepare(table, text, how)
    return [
        {"source": " ".join(sentence), "translation": best.tokens if how.tokenised else best.text, "score": best.score}
        for sentence, (best, *_) in zip(
            sentences, translator.translate(sentences, weights, 1, context.progress), strict=True
        )
    ]


def tune(
    context: Context, table: Path, text: Path, reference: Path, out: Path, how: Decoding, rounds: int, seed: int
) -> tuple[Row, dict[str, Any]]:
    """How it went, and the weights by name."""
    check_target(context.store, out, inputs=(table, text, reference, how.target_model))
    translator, sentences, start = _prepare(table, text, how)
    references = [join_tokens([unescape(b)]) if how.tokenised else b for _, b in read_side_by_side(text, reference)]
    if not "".join(references).strip():
        raise InputError(f"{reference} holds no text.")
    tuned = tuning.tune(translator, sentences[: len(references)], references, start, rounds, seed, context.progress)
    write_weights(out, tuned.weights)
    return {"file": str(out), "bleu_before": tuned.bleu_before, "bleu": tuned.bleu}, name_weights(tuned.weights)
