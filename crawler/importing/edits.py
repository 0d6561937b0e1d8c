"""Finding the rows that people wrote or edited among those that an export marked as generated."""

from collections import Counter

from parapivot.crawler.formats.base import GENERATED, Reading
from parapivot.crawler.store.database import Store
from parapivot.crawler.store.round_trips import routes_taken
from parapivot.crawler.store.texts import find_texts


def settle_marked_rows(store: Store, reading: Reading) -> None:
    """A marked row is somebody's own if the store has never seen its text, though it knows where it should be from."""
    marked, reading.marked = reading.marked, []
    ids: dict[str, int] = {}
    taken: set[tuple[int, str]] = set()
    if marked and store.exists():
        with store.open().writing() as connection:
            ids = find_texts(connection, (text for row in marked for text in (row.utterance.text, row.source)))
            taken = routes_taken(connection, {ids[row.source] for row in marked if row.source in ids})
    own = [
        row
        for row in marked
        if row.utterance.text not in ids and (row.is_doubtful or (ids.get(row.source), row.route) in taken)
    ]
    for row in own:
        reading.add(row.place, row.utterance, row.split_name)
    reading.skipped += Counter({GENERATED: len(marked) - len(own)})
    if own:
        reading.notes.append(f"Rows marked as generated that this store did not write, so kept as yours: {len(own):,}.")
