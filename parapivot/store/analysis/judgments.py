"""The judge's scores. They belong to a pair of texts, so every corpus and route with that pair shares them."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import select

from parapivot.basics.chunks import chunks
from parapivot.store.database import Store, insert
from parapivot.store.schema import judgments


class Case(NamedTuple):
    source_id: int
    paraphrase_id: int
    is_direct: bool


class Judgment(NamedTuple):
    usable: float
    fluency: float


def read_judgments(store: Store, judge: str, source_ids: Collection[int]) -> dict[Case, Judgment]:
    found: dict[Case, Judgment] = {}
    query = select(*judgments.c[(*Case._fields, *Judgment._fields)]).filter_by(judge=judge)
    for chunk in chunks(source_ids, 5000):
        with store.reading() as connection:
            rows = connection.execute(query.where(judgments.c.source_id.in_(chunk)))
            found |= {Case(*row[:3]): Judgment(*row[3:]) for row in rows}
    return found


def save_judgments(store: Store, judge: str, new: Mapping[Case, Judgment]) -> None:
    with store.writing() as connection:
        added = insert(connection, judgments)
        latest = {name: added.excluded[name] for name in ("judge", *Judgment._fields)}
        connection.execute(
            added.on_conflict_do_update(index_elements=Case._fields, set_=latest),
            [{"judge": judge, **case._asdict(), **scores._asdict()} for case, scores in new.items()],
        )
