"""Choosing the utterances from which a chat model writes new examples of their labels."""

import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, Text, bindparam, cast, exists, func, select, true, update

from parapivot.basics.chunks import chunks
from parapivot.basics.records import WRITTEN, Utterance
from parapivot.store.analysis.decisions import relabelled_originals
from parapivot.store.corpora import Corpus, list_files
from parapivot.store.hops import is_fault, is_wanted
from parapivot.store.inherited import written_for_elsewhere
from parapivot.store.requests import Request
from parapivot.store.round_trips import delete_round_trips
from parapivot.store.schema import CRAWLED, failures, hops, round_trips, routes, texts, utterances
from parapivot.store.settings import read_doubted, read_setting
from parapivot.store.texts import fetch_texts, intern_texts
from parapivot.store.utterances import is_live
from parapivot.text.briefs import FEWEST_PER_BRIEF, FULL_LABEL, LONGEST_EXAMPLE, MOST_PER_BRIEF, Brief
from parapivot.text.scope import is_out_of_scope

_LABELS = cast(utterances.c.labels, Text)


def _is_thin(labels: Sequence[str], examples: int, out_of_scope: str | None = None) -> bool:
    """Whether utterances with these labels get written examples. Those with several labels or none never do."""
    return len(labels) == 1 and examples < FULL_LABEL and not is_out_of_scope(labels[0], out_of_scope)


def some_label_is_thin(rows: Iterable[Utterance], out_of_scope: str | None = None) -> bool:
    sizes = Counter(each.labels for each in rows if each.split == "train")
    return any(_is_thin(labels, count, out_of_scope) for labels, count in sizes.items())


def has_thin_labels(connection: Connection, corpus: Corpus) -> bool:
    return bool(_thin_labels(connection, corpus))


def has_briefs(connection: Connection, corpus: Corpus) -> bool:
    own = select(utterances.c.id).where(utterances.c.corpus_id == corpus.id, utterances.c.brief_id.is_not(None))
    return connection.scalar(own.limit(1)) is not None


def read_briefs(connection: Connection, corpus: Corpus) -> dict[int, Brief]:
    """By the id of the utterance that each shows."""
    own = utterances.c.corpus_id == corpus.id, is_live(), utterances.c.brief_id.is_not(None)
    ids = dict(connection.execute(select(utterances.c.id, utterances.c.brief_id).where(*own)).all())
    stored = fetch_texts(connection, set(ids.values()))
    return {key: Brief.parse(stored[text_id]) for key, text_id in ids.items()}


def without_paid_briefs(connection: Connection, request: Request) -> Request:
    """A label whose written examples came in a file is not paid for again."""
    if request.route.pivot != WRITTEN:
        return request
    paid = written_for_elsewhere(connection, request.corpus, request.route_id)
    return replace(request, left_out=tuple(sorted(paid.union(request.left_out)))) if paid else request


def unanswered_briefs(connection: Connection, request: Request, retrying: bool = False) -> list[Brief]:
    """One for each utterance whose brief the request has yet to send. When `retrying`, that includes failed ones."""
    sent, direction_id = utterances.c.brief_id, request.back_id
    is_answered = exists().where(hops.c.direction_id == direction_id, hops.c.sent_id == sent)
    has_failed = exists().where(failures.c.direction_id == direction_id, failures.c.sent_id == sent)
    query = select(texts.c.text).join_from(utterances, texts, texts.c.id == sent).where(is_wanted(request.audience))
    query = query.where(sent.is_not(None), ~is_answered, ~has_failed.where(~is_fault() if retrying else true()))
    return list(map(Brief.parse, connection.scalars(query)))


def update_briefs(connection: Connection, corpus: Corpus) -> None:
    """A brief that is still true stays, so an edit to one utterance never has another's paid for again."""
    before = read_briefs(connection, corpus)
    descriptions = {
        label: text
        for file in list_files(connection, corpus)
        for label, text in file.layout.get("descriptions", {}).items()
    }
    doubted, after = set(read_doubted(connection, corpus)), dict[int, Brief]()
    moved = relabelled_originals(connection, corpus)
    for label, rows in _thin_labels(connection, corpus).items():
        shown = [
            row
            for row in rows
            if row.text and (row.text_id, (label,)) not in moved and len(row.text) <= LONGEST_EXAMPLE
        ]
        fresh = {row.id: Brief.of(label, descriptions.get(label, ""), row.text, 0) for row in shown}
        after |= _share_out(fresh, before, doubted, FULL_LABEL - len(rows))
    changed = [key for key in before.keys() | after.keys() if before.get(key) != after.get(key)]
    _replace(connection, {key: after.get(key) for key in changed})


def _thin_labels(connection: Connection, corpus: Corpus) -> dict[str, list[Row[*tuple[Any, ...]]]]:
    training = utterances.c.corpus_id == corpus.id, is_live(), utterances.c.split == "train"
    named, sizes = read_setting(connection, corpus, "out_of_scope"), defaultdict[tuple[str, ...], int](int)
    counted = connection.execute(select(_LABELS, func.count()).where(*training).group_by(_LABELS)).all()
    for labels, count in counted:
        sizes[tuple(json.loads(labels))] += count
    thin = (text for text, _ in counted if _is_thin(labels := json.loads(text), sizes[tuple(labels)], named))
    query = select(*utterances.c["id", "text_id", "labels"], texts.c.text).select_from(utterances)
    query = query.outerjoin(texts, texts.c.id == utterances.c.sent_id).where(*training)
    by_label = defaultdict(list)
    for chunk in chunks(thin, 5000):
        for row in connection.execute(query.where(_LABELS.in_(chunk)).order_by(utterances.c.id)):
            by_label[row.labels[0]].append(row)
    return by_label


def _share_out(fresh: dict[int, Brief], before: dict[int, Brief], doubted: set[int], wanted: int) -> dict[int, Brief]:
    """Briefs for one label. They are drawn by a hash, so that a fresh store shows the same examples."""
    kept = {key: before[key] for key, brief in fresh.items() if key in before and before[key][:-1] == brief[:-1]}
    taken = {brief.example for brief in kept.values()}
    others = {brief.example: key for key, brief in fresh.items() if key not in doubted and brief.example not in taken}
    each = min(max(math.ceil(wanted / max(len(others) + len(kept), 1)), FEWEST_PER_BRIEF), MOST_PER_BRIEF)
    lacking = max(wanted - sum(brief.wanted for brief in kept.values()), 0)
    drawn = _by_lot(others)[: math.ceil(lacking / each)]
    return kept | {others[text]: fresh[others[text]]._replace(wanted=each) for text in drawn}


def _by_lot(examples: Iterable[str]) -> list[str]:
    return sorted(examples, key=lambda text: hashlib.sha256(text.encode()).digest())


def _replace(connection: Connection, briefs: dict[int, Brief | None]) -> None:
    written = round_trips.c.route_id.in_(select(routes.c.id).filter_by(pivot=WRITTEN))
    for chunk in chunks(briefs.items(), 5000):
        owned = round_trips.c.utterance_id.in_([key for key, _ in chunk])
        delete_round_trips(connection, written & owned & (round_trips.c.variant <= CRAWLED))
        ids = intern_texts(connection, (str(brief) for _, brief in chunk if brief))
        rows = [{"key": key, "brief_id": brief and ids[str(brief)]} for key, brief in chunk]
        connection.execute(update(utterances).filter_by(id=bindparam("key")), rows)
