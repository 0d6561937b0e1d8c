"""Filling requests up to an engine's caps."""

from collections.abc import Iterable, Iterator

from parapivot.crawler.engines.base import Engine

# The texts of one request, by id.
Batch = dict[int, str]


def longest_text(engine: Engine) -> int:
    """In characters. One may count double, and a request must fit in every window."""
    limits = engine.limits
    return int(min(limits.longest_text, limits.size_per_request / 2, limits.most_at_once("characters") / 2))


def texts_per_request(engine: Engine) -> int:
    most = engine.limits.texts_per_request
    return int(min(most, engine.limits.most_at_once("requests"))) if engine.requests(2) > 1 else most


def pack(engine: Engine, texts: Iterable[tuple[int, str]]) -> Iterator[Batch]:
    """Batches in the order given. A text that must be sent in pieces is a batch by itself."""
    most_texts, longest = texts_per_request(engine), longest_text(engine)
    # No engine's size is less than its count of characters, so this keeps within both.
    room = min(engine.limits.size_per_request, engine.limits.most_at_once("characters"))
    batch: Batch = {}
    used = 0
    for text_id, text in texts:
        if len(text) > longest:
            yield from filter(None, (batch, {text_id: text}))
            batch, used = {}, 0
            continue
        size = engine.size(text)
        if batch and (used + size > room or len(batch) == most_texts):
            yield batch
            batch, used = {}, 0
        batch[text_id] = text
        used += size
    if batch:
        yield batch


def halves(batch: Batch) -> tuple[Batch, Batch]:
    items = list(batch.items())
    return dict(items[: len(items) // 2]), dict(items[len(items) // 2 :])
