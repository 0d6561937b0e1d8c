"""Turning what a person asks for into the decisions to store, given all that was decided before."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.finding.marking import entity_types
from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.analysis.reviewing.catalogue import Catalogue
from parapivot.analysis.reviewing.validity import settle
from parapivot.basics.errors import InputError
from parapivot.basics.records import Entity, Utterance
from parapivot.store.analysis.decisions import MOVES, Decision, Key, Kind
from parapivot.store.analysis.labels import labels_given
from parapivot.text.wording import plain_form

_LONGEST_LABEL = 200


class Desk:
    """It stores nothing. Whoever stores its decisions calls `note` with each."""

    def __init__(self, catalogue: Catalogue, decisions: Mapping[Key, Decision]) -> None:
        self.catalogue, self.decisions = catalogue, dict(decisions)
        self._checked: Checked = catalogue.checked

    def note(self, decision: Decision) -> None:
        if decision.decision == "undo":
            self.decisions.pop(decision.key, None)
        else:
            self.decisions[decision.key] = decision
            if "_by_form" in vars(self):
                self._by_form[plain_form(decision.wording)].add(decision.key)
            if "_by_utterance" in vars(self):
                self._by_utterance[decision.utterance][decision.paraphrase] = None

    @cached_property
    def _by_utterance(self) -> dict[str, dict[str, None]]:
        texts = defaultdict[str, dict[str, None]](dict)
        for each in self.decisions.values():
            texts[each.utterance][each.paraphrase] = None
        return texts

    def decided_under(self, utterance: str) -> list[str]:
        return [text for text in self._by_utterance.get(utterance, ()) if text and (utterance, text) in self.decisions]

    def labels(self) -> list[str]:
        """The labels of the training files, and those that people have made."""
        return sorted(self.catalogue.filed_labels.union(*(each.labels for each in self.decisions.values())))

    def labels_of(self, position: int) -> tuple[str, ...]:
        """An original's labels as they now stand."""
        move = self.decisions.get(self.catalogue.key_of(position))
        if move and move.decision in MOVES:
            return labels_given(move, self.catalogue.out_of_scope)
        return self.catalogue.labels_in_file(position)

    def settle(self, asked: Decision) -> list[Decision]:
        """The first decision answers the request. Any others follow from it."""
        if asked.decision == "label":
            asked = replace(asked, labels=tuple(map(checked_label, asked.labels or ("",))))
        if asked.is_about_original:
            return self._settle_original(asked)
        earlier = self.decisions.get(asked.key)
        settled = self._settle_proposed(asked, earlier) if asked.utterance else self._settle_message(asked, earlier)
        settled = replace(settled, blind=asked.blind or bool(earlier and earlier.blind))
        if settled != earlier and (settled.moved or (settled.accepted and asked.decision != "keep")):
            self._refuse_a_clash(settled, is_typed=asked.decision in ("own", "edit") and settled.decision != "keep")
        return [settled]

    def _settle_original(self, asked: Decision) -> list[Decision]:
        position = self.catalogue.position_of(asked.utterance, asked.was)
        if asked.decision not in ("keep", "undo", *MOVES):
            raise InputError("An original can be confirmed, given another label or called out of scope.")
        is_same = asked.decision == "label" and set(asked.labels) == set(asked.was)
        settled = Decision(asked.utterance, "", "keep" if is_same else asked.decision, was=asked.was)
        if settled.decision == "label":
            settled = replace(settled, labels=asked.labels)
        now = self.labels_of(position)
        then = labels_given(settled, self.catalogue.out_of_scope) if settled.decision in MOVES else asked.was
        if then == now or not now:
            return [settled]
        # A text that only keeps the label was accepted for that label, and stays there when the utterance leaves.
        made = (self.decisions[asked.utterance, text] for text in self.decided_under(asked.utterance))
        staying = (each for each in made if each.accepted and self._only_keeps_the_label(each, position))
        return [settled, *(replace(each, decision="label", labels=now) for each in staying)]

    def _only_keeps_the_label(self, decision: Decision, position: int) -> bool:
        if rows := self.catalogue.proposals(position).get(decision.paraphrase):
            return not self._checked.keeps_meaning[rows[0]]
        # Its row has left the store. Such a row's decision always has the entities, even if there are none.
        return decision.decision != "own" and decision.entities is not None

    def _settle_message(self, asked: Decision, earlier: Decision | None) -> Decision:
        if asked.decision in MOVES:
            return self._moved(asked, earlier)
        if asked.decision == "edit" and earlier and earlier.moved:
            return self._moved(replace(earlier, edited=asked.edited), None)
        if asked.decision not in ("reject", "undo"):
            raise InputError("A message of a topic has no label yet. Give it one, or call it out of scope.")
        return _turned_down(asked, earlier)

    def _settle_proposed(self, asked: Decision, earlier: Decision | None) -> Decision:
        position = self.catalogue.position_of(asked.utterance)
        proposals, labels = self.catalogue.proposals(position), self.labels_of(position)
        rows = proposals.get(asked.paraphrase, [])
        if not (rows or earlier or asked.decision == "own"):
            raise InputError("That utterance has no such paraphrase. To add one, give it as your own.")
        if asked.decision == "edit" and earlier and earlier.moved:
            return self._moved(replace(earlier, edited=asked.edited), None)
        if asked.decision == "label" and set(asked.labels) == set(labels):
            asked = replace(asked, decision="edit" if asked.edited else "keep", labels=())
        is_edited = bool(asked.edited or (earlier and earlier.edited))
        # What is out of scope may be exported, and nobody means that for a message with personal data.
        if asked.decision == "out_of_scope" and not is_edited and any(map(self._checked.is_personal, rows)):
            asked = replace(asked, decision="reject")
        if asked.decision in ("reject", "undo"):
            return _turned_down(asked, earlier)
        if asked.decision in MOVES:
            return self._moved(asked, earlier, self._checked.entities(rows[0], asked.paraphrase) if rows else ())
        if earlier and asked.decision == "keep":
            if earlier.accepted:
                return earlier
            # To keep an edited text is to keep the edit, which may have taken a name out.
            entities = None if earlier.moved else earlier.entities
            asked = replace(asked, decision="edit" if is_edited else "keep", edited=earlier.edited, entities=entities)
        if not labels and self.catalogue.labels_in_file(position):
            raise InputError("Its utterance is out of scope, and has left the export. Give this text a label.")
        source = self._checked.data.utterances[position]
        source = replace(source, is_held=source.is_held and position not in self.catalogue.labelling.dropped)
        # A text that is no paraphrase has entities of its own, and an edit must keep those.
        row = next((row for row in rows if not self._checked.keeps_meaning[row]), None)
        marker = None if row is None else partial(self._mark, row, labels, asked.paraphrase.strip())
        settled = settle(asked, source, marker)
        if settled.decision == "own" and settled.paraphrase in proposals:
            return replace(settled, decision="keep")
        return settled

    def _mark(self, row: int, labels: tuple[str, ...], proposed: str, text: str) -> Utterance:
        marker = self.catalogue.marker
        own = Utterance(proposed, labels, self._checked.marked.get(row) or marker.mark(proposed, labels)[0])
        moved = own.entities if text == proposed else find_entities(own, text, trusted=True)
        return Utterance(text, labels, moved or marker.mark(text, labels)[0])

    def _moved(self, asked: Decision, earlier: Decision | None, marked: tuple[Entity, ...] = ()) -> Decision:
        """The text keeps its entities if its new label uses such types. Otherwise it gets that label's known values."""
        if earlier and not asked.edited and (earlier.edited or earlier.entities):
            asked, marked = replace(asked, edited=earlier.edited), earlier.entities or ()
        elif asked.edited is not None:
            marked = ()
        if not (marked and set(entity_types(marked)) <= self.catalogue.entity_types_of(asked.labels)):
            marked = self.catalogue.marker.mark(asked.wording.strip(), asked.labels)[0]
        return settle_moved(replace(asked, entities=marked))

    @cached_property
    def _by_form(self) -> dict[str, set[Key]]:
        """It may list a decision that has changed since."""
        keys = defaultdict(set)
        for each in self.decisions.values():
            keys[plain_form(each.wording)].add(each.key)
        return keys

    def _alike(self, text: str) -> list[Decision]:
        form = plain_form(text)
        found = filter(None, map(self.decisions.get, sorted(self._by_form.get(form, ()))))
        return [each for each in found if each.paraphrase and plain_form(each.wording) == form]

    def _labels_given(self, decision: Decision) -> tuple[str, ...] | None:
        """None for a text that is not exported."""
        if decision.moved:
            return labels_given(decision, self.catalogue.out_of_scope)
        if decision.accepted and self.catalogue.has(decision.utterance):
            return self.labels_of(self.catalogue.position_of(decision.utterance))
        return None

    def _refuse_a_clash(self, decision: Decision, is_typed: bool) -> None:
        """No text may stand under two labels, and nobody should type one that the export has already."""
        own, utterances = self._labels_given(decision), self._checked.data.utterances
        for position in self.catalogue.originals_like(decision.wording):
            if utterances[position].split == "test":
                if is_typed:
                    raise InputError("That is a test utterance, and those are never trained on.")
            elif utterances[position].text != decision.utterance:
                labels = self.labels_of(position)
                if labels and (is_typed or labels != own):
                    raise InputError(f"Your file has that text already, under {', '.join(labels)}.")
        for other in self._alike(decision.wording):
            labels_there = self._labels_given(other)
            if other.key != decision.key and labels_there is not None and (is_typed or labels_there != own):
                where = f"under {', '.join(labels_there)}" if labels_there else "as out of scope"
                raise InputError(f"That text has been accepted already, {where}.")

    def warning_about(self, decision: Decision) -> str:
        """What a person should know about a text that they have accepted."""
        labels, text = self._labels_given(decision), decision.wording.strip()
        if not labels or decision.edited:
            return ""
        positions = self.catalogue.positions_of(decision.utterance)
        rows = self.catalogue.proposals(positions[0]).get(decision.paraphrase, []) if positions else []
        if any(map(self._checked.is_personal, rows)):
            return "It may hold personal data, and is exported in full."
        doubts = {self._checked.reasons[row] for row in rows if not self._checked.keeps_meaning[row]} - {None}
        found, is_sure = self.catalogue.marker.mark(text, labels)
        if decision.decision == "own":
            is_sure = bool(decision.entities) or len(found) <= len(self._checked.data.utterances[positions[0]].entities)
        elif not decision.moved:
            is_sure = not doubts or (is_sure and "unmarked_entities" not in doubts)
        return "" if is_sure else "It may have entities that are not marked. Edit it to mark them, as in [Oslo](city)."

    def open_messages(self, texts: Iterable[str]) -> list[str]:
        """A topic's messages, less those that a person has decided about under an utterance."""
        return [text for text in texts if not any(each.utterance for each in self._alike(text))]

    def decision_on_topic(self, texts: Sequence[str]) -> Decision | None:
        """What most of its messages got, once each has a decision."""
        made = [self.decisions.get(("", text)) for text in self.open_messages(texts)]
        counts = Counter(Decision("", "", each.decision, labels=each.labels) for each in made if each)
        return counts.most_common(1)[0][0] if made and all(made) else None

    def settle_topic(self, texts: Sequence[str], asked: Decision) -> list[Decision]:
        """A message that a person has treated differently from the rest of its topic stays as it is."""
        usual, settled = self.decision_on_topic(texts), []
        for text in self.open_messages(texts):
            own = self.decisions.get(("", text))
            if not own or (usual and (own.decision, own.labels) == (usual.decision, usual.labels)):
                settled += self.settle(replace(asked, paraphrase=text))
        return settled


def settle_moved(decision: Decision) -> Decision:
    """A text under another label must be sound in itself, and owes its utterance nothing."""
    kind: Kind = "keep" if decision.edited is None else "edit"
    sound = settle(replace(decision, decision=kind, entities=decision.entities or ()), Utterance(""))
    return replace(decision, edited=sound.edited, entities=sound.entities or None)


def _turned_down(asked: Decision, earlier: Decision | None) -> Decision:
    if asked.decision == "undo" or not earlier or not (earlier.edited or earlier.decision in ("own", "reject")):
        return Decision(asked.utterance, asked.paraphrase, asked.decision)
    entities = None if earlier.moved else earlier.entities
    return Decision(asked.utterance, asked.paraphrase, "reject", earlier.edited, entities)


def checked_label(name: str) -> str:
    name = name.strip()
    if not name or len(name) > _LONGEST_LABEL or not name.replace("\u200c", "").replace("\u200d", "").isprintable():
        raise InputError(f"A label needs a name of at most {_LONGEST_LABEL} characters, on one line.")
    return name
