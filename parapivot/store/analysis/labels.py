"""A corpus's originals under the labels that people gave them. The store's own rows stay as their files have them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from parapivot.basics.records import Utterance
from parapivot.store.analysis.dataset import out_of_scope_labels
from parapivot.store.analysis.decisions import MOVES, Decision, read_decisions
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store


def out_of_scope_as_exported(store: Store, corpus: Corpus, utterances: Sequence[Utterance]) -> tuple[str, ...]:
    """What an export calls a text that is out of scope: the training split's commonest such label, or nothing."""
    known = out_of_scope_labels(store, corpus, utterances)
    counts = Counter(label for each in utterances if each.split == "train" for label in each.labels)
    return tuple(label for label, _ in counts.most_common() if label in known)[:1]


def labels_given(decision: Decision, out_of_scope: tuple[str, ...]) -> tuple[str, ...]:
    return out_of_scope if decision.decision == "out_of_scope" else decision.labels


def as_relabelled(store: Store, corpus: Corpus, utterances: Sequence[Utterance]) -> list[Utterance]:
    """An original that is out of scope, in a file with no label for that, loses its labels and is held."""
    moves = {
        (each.utterance, each.was): each
        for each in read_decisions(store, corpus, with_originals=True)
        if each.is_about_original and each.decision in MOVES
    }
    relabelled = list(utterances)
    out_of_scope = out_of_scope_as_exported(store, corpus, utterances) if moves else ()
    for position, each in enumerate(utterances if moves else ()):
        if each.split == "train" and (move := moves.get((each.text, each.labels))):
            labels = labels_given(move, out_of_scope)
            relabelled[position] = replace(each, labels=labels, is_held=each.is_held or not labels)
    return relabelled
