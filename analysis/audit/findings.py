"""A whole audit: every kind of finding about one corpus."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from parapivot.analysis.audit.conflicts import Conflict, find_conflicts
from parapivot.analysis.audit.confusions import Confusion, find_confusions
from parapivot.analysis.audit.examples import MOST_LABELS, Examples, open_embedder
from parapivot.analysis.audit.fits import Fits
from parapivot.analysis.audit.suspects import Suspect, suspects_among
from parapivot.analysis.audit.terms import Terms
from parapivot.analysis.audit.thin import ThinLabel, find_thin_labels
from parapivot.analysis.audit.topics import Topic, find_topics
from parapivot.analysis.audit.unmarked import UnmarkedValue, find_unmarked_values
from parapivot.basics.records import OnProgress, Row, Utterance
from parapivot.store.analysis.decisions import read_decisions, settled_originals
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store
from parapivot.store.messages import count_messages


@dataclass(frozen=True, repr=False)
class Audit:
    """Each list has its gravest findings first."""

    corpus: Corpus
    utterances: Sequence[Utterance]
    # False if the labels were too few for suspects and confusions to be looked for.
    compared_labels: bool
    suspects: list[Suspect]
    conflicts: list[Conflict]
    confusions: list[Confusion]
    unmarked_values: list[UnmarkedValue]
    thin_labels: list[ThinLabel]
    # None if no unlabelled texts were searched.
    topics: list[Topic] | None
    # A sentence for each part that did not run, or ran in a weaker form.
    not_run: list[str]

    def __repr__(self) -> str:
        return f"<Audit of {self.corpus.name}: {len(self.rows)} rows>"

    @property
    def rows(self) -> list[Row]:
        """Every finding as plain values, with its `kind`."""
        return [
            *({"kind": "suspect_label", **self._about(each)} for each in self.suspects),
            *(_row("conflicting_labels", each) for each in self.conflicts),
            *(_row("confused_labels", each) for each in self.confusions),
            *(_row("unmarked_value", each) for each in self.unmarked_values),
            *(_row("thin_label", each) for each in self.thin_labels),
            *(_row("topic", each) for each in self.topics or ()),
        ]

    def _about(self, suspect: Suspect) -> Row:
        utterance, facts = self.utterances[suspect.position], asdict(suspect)
        del facts["position"]
        return {"text": utterance.text, "label": ", ".join(utterance.labels), **facts}


def _row(kind: str, finding: Conflict | Confusion | UnmarkedValue | ThinLabel | Topic) -> Row:
    def plain(value: object) -> object:
        if not isinstance(value, tuple):
            return value
        names = getattr(value, "_fields", None)
        return dict(zip(names, map(plain, value), strict=True)) if names else list(map(plain, value))

    return {"kind": kind} | {name: plain(value) for name, value in vars(finding).items()}


def audit_utterances(
    store: Store,
    corpus: Corpus,
    utterances: Sequence[Utterance],
    embedding_model: str | None,
    on_progress: OnProgress,
) -> Audit:
    examples, language = Examples.of(store, corpus, utterances), corpus.language
    with store.reading() as connection:
        has_logs = bool(count_messages(connection, corpus)) and bool(examples.texts)
    needs_a_model = examples.can_be_compared or has_logs
    embedder = open_embedder(store, corpus, embedding_model, on_progress) if needs_a_model else None
    suspects, confusions, topics = list[Suspect](), list[Confusion](), None
    if examples.can_be_compared:
        fits = Fits(examples, embedder.embed if embedder else None)
        suspects = suspects_among(fits, settled_originals(store, corpus))
        mislabelled = {each.position for each in suspects if each.is_clear}
        confusions = find_confusions(fits, Terms(examples.texts, language), mislabelled)
    if has_logs and embedder:
        decided = {each.paraphrase for each in read_decisions(store, corpus)}
        topics = find_topics(store, corpus, utterances, embedding_model, on_progress, decided)
    return Audit(
        corpus,
        utterances,
        examples.can_be_compared,
        suspects,
        find_conflicts(examples, language),
        confusions,
        find_unmarked_values(utterances, language),
        find_thin_labels(examples),
        topics,
        _not_run(examples, language, needs_a_model and not embedder, has_logs),
    )


def _not_run(examples: Examples, language: str, lacks_a_model: bool, has_logs: bool) -> list[str]:
    notes, without = [], f"No embedding model knows {language}, so"
    if not examples.texts:
        notes.append("No training utterance has a label, so only the entities were audited.")
    elif not examples.can_be_compared:
        notes.append("Wrong and confused labels were not looked for, since the labels or their examples are too few.")
    elif lacks_a_model:
        notes.append(f"{without} labels were compared by spelling alone. Name a model with --embedding-model.")
    if lacks_a_model and has_logs:
        notes.append(f"{without} the unlabelled texts were not searched for topics.")
    if len(examples.sizes) > MOST_LABELS:
        notes.append(f"Wrong and confused labels were looked for only among the {MOST_LABELS:,} largest labels.")
    return notes
