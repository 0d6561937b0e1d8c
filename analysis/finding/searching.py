"""Keeping the stored found paraphrases in step with a corpus's training utterances and unlabelled texts."""

import hashlib
from typing import TYPE_CHECKING

import numpy as np

from parapivot.analysis.finding import VERSION
from parapivot.analysis.meaning.encoder import default_model
from parapivot.analysis.store.decisions import read_decisions
from parapivot.analysis.store.findings import latest_search, save_search
from parapivot.crawler.errors import InputError
from parapivot.crawler.records import OnProgress, Utterance
from parapivot.crawler.store.corpora import Corpus
from parapivot.crawler.store.database import Store
from parapivot.crawler.store.messages import message_ids
from parapivot.crawler.store.utterances import read_utterances
from parapivot.crawler.text.wording import plain_form

if TYPE_CHECKING:
    from parapivot.analysis.finding.finder import Finder


def open_finder(
    store: Store, corpus: Corpus, utterances: list[Utterance], model: str | None, on_progress: OnProgress
) -> "Finder | None":
    """None if the corpus has no unlabelled texts."""
    with store.reading() as connection:
        ids = np.unique(np.array(message_ids(connection, corpus), np.int64))
    if not len(ids):
        return None
    if not (model := model or default_model(corpus.language)):
        raise InputError(
            f"Searching unlabelled texts needs a model of {corpus.language}. Name one with --embedding-model."
        )
    from parapivot.analysis.finding.finder import Finder
    from parapivot.analysis.finding.logs import Logs

    decided = [(each.utterance, each.ids[1]) for each in read_decisions(store, corpus)]
    return Finder(Logs(store, ids, model, on_progress), utterances, decided)


def update_findings(store: Store, corpus: Corpus, model: str | None, on_progress: OnProgress) -> None:
    with store.reading() as connection:
        ids = np.unique(np.array(message_ids(connection, corpus), np.int64))
        everything = read_utterances(connection, corpus) if len(ids) else {}
    utterances, digest = list(everything.values()), None
    if len(ids):
        rows = [(key, each.text, each.labels, each.entities, each.split) for key, each in everything.items()]
        digest = hashlib.sha256(repr((VERSION, model, rows)).encode() + ids.tobytes()).hexdigest()
    if digest == latest_search(store, corpus):
        return
    found = []
    if finder := open_finder(store, corpus, utterances, model, on_progress):
        tested = {plain_form(each.text) for each in utterances if each.split == "test"}
        found = finder.find([at for at, each in enumerate(utterances) if plain_form(each.text) not in tested], tested)
    save_search(store, corpus, digest, found, list(everything))
