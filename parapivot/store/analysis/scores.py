"""What has been worked out for each paraphrase, read and written in short transactions."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Select, Table, Text, cast, delete, select

from parapivot.basics.arrays import Indices, Scores, in_parts
from parapivot.basics.chunks import chunks
from parapivot.basics.records import Entity
from parapivot.store.analysis.dataset import ROWS_PER_TRANSACTION, Dataset
from parapivot.store.bulk import insert_columns, read_columns
from parapivot.store.schema import bleu_scores, export_verdicts, findings, pair_checks, round_trips, utterances

# A page at a time: the dataset's rows that have a score, and a column for each of its values.
Pages = Iterator[tuple[Indices, list[NDArray[Any]]]]


def stored_bleu(data: Dataset) -> Pages:
    return _stored(data, select(bleu_scores))


def save_bleu(data: Dataset, rows: Indices, scores: Scores) -> None:
    _save(data, bleu_scores, rows, scores)


def stored_checks(data: Dataset, checker: str) -> Pages:
    """The columns are the meaning, the change and the reason."""
    return _stored(
        data, select(*pair_checks.c["round_trip_id", "meaning", "change", "reason"]).filter_by(checker=checker)
    )


def save_checks(data: Dataset, rows: Indices, checker: str, not_run: list[str], *results: NDArray[Any]) -> None:
    by, lacking = (np.full(len(rows), value, object) for value in (checker, ",".join(not_run) or None))
    _save(data, pair_checks, rows, by, *results, lacking, replace=True)


def stored_findings(data: Dataset) -> Pages:
    """The columns are the score and the reason."""
    return _stored(data, select(*findings.c["round_trip_id", "score", "reason"]))


def stored_entities(data: Dataset) -> dict[int, tuple[Entity, ...]]:
    """By row, the entities that its source has marked."""
    pages = _stored(data, select(findings.c.round_trip_id, cast(findings.c.entities, Text)))
    pairs = (pair for rows, [spans] in pages for pair in zip(rows.tolist(), spans, strict=True))
    return {row: tuple(map(Entity.from_json, json.loads(spans))) for row, spans in pairs if spans}


def save_verdicts(data: Dataset, verdicts: NDArray[np.object_]) -> None:
    of_corpus = select(round_trips.c.id).join(utterances).where(utterances.c.corpus_id == data.corpus.id)
    with data.store.writing() as connection:
        connection.execute(delete(export_verdicts).where(export_verdicts.c.round_trip_id.in_(of_corpus)))
    _save(data, export_verdicts, np.arange(len(data)), verdicts)


def _stored(data: Dataset, query: Select[*tuple[Any, ...]]) -> Pages:
    for rows in in_parts(np.argsort(data.ids), ROWS_PER_TRANSACTION):
        ids = data.ids[rows]
        with data.store.reading() as connection:
            found = connection.execute(query.where(query.selected_columns[0].between(*ids[[0, -1]].tolist()))).all()
        if found:
            keys, *values = (np.array(column, object) for column in zip(*found, strict=True))
            places = ids.searchsorted(keys.astype(np.int64))
            ours = ids[places] == keys.astype(np.int64)
            yield rows[places[ours]], [column[ours] for column in values]


def _save(data: Dataset, table: Table, rows: Indices, *columns: NDArray[Any], replace: bool = False) -> None:
    """A value in each column for each row. A paraphrase that a crawl has deleted meanwhile is passed over."""
    for part in in_parts(np.argsort(data.ids[rows]), ROWS_PER_TRANSACTION):
        ids = data.ids[rows[part]]
        with data.store.writing() as connection:
            in_range = round_trips.c.id.between(*ids[[0, -1]].tolist())
            part = part[np.isin(ids, read_columns(connection, select(round_trips.c.id).where(in_range))[0])]
            if replace:
                for chunk in chunks(ids.tolist(), 5000):
                    connection.execute(delete(table).where(table.c.round_trip_id.in_(chunk)))
            values = [data.ids[rows[part]].tolist(), *(column[part].tolist() for column in columns)]
            insert_columns(connection, table, table.c.keys(), values)
