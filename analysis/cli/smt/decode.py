"""`smt lm`, `translate` and `tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from analysis.cli.phrases import shared as p
from analysis.cli.smt import shared as s
from crawler.cli import options as o
from crawler.cli.output import print_json, print_lines, print_result, say
from crawler.errors import InputError

if TYPE_CHECKING:
    from analysis.smt.source_text import Sentence
    from analysis.smt.translating import Translator


def lm(
    text: Annotated[Path, Argument(metavar="TEXT", help="Sentences, one a line.")],
    model: Annotated[Path, Argument(metavar="MODEL", help="The ARPA file to write.")],
    language: o.Language = None,
    order: Annotated[int, Option(min=2, max=6, metavar="N", help="The longest n-gram.")] = 4,
    tokenised: p.Tokenised = False,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Estimate an n-gram language model with IRSTLM, tokenised as our tables are.

    Example: parapivot smt lm corpus.en english.arpa
    """
    from analysis.phrases.tokens import Tokeniser, normalise
    from analysis.smt.estimating import estimate_model
    from crawler.formats.decoding import read_lines
    from crawler.languages import parse_language

    p.check_output(model, db, text)
    code = parse_language(language or "en")
    count = estimate_model(map(normalise if tokenised else Tokeniser(code), read_lines(text, None, code)), model, order)
    print_result(as_json, [{"model": str(model), "sentences": count, "order": order}])


def _prepare(
    table: Path, text: Path, model: Path, weights: Path | None, language: str, tokenised: bool, beam: int, limit: int
) -> "tuple[Translator, list[Sentence], list[float]]":
    from analysis.smt.decoder import Search
    from analysis.smt.source_text import read_source
    from analysis.smt.tables import TableFile
    from analysis.smt.translating import Translator, default_weights, read_weights
    from crawler.languages import parse_language

    known = TableFile(table)
    source = read_source(text, parse_language(language), known, tokenised)
    chosen = read_weights(weights, known.width) if weights else default_weights(known.width)
    translator = Translator(known.entries(source.phrases(known.longest)), model, Search(beam, limit))
    return translator, source.sentences, chosen


def translate(
    table: s.Table,
    text: s.Text,
    lm: s.Model,
    weights: s.Weights = None,
    language: s.Language = "en",
    tokenised: p.Tokenised = False,
    beam: s.Beam = 60,
    distortion_limit: s.Distortion = 4,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Translate a text, a line for each line. Unknown words pass through.

    Example: parapivot smt translate table.gz news.es --lm english.arpa --weights weights.json
    """
    from crawler.cli.progress import Meter

    translator, sentences, chosen = _prepare(table, text, lm, weights, language, tokenised, beam, distortion_limit)
    with Meter("sentences") as meter:
        best = [own[0] for own in translator.translate(sentences, chosen, 1, meter.update)]
    lines = [each.tokens if tokenised else each.text for each in best]
    if not as_json:
        return print_lines(lines)
    print_json(
        {"source": " ".join(sentence), "translation": line, "score": each.score}
        for sentence, line, each in zip(sentences, lines, best, strict=True)
    )


def tune(
    table: s.Table,
    text: s.Text,
    reference: Annotated[Path, Argument(metavar="REFERENCE", help="TEXT's lines, translated.")],
    out: Annotated[Path, Argument(metavar="WEIGHTS", help="The JSON file to write.")],
    lm: s.Model,
    weights: s.Weights = None,
    language: s.Language = "en",
    tokenised: p.Tokenised = False,
    beam: s.Beam = 60,
    distortion_limit: s.Distortion = 4,
    rounds: s.Rounds = 6,
    seed: o.Seed = 0,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Find the decoder's weights by minimum error rate training.

    Example: parapivot smt tune table.gz held-out.es held-out.en weights.json --lm english.arpa
    """
    from analysis.phrases.parallel_text import read_side_by_side
    from analysis.phrases.tokens import join_tokens
    from analysis.smt import tuning
    from analysis.smt.tables import unescape
    from analysis.smt.translating import name_weights, write_weights
    from crawler.cli.progress import Meter

    p.check_output(out, db, table, text, reference, lm)
    translator, sentences, start = _prepare(table, text, lm, weights, language, tokenised, beam, distortion_limit)
    references = [
        join_tokens([unescape(b)]) if tokenised else b for _, b in read_side_by_side(text, reference, language, "en")
    ]
    if not "".join(references).strip():
        raise InputError(f"{reference} holds no text.")
    with Meter("rounds") as meter:
        tuned = tuning.tune(translator, sentences[: len(references)], references, start, rounds, seed, meter.update)
    write_weights(out, tuned.weights)
    row = {"file": str(out), "bleu_before": tuned.bleu_before, "bleu": tuned.bleu}
    print_result(as_json, [row], weights=name_weights(tuned.weights), seed=seed)
    say("BLEU is on the tuning text, so it overstates what other text will get.")
