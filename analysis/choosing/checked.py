"""Scores and pair checks for every paraphrase of a dataset, worked out once and stored."""

import hashlib
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.judging.bleu import pair_bleu
from parapivot.analysis.judging.embedder import Embedder
from parapivot.analysis.judging.judge import Judge
from parapivot.analysis.judging.language import faults_of_paraphrases, language_checker, needs_review
from parapivot.analysis.judging.rules.damage import units
from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.analysis.judging.rules.pair import VERSION, check_wording, checks_not_run
from parapivot.analysis.sources import source_of
from parapivot.analysis.sources.base import Source
from parapivot.basics.arrays import Indices, Scores, in_parts
from parapivot.basics.records import Entity, OnProgress, Route, Utterance
from parapivot.models.onnx.encoder import Vectors, default_model
from parapivot.store.analysis.dataset import AddedRow, Dataset
from parapivot.store.analysis.engines import read_engine_identities
from parapivot.store.analysis.findings import Finding
from parapivot.store.analysis.scores import save_checks, stored_checks, stored_entities, stored_findings
from parapivot.text.glossary import Glossary

_PER_COMMIT = 4096
# The cosine at which a paraphrase counts as passing when routes are compared. An export asks the judge instead.
LEAST_MEANING = 0.7
Verdicts = NDArray[np.object_]


@dataclass(frozen=True)
class Checked:
    data: Dataset
    # None where no model knows the corpus's language. `meaning` is then NaN.
    embedder: Embedder | None
    meaning: Scores
    change: Scores
    # None for a paraphrase that passes.
    reasons: Verdicts
    not_run: list[str]
    # How sure a source that checks its own rows is of each, and NaN for any other row.
    confidence: Scores
    # By row, the entities that such a source has marked.
    marked: Mapping[int, tuple[Entity, ...]]
    # None where it cannot run, or is not wanted.
    judge: Judge | None = None
    # By row: the entities of each that a person accepted, and the verdict on each that a person turned down.
    accepted: Mapping[int, tuple[Entity, ...]] = field(default_factory=dict)
    refused: Mapping[int, str] = field(default_factory=dict)

    @property
    def passes(self) -> Scores:
        return (~self.reasons.astype(bool)).astype(np.float64)

    @property
    def quality(self) -> Scores:
        """Meaning kept times wording changed, and nothing for a paraphrase that fails a check."""
        return self.passes * self.meaning * self.change

    @cached_property
    def utterance_vectors(self) -> NDArray[np.float16]:
        """In the precision that the store keeps them in."""
        assert self.embedder
        texts, vectors = [each.text for each in self.data.utterances], np.zeros((0, 0), np.float16)
        for positions in in_parts(np.arange(len(texts))):
            part = self.embedder.embed(texts[positions[0] : positions[-1] + 1])
            vectors = vectors if len(vectors) else np.zeros((len(texts), part.shape[1]), np.float16)
            vectors[positions] = part
        return vectors

    def source(self, row: int) -> Source:
        return source_of(self.data.routes[self.data.route[row]])

    def by_source(self, ask: Callable[[Source], Any]) -> NDArray[Any]:
        """For each row, what its source answers."""
        return np.array([ask(source_of(route)) for route in self.data.routes] or [False])[self.data.route]

    @cached_property
    def keeps_meaning(self) -> NDArray[np.bool_]:
        return self.by_source(lambda source: source.keeps_meaning)

    @cached_property
    def is_for_judge(self) -> NDArray[np.bool_]:
        return self.by_source(lambda source: source.judge is not None)

    @cached_property
    def is_unvouched(self) -> NDArray[np.bool_]:
        """For each row, whether its engine may write the corpus's language badly, with no check to tell."""
        data = self.data
        identities = read_engine_identities(data.store)
        doubted = [
            route.back_engine in identities
            and needs_review(identities[route.back_engine], data.corpus.language, source_of(route).judge == "direct")
            for route in data.routes
        ]
        return np.array(doubted or [False])[data.route]

    def entities(self, row: int, text: str) -> tuple[Entity, ...]:
        """Of the row's text, as a person marked them, or its source, or else as they follow from its utterance."""
        if row in self.accepted:
            return self.accepted[row]
        if not self.keeps_meaning[row]:
            return self.marked.get(row, ())
        return find_entities(self.data.utterances[self.data.utterance[row]], text.strip(), trusted=True) or ()

    def example(self, row: int, text: str) -> Utterance:
        """The row as a training example."""
        original = self.data.utterances[self.data.utterance[row]]
        return Utterance(text.strip(), original.labels, self.entities(row, text), original.group)

    def is_personal(self, row: int) -> bool:
        """Whether the text seems to hold personal data. No decision changes that."""
        return bool(self.reasons[row] == "personal_data")

    @property
    def usable(self) -> Scores:
        """The judge's probability, or a source's own score. NaN where neither has been worked out."""
        return np.fmax(self.confidence, self.judge.usable) if self.judge else self.confidence

    def with_findings(self, found: Mapping[Route, Sequence[Finding]]) -> "Checked":
        """These take the place of the rows that were worked out with every training utterance in view."""
        findings = [each for own in found.values() for each in own]
        rows = [
            AddedRow(each.position, route, each.text_id, each.text, 0, each.basis_id)
            for route, own in found.items()
            for each in own
        ]
        longer = self.with_rows(rows, [each.reason for each in findings], [each.score for each in findings])
        longer.reasons[np.flatnonzero(self.by_source(lambda source: source.depends_on_fold))] = "found_elsewhere"
        longer = replace(
            longer, marked={**self.marked, **{len(self.data) + at: each.entities for at, each in enumerate(findings)}}
        )
        if self.embedder:
            vars(longer)["utterance_vectors"] = self.utterance_vectors
        return longer

    def with_rows(
        self,
        rows: Sequence[AddedRow],
        reasons: Sequence[str | None],
        scores: Sequence[float],
    ) -> "Checked":
        unknown = np.full(len(rows), np.nan)
        return replace(
            self,
            data=self.data.with_rows(rows),
            meaning=np.append(self.meaning, unknown),
            change=np.append(self.change, unknown),
            reasons=np.append(self.reasons, np.array(reasons, object)),
            confidence=np.append(self.confidence, scores),
        )

    def without_accepted(self, texts: Collection[str]) -> "Checked":
        if not texts:
            return self
        rows = np.array(list(self.accepted), np.int64)
        barred = {row for row, text in zip(rows.tolist(), self.data.read(rows), strict=True) if text in texts}
        return self.with_refused({**self.refused, **dict.fromkeys(barred, "equals_test")})

    def with_refused(self, refused: Mapping[int, str]) -> "Checked":
        accepted = {row: entities for row, entities in self.accepted.items() if row not in refused}
        changed = replace(self, refused=refused, accepted=accepted)
        if "utterance_vectors" in vars(self):
            vars(changed)["utterance_vectors"] = self.utterance_vectors
        return changed

    def vectors(self, rows: Indices) -> Vectors:
        assert self.embedder
        return self.embedder.embed_ids(self.data.paraphrase_id[rows].tolist())


