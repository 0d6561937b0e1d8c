"""Taking in the generated rows of a file that another store exported, so that the next export keeps them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError
from parapivot.basics.records import DIRECT, FOUND, FREE, NAME, VALUES, WRITTEN, RoundTrip, Route
from parapivot.files.formats.base import GeneratedRow, Reading
from parapivot.files.formats.marks import form_digest
from parapivot.store.analysis.decisions import Decision, read_decisions, save_decisions
from parapivot.store.corpora import Corpus, is_output
from parapivot.store.database import Store, Transaction
from parapivot.store.inherited import InheritedRow, pass_unsearched, read_inherited, route_in_store
from parapivot.store.round_trips import INHERITED, add_made_elsewhere, delete_rows, texts_made_from
from parapivot.store.settings import idle_sources, save_setting
from parapivot.store.texts import fetch_texts, find_texts, intern_texts
from parapivot.store.utterances import each_utterance
from parapivot.text.languages import parse_pivot

# The rows of these sources were made for a label, and a paraphrase was made for its utterance.
_FOR_A_LABEL = (WRITTEN, FOUND, *FREE)
_UNKNOWN_ROUTE = Route("imported", DIRECT, "imported")


def parse_route(name: object) -> Route:
    """Somebody may have edited the cell or the line that names it."""
    if isinstance(name, str) and name.isprintable() and len(parts := name.split(":")) == 3 and all(parts):
        with suppress(InputError):
            return Route(parts[0], parse_pivot(parts[1]), parts[2])
    return _UNKNOWN_ROUTE


def follows_its_utterance(route: Route) -> bool:
    return route.pivot not in _FOR_A_LABEL


@dataclass(frozen=True)
class Inheritance:
    """What the store knew before an import. A row that it knew and has dropped was dropped for a reason."""

    rows: Sequence[GeneratedRow]
    known_texts: set[str]
    decided_forms: set[str]
    earlier: Sequence[InheritedRow]

    @classmethod
    def read(cls, store: Store, corpus: Corpus, files: Iterable[tuple[Reading, bool]]) -> "Inheritance":
        """Each file comes with whether the corpus has it already."""
        rows, known = list[GeneratedRow](), set[str]()
        with store.writing() as connection:
            for reading, is_known in files:
                if reading.generated_rows and not (is_known and is_output(connection, reading.layout["digest"])):
                    rows += reading.generated_rows
                    texts = (each.example.text for each in reading.generated_rows if not each.has_followed)
                    known.update(find_texts(connection, texts) if is_known else ())
            earlier = read_inherited(connection, corpus)
        decisions = read_decisions(store, corpus if corpus.id else None) if rows else []
        decided = {form_digest(each.wording) for each in decisions if each.edited or each.moved}
        return cls(rows, known, decided, earlier)

    def take_in(self, connection: Transaction, corpus: Corpus) -> int:
        """Called once the files' utterances are stored. It returns how many rows the store has gained."""
        known = self.known_texts - self._drop_relabelled(connection, corpus)
        rows = [each for each in self._unknown(known) if not each.founds_a_label]
        if not rows:
            return 0
        _turn_on(connection, corpus, {each.route.pivot for each in rows}.intersection(FREE))
        wanted, owners = {each.source for each in rows}, dict[tuple[str, tuple[str, ...]], int]()
        for key, each in each_utterance(connection, corpus):
            if each.split == "train" and each.text in wanted:
                owners.setdefault((each.text, each.labels), key)
        stored = {(key, form_digest(text)) for key, text in texts_made_from(connection, owners.values())}
        # Any store makes a label's name by itself, and makes it anew when the label is renamed.
        placed = {(owners[e.source, e.source_labels], e.form): e for e in rows if e.route.pivot != NAME}
        new = [(key, each) for (key, form), each in placed.items() if (key, form) not in stored]
        ids = intern_texts(connection, (each.example.text for _, each in new))
        trips = [(key, RoundTrip(e.source, None, route_in_store(e.route), None, e.example.text)) for key, e in new]
        added = add_made_elsewhere(connection, trips, ids, INHERITED)
        marked = {(key, ids[e.example.text]): e.example.entities for key, e in new if e.route.pivot in (FOUND, VALUES)}
        pairs = {row.id: (row.utterance_id, row.text_id) for row in read_inherited(connection, corpus)}
        pass_unsearched(connection, {key: marked[pair] for key, pair in pairs.items() if pair in marked})
        return added

    def found_labels(self, store: Store, corpus: Corpus) -> None:
        """A label that a person made in review has no utterance, so its texts can only be kept as decisions."""
        decisions = [
            Decision(each.source, text, "label", entities=each.example.entities or None, labels=each.example.labels)
            for each in self._unknown(self.known_texts)
            if each.founds_a_label and (text := each.example.text)
        ]
        if decisions:
            save_decisions(store, decisions, corpus)

    def _unknown(self, known: set[str]) -> list[GeneratedRow]:
        return [each for each in self.rows if each.example.text not in known and each.form not in self.decided_forms]

    def _drop_relabelled(self, connection: Transaction, corpus: Corpus) -> set[str]:
        """A row that was made for a label must not follow its utterance to another. This returns their texts."""
        labels = {row.id: row.labels for row in self.earlier if row.pivot in _FOR_A_LABEL}
        rows = read_inherited(connection, corpus) if labels else []
        moved = [row for row in rows if labels.get(row.id, row.labels) != row.labels]
        for chunk in chunks(moved, 5000):
            delete_rows(connection, [row.id for row in chunk])
        return set(fetch_texts(connection, {row.text_id for row in moved}).values())


def _turn_on(connection: Transaction, corpus: Corpus, sources: set[str]) -> None:
    if sources:
        save_setting(connection, corpus, "free_sources", sorted(set(FREE) - idle_sources(connection, corpus, sources)))
