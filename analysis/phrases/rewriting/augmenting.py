"""Rewrites of a whole corpus, stored as one more route."""

from dataclasses import dataclass

from parapivot.analysis.phrases.rewriting.rewriter import Rewriter
from parapivot.analysis.sources.phrases import OWN_PHRASES, PHRASES
from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError
from parapivot.basics.records import OnProgress, Route, Utterance
from parapivot.store.analysis.mined import was_mined_from
from parapivot.store.analysis.rewrites import replace_rewrites
from parapivot.store.corpora import Corpus
from parapivot.store.utterances import read_utterances
from parapivot.text.protection import protect

# ISO 639's code for several languages.
_SEVERAL = "mul"
_PER_COMMIT = 500


@dataclass(frozen=True)
class RewrittenCorpus:
    route: Route
    utterances: int
    rewrites: int
    bare: int


def rewrite_corpus(rewriter: Rewriter, corpus: Corpus, top: int, on_progress: OnProgress) -> RewrittenCorpus:
    """Replaces the route's earlier rewrites of each training utterance."""
    store = rewriter.table.store
    with store.reading() as connection:
        everything = read_utterances(connection, corpus)
    route = _choose_route(rewriter, list(everything.values()))
    train = {key: each for key, each in everything.items() if each.split == "train"}
    made = bare = 0
    for index, keys in enumerate(chunks(train, _PER_COMMIT)):
        on_progress("utterances", index * _PER_COMMIT, len(train))
        rewrites = rewriter.rewrite([train[key] for key in keys], top)
        replace_rewrites(
            store, route, {key: [each.text for each in own] for key, own in zip(keys, rewrites, strict=True)}
        )
        made, bare = made + sum(map(len, rewrites)), bare + sum(not own for own in rewrites)
    return RewrittenCorpus(route, len(train), made, bare)


def _choose_route(rewriter: Rewriter, utterances: list[Utterance]) -> Route:
    table = rewriter.table

    def mined_from(split: str) -> list[str]:
        own = [each for each in utterances if each.split == split]
        sent = [protected.text for protected in map(protect, own) if protected]
        sentences = set(map(table.tokeniser, {*sent, *(each.text for each in own)}))
        if split == "test":
            sentences -= {table.tokeniser(each.text) for each in utterances if each.split == "train"}
        return [corpus.name for corpus in table.corpora if was_mined_from(table.store, corpus, sentences)]

    if leaking := mined_from("test"):
        raise InputError(f"{leaking[0]} holds this corpus's test utterances. Choose other phrases with --from.")
    pivots = {corpus.pivot for corpus in table.corpora}
    engine = OWN_PHRASES if mined_from("train") else PHRASES
    return Route(engine, pivots.pop() if len(pivots) == 1 else _SEVERAL, engine)