def check(
    data: Dataset, model: str | None = None, on_progress: OnProgress = lambda *_: None, glossary: Glossary | None = None
) -> Checked:
    """With no glossary, the corpus's own."""
    glossary = glossary or Glossary(data.glossary())
    language = data.corpus.language
    model = model or default_model(language)
    embedder = Embedder(data.store, model) if model else None
    not_run = checks_not_run(language, embedder is not None)
    checker = f"checks {VERSION}, {embedder.encoder.identity if embedder else 'no embeddings'}"
    if fluency := language_checker(language):
        checker += f", {fluency}"
    if glossary.terms:
        checker += f", glossary {hashlib.sha256(repr(glossary.terms).encode()).hexdigest()[:12]}"
    meaning, change, reasons = np.full(len(data), np.nan), np.full(len(data), np.nan), np.full(len(data), None)

    def keep(rows: Indices, columns: Sequence[Any]) -> None:
        meaning[rows], change[rows] = np.array(columns[0], np.float64), columns[1]
        reasons[rows] = [reason and sys.intern(reason) for reason in columns[2]]

    for rows, values in stored_checks(data, checker):
        keep(rows, values)
    missing = np.flatnonzero(np.isnan(change))
    for index, rows in enumerate(in_parts(missing, _PER_COMMIT)):
        on_progress("checking", index * _PER_COMMIT, len(missing))
        results = np.array(_check_rows(data, rows, embedder, glossary), object).T
        save_checks(data, rows, checker, not_run, *results)
        keep(rows, list(results))
    return with_stored_findings(
        Checked(data, embedder, meaning, change, reasons, not_run, np.full(len(data), np.nan), {})
    )


def with_stored_findings(checked: Checked) -> Checked:
    is_supplied = checked.by_source(lambda source: source.depends_on_fold)
    if not is_supplied.any():
        return checked
    confidence, reasons = np.where(is_supplied, 0, np.nan), checked.reasons.copy()
    reasons[is_supplied] = "doubtful"
    for rows, (scores, doubts) in stored_findings(checked.data):
        confidence[rows], reasons[rows] = scores, doubts
    return replace(checked, confidence=confidence, reasons=reasons, marked=stored_entities(checked.data))


def _check_rows(
    data: Dataset, rows: Indices, embedder: Embedder | None, glossary: Glossary
) -> list[tuple[float | None, float, str | None]]:
    language = data.corpus.language
    sources = [data.utterances[position] for position in data.utterance[rows].tolist()]
    texts = data.fetch(np.concatenate([data.paraphrase_id[rows], data.pivot_text_id[rows]]))
    paraphrases = [texts[text_id] for text_id in data.paraphrase_id[rows].tolist()]
    plain = {text: " ".join(units(text, language)) for text in {*paraphrases, *(each.text for each in sources)}}
    changes = 1 - pair_bleu([plain[text] for text in paraphrases], [plain[each.text] for each in sources])
    meanings: list[float | None] = [None] * len(rows)
    if embedder:
        vectors = embedder.embed_ids([*data.source_id[rows].tolist(), *data.paraphrase_id[rows].tolist()])
        meanings = np.clip(np.einsum("ij,ij->i", vectors[: len(rows)], vectors[len(rows) :]), 0, 1).tolist()
    results: list[tuple[float | None, float, str | None]] = []
    passing: dict[int, tuple[str, str]] = {}
    for row, source, paraphrase, meaning, change in zip(
        rows.tolist(), sources, paraphrases, meanings, changes.tolist(), strict=True
    ):
        route, pivot_text = data.routes[data.route[row]], texts.get(data.pivot_text_id[row], "")
        if not source_of(route).keeps_meaning:
            results.append((meaning, change, None))
            continue
        reason = check_wording(source, paraphrase, language, route.pivot, pivot_text)
        if reason is None and (terms := glossary.found_in(source.text)) and not terms <= glossary.found_in(paraphrase):
            reason = "changed_term"
        if reason is None and meaning is not None and meaning < LEAST_MEANING:
            reason = "meaning_lost"
        results.append((meaning, change, reason))
        if reason is None:
            passing[len(results) - 1] = source.text, paraphrase
    for at, fault in zip(passing, faults_of_paraphrases(list(passing.values()), language), strict=True):
        results[at] = (*results[at][:2], fault)
    return results
