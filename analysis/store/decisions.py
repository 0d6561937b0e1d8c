"""What people have decided about paraphrases."""

from sqlalchemy import select

from parapivot.crawler.store.database import Store
from parapivot.crawler.store.schema import decisions, texts


def rejected_pairs(store: Store) -> list[tuple[str, int]]:
    """Each utterance's text with the id of a text that is not to be its paraphrase."""
    query = select(texts.c.text, decisions.c.paraphrase_id).join(texts, texts.c.id == decisions.c.source_id)
    with store.reading() as connection:
        return [
            (text, key) for text, key in connection.execute(query.where(decisions.c.decision.in_(("reject", "edit"))))
        ]
