"""Keeping the stored found paraphrases in step with a corpus's training utterances and unlabelled texts."""

import hashlib
import logging
from typing import TYPE_CHECKING

from parapivot.analysis.finding import VERSION
from parapivot.analysis.finding.typed import decided_ids, stored_ids, typed_ids
from parapivot.analysis.meaning.encoder import default_model
from parapivot.analysis.store.decisions import read_decisions
from parapivot.analysis.store.findings import latest_search, save_search
from parapivot.crawler.errors import InputError
from parapivot.crawler.records import OnProgress, Utterance
from parapivot.crawler.store.corpora import Corpus
from parapivot.crawler.store.database import Store
from parapivot.crawler.store.utterances import read_utterances
from parapivot.crawler.text.wording import plain_form

if TYPE_CHECKING:
    from parapivot.analysis.finding.finder import Finder

log = logging.getLogger("parapivot")


def open_finder(
    store: Store, corpus: Corpus, utterances: list[Utterance], model: str | None, on_progress: OnProgress
) -> "Finder | None":
    """None if the corpus has no unlabelled texts."""
    ids, mixed = stored_ids(store, corpus)
    for path in mixed:
        log.warning(f"{path} is not searched, since it was imported with every speaker's turns. Import it again.")
    if not len(ids := typed_ids(store, ids)):
        return None
    if not (model := model or default_model(corpus.language)):
        raise InputError(
            f"Searching unlabelled texts needs a model of {corpus.language}. Name one with --embedding-model."
        )
    from parapivot.analysis.finding.finder import Finder
    from parapivot.analysis.finding.logs import Logs
    from parapivot.analysis.finding.screening import Screen

    decided = decided_ids(store, read_decisions(store, corpus))
    screen = Screen(store, corpus.language, on_progress)
    return Finder(Logs(store, ids, model, on_progress), utterances, screen, decided)


def update_findings(store: Store, corpus: Corpus, model: str | None, on_progress: OnProgress) -> None:
    ids, mixed = stored_ids(store, corpus)
    with store.reading() as connection:
        everything = read_utterances(connection, corpus) if len(ids) or mixed else {}
    utterances, digest = list(everything.values()), None
    if len(ids) or mixed:
        rows = [(key, each.text, each.labels, each.entities, each.split) for key, each in everything.items()]
        digest = hashlib.sha256(repr((VERSION, model, rows)).encode() + ids.tobytes()).hexdigest()
    if digest == latest_search(store, corpus):
        return
    found = []
    if finder := open_finder(store, corpus, utterances, model, on_progress):
        tested = {plain_form(each.text) for each in utterances if each.split == "test"}
        found = finder.find([at for at, each in enumerate(utterances) if plain_form(each.text) not in tested], tested)
    save_search(store, corpus, digest, found, list(everything))
