"""Runs migrations on the connection that the product passes in, or on PARAPIVOT_DB."""

import os

from alembic import context
from sqlalchemy import Connection

from parapivot.store.database import Store
from parapivot.store.schema import metadata


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=metadata, render_as_batch=True)
    context.run_migrations()


if "connection" in context.config.attributes:
    migrate(context.config.attributes["connection"])
else:
    with Store(os.environ.get("PARAPIVOT_DB", "parapivot.db")) as store:
        store.prepare_file()
        with store.writing() as own_connection:
            migrate(own_connection)
