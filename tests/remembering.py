"""Work that gives the same result in every test is done once in each test process, by the real parts.

A command that a test starts as a process of its own does all of it itself.
"""

import sqlite3
from contextlib import closing
from functools import cache, wraps

import numpy as np
import typer.testing
from sqlalchemy import inspect

from parapivot.models.onnx.encoder import Encoder
from parapivot.models.onnx.entailment import Entailment
from parapivot.models.onnx.names import NameTagger
from parapivot.models.onnx.pair_reader import PairReader
from parapivot.store.database import Store


def remember_the_commands(monkeypatch):
    """Typer's runner would build every command, with all its options, for each call."""
    monkeypatch.setattr(typer.testing, "_get_command", cache(typer.testing._get_command))


def remember_the_schema(monkeypatch, folder):
    """A new SQLite store gets what the migrations made of the first. Old stores, and PostgreSQL's, are migrated."""
    with Store(folder / "first.db") as first, closing(sqlite3.connect(first.open(create=True).path)) as client:
        _begin, *statements, _commit = client.iterdump()
    upgrade = Store._upgrade

    def copy_or_upgrade(store, is_new):
        if not (is_new and store.path):
            return upgrade(store, is_new)
        with store.writing() as connection:
            if not inspect(connection).get_table_names():
                for statement in statements:
                    connection.exec_driver_sql(statement)

    monkeypatch.setattr(Store, "_upgrade", copy_or_upgrade)


def remember_what_models_say(monkeypatch):
    """Many tests give the same examples to a new store. What a model says of one does not depend on the others."""
    for kind, method, join in (
        (Encoder, "encode", np.stack),
        (Entailment, "classify", np.stack),
        (PairReader, "read", np.stack),
        (NameTagger, "words", list),
    ):
        monkeypatch.setattr(kind, method, _remembering(getattr(kind, method), join))


def _remembering(ask, join):
    by_model = {}

    @wraps(ask)
    def ask_once(model, inputs):
        # This still converts a model that the cache lacks, and refuses one that cannot be used.
        known = by_model.setdefault(model.fetch().resolve(), {})
        if new := [each for each in dict.fromkeys(inputs) if each not in known]:
            known.update(zip(new, ask(model, new), strict=True))
        return join([known[each] for each in inputs]) if len(inputs) else ask(model, inputs)

    return ask_once
