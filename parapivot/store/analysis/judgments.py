"""The judge's scores. They belong to a pair of texts, so every corpus and route with that pair shares them."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import func, select

from parapivot.basics.chunks import chunks
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store, insert
from parapivot.store.schema import judgments, round_trips, utterances


class Case(NamedTuple):
    source_id: int
    paraphrase_id: int
    is_direct: bool


class Judgment(NamedTuple):
    usable: float
    # The probability that the paraphrase is well worded, whatever it means.
    fluency: float


def read_judgments(store: Store, judge: str, source_ids: Collection[int]) -> dict[Case, Judgment]:
    found: dict[Case, Judgment] = {}
    query = select(*judgments.c[(*Case._fields, *Judgment._fields)]).filter_by(judge=judge)
    for chunk in chunks(source_ids, 5000):
        with store.reading() as connection:
            rows = connection.execute(query.where(judgments.c.source_id.in_(chunk)))
            found |= {Case(*row[:3]): Judgment(*row[3:]) for row in rows}
    return found


def read_corpus_scores(store: Store, judge: str, corpus: Corpus) -> dict[tuple[int, int], float]:
    """By the ids of its two texts, the probability of each of the corpus's pairs that the judge has read."""
    own = judgments.c
    is_pair = (own.source_id == utterances.c.text_id) & (own.paraphrase_id == round_trips.c.paraphrase_id)
    query = (
        select(own.source_id, own.paraphrase_id, func.max(own.usable))
        .select_from(round_trips.join(utterances).join(judgments, is_pair))
        .where(utterances.c.corpus_id == corpus.id, own.judge == judge)
        .group_by(own.source_id, own.paraphrase_id)
    )
    with store.reading() as connection:
        return {(source, paraphrase): usable for source, paraphrase, usable in connection.execute(query)}


def save_judgments(store: Store, judge: str, new: Mapping[Case, Judgment]) -> None:
    with store.writing() as connection:
        added = insert(connection, judgments)
        latest = {name: added.excluded[name] for name in ("judge", *Judgment._fields)}
        connection.execute(
            added.on_conflict_do_update(index_elements=Case._fields, set_=latest),
            [{"judge": judge, **case._asdict(), **scores._asdict()} for case, scores in new.items()],
        )
