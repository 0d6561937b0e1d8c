"""Saved experiments, each under a fingerprint of the data that it was run on."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from sqlalchemy import select

from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.decisions import read_decisions
from parapivot.store.schema import experiments

_OWN_COLUMNS = ("settings", "verdict")


def _fingerprint(data: Dataset) -> str:
    """Changes with any utterance, paraphrase or decision, so that a saved result is never shown for other data."""
    rows = [(each.text, each.labels, each.entities, each.group, each.split) for each in data.utterances]
    decided = "".join(map(repr, read_decisions(data.store, data.corpus)))
    return sha256((repr(rows) + decided).encode() + data.ids[data.ids > 0].tobytes()).hexdigest()


def save_experiment(data: Dataset, fields: dict[str, Any]) -> None:
    with data.store.writing() as connection:
        connection.execute(
            experiments.insert().values(
                corpus_id=data.corpus.id,
                finished_at=datetime.now(UTC).isoformat(timespec="seconds"),
                fingerprint=_fingerprint(data),
                result={key: value for key, value in fields.items() if key not in _OWN_COLUMNS},
                **{key: fields[key] for key in _OWN_COLUMNS},
            )
        )


def read_experiments(data: Dataset) -> list[dict[str, Any]]:
    query = select(experiments).filter_by(corpus_id=data.corpus.id, fingerprint=_fingerprint(data))
    with data.store.reading() as connection:
        rows = connection.execute(query.order_by(experiments.c.id.desc())).mappings()
        return [row["result"] | {key: row[key] for key in _OWN_COLUMNS} for row in rows]
