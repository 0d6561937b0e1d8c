"""Stored messages as their users typed them. Those from a Python list, or an older store, are stored uncleaned."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from parapivot.basics.arrays import Indices, in_parts
from parapivot.files.formats.logs.files import has_unread_speakers
from parapivot.files.formats.logs.messages import typed_messages
from parapivot.store.analysis.decisions import Decision
from parapivot.store.analysis.logs import message_ids_in
from parapivot.store.corpora import Corpus, list_files
from parapivot.store.database import Store
from parapivot.store.texts import fetch_texts, intern_in_bulk
from parapivot.text.amounts import plural

log = logging.getLogger("parapivot")


def stored_ids(store: Store, corpus: Corpus) -> tuple[Indices, list[Path]]:
    """The ids of the corpus's messages, less those of some files, in which nothing now tells users from agents."""
    with store.reading() as connection:
        files = list_files(connection, corpus)
    mixed = [each for each in files if each.options.get("split") == "unlabelled" and has_unread_speakers(each.layout)]
    ids = message_ids_in(store, [each.id for each in files if each not in mixed])
    return np.unique(np.array(ids, np.int64)), [each.path for each in mixed]


def typed_ids(store: Store, ids: Indices) -> Indices:
    """The ids of the cleaned texts, in order."""
    skipped, same, changed, part = Counter[str](), list[int](), list[str](), dict[int, str]()

    def stored() -> Iterator[tuple[str, str]]:
        for some in in_parts(ids, 4096):
            with store.reading() as connection:
                texts = fetch_texts(connection, some.tolist())
            part.clear()
            part.update(texts)
            yield from ((str(key), part[key]) for key in some.tolist())

    for key, text in typed_messages(stored(), skipped):
        same.append(int(key)) if part.get(int(key)) == text else changed.append(text)
    for reason, count in skipped.items():
        log.warning(f"Passed over {plural(count, 'unlabelled text')}: {reason}.")
    return np.unique(np.array([*same, *intern_in_bulk(store, changed).values()], np.int64))


def decided_ids(store: Store, decisions: Sequence[Decision]) -> list[tuple[str, int]]:
    """Each utterance with its decided text's id. A decision about an uncleaned text covers the cleaned one too."""
    cleaned = [
        (each.utterance, text)
        for each in decisions
        for _, text in typed_messages([("", each.paraphrase)], Counter(), set)
        if text != each.paraphrase
    ]
    ids = intern_in_bulk(store, (text for _, text in cleaned))
    return [(each.utterance, each.ids[1]) for each in decisions] + [(source, ids[text]) for source, text in cleaned]
