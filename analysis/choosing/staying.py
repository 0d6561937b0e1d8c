"""Keeping an accepted text under its label when its utterance gets another in the user's file."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from parapivot.analysis.sources import source_of
from parapivot.basics.records import FREE
from parapivot.files.formats.marks import digest_of
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.analysis.decisions import Decision, read_decisions, routes_of_kept, save_decisions
from parapivot.store.analysis.labels import as_relabelled
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store
from parapivot.store.utterances import read_utterances

_Members = dict[tuple[str, ...], set[str]]


@dataclass(frozen=True)
class AcceptedForLabels:
    """The accepted texts that are no paraphrases, as they stood before an import. The import may delete their rows."""

    store: Store
    corpus: Corpus
    decisions: Sequence[Decision]
    members: _Members

    @classmethod
    def read(cls, store: Store, corpus: Corpus) -> "AcceptedForLabels":
        decisions = _only_keeping_the_label(store, corpus) if corpus.id else []
        return cls(store, corpus, decisions, _members(store, corpus) if decisions else {})

    def leave_behind(self, followed: Collection[str]) -> None:
        """Called after the import. `followed` has the digests of the rows that a person moved with their utterances."""
        if not self.decisions:
            return
        now = _members(self.store, self.corpus)
        present, left = set[str]().union(*now.values()), dict[str, tuple[str, ...]]()
        for labels, texts in self.members.items():
            # A label that has lost all its utterances was renamed or merged, and its texts go along.
            if labels and texts & now.get(labels, set()):
                left |= dict.fromkeys((texts - now[labels]) & present, labels)
        staying = [
            replace(each, decision="label", labels=left[each.utterance])
            for each in self.decisions
            if each.utterance in left and digest_of(each.wording.strip()) not in followed
        ]
        if staying:
            save_decisions(self.store, staying, self.corpus)


def _only_keeping_the_label(store: Store, corpus: Corpus) -> list[Decision]:
    accepted = [each for each in read_decisions(store, corpus) if each.accepted and each.decision != "own"]
    if not accepted:
        return []
    data = load_dataset(store, corpus, lambda route: not source_of(route).keeps_meaning, pivots=FREE)
    owners = (data.utterances[position].text for position in data.utterance.tolist())
    pairs, routes = set(zip(owners, data.paraphrase_id.tolist(), strict=True)), routes_of_kept(store, corpus)
    return [
        each
        for each in accepted
        if (each.utterance, each.ids[1]) in pairs
        # Its row has left the store. A kept paraphrase has no entities of its own, and any other kept text has.
        or (each.decision == "keep" and each.entities is not None and each.ids[:2] not in routes)
    ]


def _members(store: Store, corpus: Corpus) -> _Members:
    with store.reading() as connection:
        filed = list(read_utterances(connection, corpus).values())
    members = defaultdict(set)
    for each in as_relabelled(store, corpus, filed):
        if each.split == "train":
            members[each.labels].add(each.text)
    return dict(members)
