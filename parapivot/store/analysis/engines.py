"""What the engines that have filled a store are."""

from sqlalchemy import select

from parapivot.store.database import Store
from parapivot.store.schema import engines


def read_engine_identities(store: Store) -> dict[str, str]:
    """By name. An identity opens with the engine's kind. Paraphrases that were imported have no engine here."""
    with store.reading() as connection:
        return {row.name: row.identity for row in connection.execute(select(engines))}
