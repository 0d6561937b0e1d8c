"""Scores and pair checks for every paraphrase of a dataset, worked out once and stored."""

import hashlib
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.arrays import Indices, Scores, in_parts
from parapivot.analysis.bleu import pair_bleu
from parapivot.analysis.checks.damage import units
from parapivot.analysis.checks.pair import VERSION, check_wording, checks_not_run
from parapivot.analysis.judge import Judge
from parapivot.analysis.meaning.cache import Embedder
from parapivot.analysis.meaning.encoder import Vectors, default_model
from parapivot.analysis.store.dataset import AddedRow, Dataset
from parapivot.analysis.store.findings import Finding
from parapivot.analysis.store.scores import save_checks, stored_checks, stored_findings
from parapivot.crawler.records import FOUND, FOUND_ROUTE, Entity, OnProgress
from parapivot.crawler.text.glossary import Glossary

_PER_COMMIT = 4096
# The cosine at which a paraphrase counts as passing when routes are compared. An export asks the judge instead.
LEAST_MEANING = 0.7
Verdicts = NDArray[np.object_]


@dataclass(frozen=True)
class Judged:
    data: Dataset
    # None where no model knows the corpus's language. `meaning` is then NaN.
    embedder: Embedder | None
    meaning: Scores
    change: Scores
    # None for a paraphrase that passes.
    reasons: Verdicts
    not_run: list[str]
    # How sure it is that a found text belongs to its label, and NaN for any other paraphrase.
    found_score: Scores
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

    @property
    def is_found(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.found_score)

    def is_found_at(self, row: int) -> bool:
        return not np.isnan(self.found_score[row])

    def is_personal(self, row: int) -> bool:
        """Whether the text seems to hold personal data. No decision changes that."""
        return bool(self.reasons[row] == "personal_data")

    @property
    def usable(self) -> Scores:
        """The judge's probability, or a found text's score. NaN where neither has been worked out."""
        return np.fmax(self.found_score, self.judge.usable) if self.judge else self.found_score

    def with_found(self, found: Sequence[Finding]) -> "Judged":
        """These found texts, in place of those that were found with every training utterance in view."""
        rows = [AddedRow(each.position, FOUND_ROUTE, each.text_id, each.text) for each in found]
        longer = self.with_rows(rows, [each.reason for each in found], [each.score for each in found])
        longer.reasons[np.flatnonzero(self.is_found)] = "found_elsewhere"
        if self.embedder:
            vars(longer)["utterance_vectors"] = self.utterance_vectors
        return longer

    def with_rows(
        self,
        rows: Sequence[AddedRow],
        reasons: Sequence[str | None],
        scores: Sequence[float],
    ) -> "Judged":
        unknown = np.full(len(rows), np.nan)
        return replace(
            self,
            data=self.data.with_rows(rows),
            meaning=np.append(self.meaning, unknown),
            change=np.append(self.change, unknown),
            reasons=np.append(self.reasons, np.array(reasons, object)),
            found_score=np.append(self.found_score, scores),
        )

    def with_refused(self, refused: Mapping[int, str]) -> "Judged":
        changed = replace(self, refused=refused)
        if "utterance_vectors" in vars(self):
            vars(changed)["utterance_vectors"] = self.utterance_vectors
        return changed

    def vectors(self, rows: Indices) -> Vectors:
        assert self.embedder
        return self.embedder.embed_ids(self.data.paraphrase_id[rows].tolist())


def check(
    data: Dataset, model: str | None = None, on_progress: OnProgress = lambda *_: None, glossary: Glossary | None = None
) -> Judged:
    """With no glossary, the corpus's own."""
    glossary = glossary or Glossary(data.glossary())
    language = data.corpus.language
    model = model or default_model(language)
    embedder = Embedder(data.store, model) if model else None
    not_run = checks_not_run(language, embedder is not None)
    checker = f"checks {VERSION}, {embedder.encoder.identity if embedder else 'no embeddings'}"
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
    is_found = data.on_route(FOUND_ROUTE)
    found_score = np.where(is_found, 0, np.nan)
    reasons[is_found] = "doubtful"
    for rows, (scores, doubts) in stored_findings(data) if is_found.any() else ():
        found_score[rows], reasons[rows] = scores, doubts
    return Judged(data, embedder, meaning, change, reasons, not_run, found_score)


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
    for row, source, paraphrase, meaning, change in zip(
        rows.tolist(), sources, paraphrases, meanings, changes.tolist(), strict=True
    ):
        pivot, pivot_text = data.routes[data.route[row]].pivot, texts.get(data.pivot_text_id[row], "")
        if pivot == FOUND:  # It is no translation, and the finder has its own reasons.
            results.append((meaning, change, None))
            continue
        reason = check_wording(source, paraphrase, language, pivot, pivot_text)
        if reason is None and (terms := glossary.found_in(source.text)) and not terms <= glossary.found_in(paraphrase):
            reason = "changed_term"
        if reason is None and meaning is not None and meaning < LEAST_MEANING:
            reason = "meaning_lost"
        results.append((meaning, change, reason))
    return results
