"""Deleting a corpus, with every text and hop that nothing else in the store needs."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, delete, except_, func, select, union, update

from parapivot.basics.errors import StoreError
from parapivot.store import schema
from parapivot.store.corpora import (
    CORPUS_SHIFT,
    IS_LISTED,
    MINED_FROM_HOPS,
    Corpus,
    delete_corpora,
    dissolve,
    list_corpora,
)
from parapivot.store.database import Store, is_being_crawled
from parapivot.store.schema import (
    corpora,
    failures,
    hops,
    loose_texts,
    parallel_corpora,
    round_trips,
    texts,
    utterances,
)
from parapivot.store.texts import give_keys


@dataclass(frozen=True)
class Removal:
    corpus: str
    utterances: int
    paraphrases: int
    hops: int
    experiments: int
    decisions: int
    # Those mined from the store's hops, which may hold its texts.
    mined_corpora: list[str]


def _is_unneeded(table: Table, corpus: Corpus) -> ColumnElement[bool]:
    """Of a hop or failure: its text is no other utterance's, nor the pivot text of one."""
    own = select(utterances.c.text_id).where(utterances.c.corpus_id == corpus.id)
    listed = utterances.c.corpus_id.in_(select(corpora.c.id).where(IS_LISTED, corpora.c.id != corpus.id))
    is_others = listed | utterances.c.text_id.in_(except_(select(utterances.c.text_id), own))
    roots = union(
        select(utterances.c.sent_id).where(is_others),
        select(utterances.c.brief_id).where(is_others),
        select(loose_texts.c.sent_id).where(loose_texts.c.text_id.in_(except_(select(loose_texts.c.text_id), own))),
    ).subquery()
    outward, every = hops.alias(), table.alias()
    pivot_texts = select(outward.c.returned_id).where(outward.c.sent_id.in_(select(roots)))
    # EXCEPT, since PostgreSQL takes quadratic time for a large NOT IN.
    return table.c.sent_id.in_(except_(select(every.c.sent_id), select(roots), pivot_texts))


def _is_about_it_alone(corpus: Corpus) -> ColumnElement[bool]:
    """Of a decision."""
    users = select(utterances.c.id).where(utterances.c.text_id == schema.decisions.c.source_id)
    is_own = utterances.c.corpus_id == corpus.id
    return users.where(is_own).exists() & ~users.where(~is_own).exists()


def _mined_from_hops(connection: Connection, corpus: Corpus) -> dict[int, str]:
    """An unfinished one has no name yet."""
    own = parallel_corpora.c
    from_hops = own.name.startswith(MINED_FROM_HOPS) | (own.name == "")
    in_its_language = (own.language == corpus.language) | (own.pivot == corpus.language)
    return dict(connection.execute(select(own.id, own.name).where(from_hops, in_its_language)).all())


def plan_removal(connection: Connection, corpus: Corpus) -> Removal:
    def count(source: Any, which: ColumnElement[bool]) -> int:
        return connection.execute(select(func.count()).select_from(source).where(which)).scalar_one()

    own = utterances.c.corpus_id == corpus.id
    return Removal(
        corpus.name,
        count(utterances, own),
        count(round_trips.join(utterances), own),
        count(hops, _is_unneeded(hops, corpus)),
        count(schema.experiments, schema.experiments.c.corpus_id == corpus.id),
        count(schema.decisions, _is_about_it_alone(corpus))
        + count(schema.label_decisions, schema.label_decisions.c.corpus_id == corpus.id),
        [name for name in _mined_from_hops(connection, corpus).values() if name],
    )


def refuse_during_a_crawl(connection: Connection) -> None:
    if is_being_crawled(connection):
        raise StoreError("A crawl is running on this store. Stop it first; if it was killed, wait half a minute.")


def remove_corpus(store: Store, corpus: Corpus) -> None:
    with store.writing() as connection:
        refuse_during_a_crawl(connection)
        if store.path:
            connection.exec_driver_sql("PRAGMA secure_delete=ON")
        # With every text keyed, no deleted text's id is given out again.
        give_keys(connection)
        for mined_id in _mined_from_hops(connection, corpus):
            for table in schema.MINED:
                connection.execute(
                    delete(table).where(
                        table.c[0].between(mined_id << CORPUS_SHIFT, ((mined_id + 1) << CORPUS_SHIFT) - 1)
                    )
                )
            connection.execute(delete(parallel_corpora).filter_by(id=mined_id))
        dissolve(connection, list_corpora(connection, listed=False))
        for table in (failures, hops):
            connection.execute(delete(table).where(_is_unneeded(table, corpus)))
        own_texts = select(utterances.c.text_id).where(utterances.c.corpus_id == corpus.id)
        connection.execute(delete(loose_texts).where(loose_texts.c.text_id.in_(own_texts)))
        connection.execute(delete(schema.decisions).where(_is_about_it_alone(corpus)))
        delete_corpora(connection, [corpus])
        _delete_unused_texts(connection)
    _wipe_free_space(store)


def _delete_unused_texts(connection: Connection) -> None:
    about_a_text = (schema.text_keys, schema.embeddings, schema.judgments)
    links = [
        key.parent for table in schema.metadata.sorted_tables for key in table.foreign_keys if key.column is texts.c.id
    ]
    unused = except_(select(texts.alias().c.id), *(select(link) for link in links if link.table not in about_a_text))
    for link in (link for link in links if link.table in about_a_text):
        connection.execute(delete(link.table).where(link.in_(unused)))
    connection.execute(delete(texts).where(texts.c.id.in_(unused)))
    connection.execute(update(schema.keyed_texts).values(removals=schema.keyed_texts.c.removals + 1))


def _wipe_free_space(store: Store) -> None:
    with store.reading() as connection:
        if not store.path:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(schema.metadata.tables)}")
            return
        connection.exec_driver_sql("VACUUM")
        connection.exec_driver_sql("PRAGMA busy_timeout=10000")
        if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            raise StoreError(
                f"The corpus is removed, but another program is reading {store.name}, so old pages of it remain on "
                "disk. They go once every program has closed the store."
            )
