"""A crawl's hops as sentence pairs."""

from collections.abc import Iterator

from sqlalchemy import select

from parapivot.basics.records import ONE_HOP
from parapivot.store.database import Store
from parapivot.store.requests import CANDIDATE_MARK
from parapivot.store.schema import directions, hops, texts, utterances

_PER_TRANSACTION = 20_000


def crawled_pivots(store: Store, language: str) -> list[str]:
    with store.reading() as connection:
        has_hops = select(hops.c.sent_id).where(hops.c.direction_id == directions.c.id).exists()
        query = select(directions.c.target_language).where(
            directions.c.source_language == language, directions.c.target_language.not_in(ONE_HOP), has_hops
        )
        return sorted(set(connection.scalars(query)))


def crawled_pairs(store: Store, language: str, pivot: str) -> Iterator[tuple[str, str]]:
    """Hops in both directions. Those of test utterances are left out, so that none can reach training."""
    is_first = ~directions.c.identity.contains(CANDIDATE_MARK)
    ours = directions.c.source_language, directions.c.target_language
    with store.reading() as connection:
        outward, homeward = (
            connection.scalars(select(directions.c.id).where(ours[0] == a, ours[1] == b, is_first).order_by("id")).all()
            for a, b in ((language, pivot), (pivot, language))
        )
        test_texts = select(utterances.c.sent_id).where(utterances.c.split == "test")
        test_hops = select(hops.c.sent_id, hops.c.returned_id).where(
            hops.c.direction_id.in_(outward), hops.c.sent_id.in_(test_texts)
        )
        barred = {text_id for hop in connection.execute(test_hops) for text_id in hop}
    sent, returned = texts.alias(), texts.alias()
    query = (
        select(hops.c.sent_id, sent.c.text, returned.c.text)
        .join(sent, sent.c.id == hops.c.sent_id)
        .join(returned, returned.c.id == hops.c.returned_id)
        .order_by(hops.c.sent_id)
        .limit(_PER_TRANSACTION)
    )
    for direction in (*outward, *homeward):
        after = 0
        while True:
            with store.reading() as connection:
                rows = connection.execute(query.where(hops.c.direction_id == direction, hops.c.sent_id > after)).all()
            if not rows:
                break
            after = rows[-1][0]
            yield from ((a, b) if direction in outward else (b, a) for key, a, b in rows if key not in barred)
