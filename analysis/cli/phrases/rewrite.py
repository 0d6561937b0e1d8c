"""`phrases rewrite`."""

from typing import Annotated, Literal

from typer import Argument, Option

from analysis.cli.phrases import shared as p
from analysis.cli.shared import EmbeddingModel
from crawler.cli import options as o
from crawler.cli.output import print_result, say
from crawler.errors import InputError


def rewrite(
    sentences: Annotated[list[str] | None, Argument(metavar="[SENTENCE]...", help="[default: the corpus]")] = None,
    top: p.Top = 5,
    rank_by: Annotated[Literal["score", "probability"], Option(help="Ours, or the talk's.")] = "score",
    lm: p.LanguageModel = None,
    sense: Annotated[bool, Option(help="Keep to the sense that a phrase has in its sentence.")] = True,
    language: p.Language = None,
    names: p.From = None,
    meaning: p.Meaning = True,
    embedding_model: EmbeddingModel = None,
    corpus: o.CorpusName = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Print a sentence's best rewrites, or store a corpus's as one more route.

    Example: parapivot phrases rewrite "We must act sooner or later" --lm distilbert/distilgpt2
    """
    from analysis.phrases.augmenting import rewrite_corpus
    from analysis.phrases.language_models import load_language_model
    from analysis.phrases.quality import Scorer
    from analysis.phrases.rewriting import Rewriter
    from crawler.cli.progress import Meter
    from crawler.formats.base import LONGEST_TEXT
    from crawler.records import Utterance
    from crawler.store.corpora import choose_corpus
    from crawler.store.database import Store

    if sentences and corpus:
        raise InputError("Give sentences to print their rewrites, or --corpus to store a corpus's, not both.")
    if any(len(each) > LONGEST_TEXT for each in sentences or ()):
        raise InputError(f"A text may have up to {LONGEST_TEXT:,} characters.")
    chosen = None
    if not sentences:
        with Store(db) as store, store.open().reading() as connection:
            chosen = choose_corpus(connection, corpus)
    with p.opened_table(db, chosen.language if chosen else language, names) as table, Meter("") as meter:
        model = load_language_model(lm, table.language) if lm else None
        scorer = Scorer(table.language, embedding_model, meaning)
        rewriter = Rewriter(table, scorer, rank_by == "probability", sense, model)
        if chosen:
            done = rewrite_corpus(rewriter, chosen, top, meter.update)
            counts = {"utterances": done.utterances, "rewrites": done.rewrites, "with_none": done.bare}
            return print_result(as_json, [{"corpus": chosen.name, "route": str(done.route), **counts}])
        found = dict(zip(sentences or (), rewriter.rewrite(list(map(Utterance, sentences or ())), top), strict=True))
    rows = [
        ({"sentence": sentence} if as_json or len(found) > 1 else {})
        | {"rewrite": text, "phrase": each.phrase, "paraphrase": each.paraphrase}
        | {"probability": each.probability, "score": score}
        for sentence, own in found.items()
        for text, each, score in own
    ]
    print_result(as_json, rows, corpora=[each.name for each in table.corpora])
    for sentence in (each for each, own in found.items() if not own):
        say(f'No phrase of "{sentence}" has a paraphrase that passes the checks.')
