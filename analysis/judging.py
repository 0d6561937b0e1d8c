"""Scores and pair checks for every paraphrase of a dataset, worked out once and stored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.bleu import Indices, Scores, pair_bleu
from analysis.checks.damage import units
from analysis.checks.pair import LEAST_MEANING, VERSION, check_wording, checks_not_run
from analysis.dataset import Dataset
from analysis.meaning.cache import Embedder, OnProgress
from analysis.meaning.encoder import Vectors, default_model
from crawler.store.schema import pair_checks

_PER_COMMIT = 4096


@dataclass(frozen=True)
class Judged:
    data: Dataset
    # None where no model knows the corpus's language. `meaning` is then NaN.
    embedder: Embedder | None
    meaning: Scores
    change: Scores
    reasons: list[str | None]
    not_run: list[str]

    @property
    def passes(self) -> Scores:
        return np.array([reason is None for reason in self.reasons], np.float64)

    @property
    def quality(self) -> Scores:
        """Meaning kept times wording changed, and nothing for a paraphrase that fails a check."""
        return self.passes * self.meaning * self.change

    @cached_property
    def utterance_vectors(self) -> Vectors | None:
        return self.embedder.embed([each.text for each in self.data.utterances]) if self.embedder else None

    def vectors(self, rows: Indices) -> Vectors:
        assert self.embedder
        return self.embedder.embed_ids(self.data.paraphrase_id[rows].tolist())


def judge(data: Dataset, model: str | None = None, on_progress: OnProgress = lambda *_: None) -> Judged:
    language = data.corpus.language
    model = model or default_model(language)
    embedder = Embedder(data.store, model) if model else None
    not_run = checks_not_run(language, embedder is not None)
    checker = f"checks {VERSION}, {embedder.encoder.identity if embedder else 'no embeddings'}"
    stored = {key: row[2:5] for key, row in data.stored(pair_checks).items() if row[1] == checker}
    ids = data.ids.tolist()
    missing = np.array([row for row, key in enumerate(ids) if key not in stored], np.int64)
    for start in range(0, len(missing), _PER_COMMIT):
        on_progress("checking", start, len(missing))
        rows = missing[start : start + _PER_COMMIT]
        results = dict(zip(data.ids[rows].tolist(), _judge_rows(data, rows, embedder), strict=True))
        data.save(pair_checks, [(key, checker, *r, ",".join(not_run) or None) for key, r in results.items()], True)
        stored.update(results)
    meaning, change = (np.array([stored[key][column] for key in ids], np.float64) for column in (0, 1))
    return Judged(data, embedder, meaning, change, [stored[key][2] for key in ids], not_run)


def _judge_rows(
    data: Dataset, rows: Indices, embedder: Embedder | None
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
    results = []
    for row, source, paraphrase, meaning, change in zip(
        rows.tolist(), sources, paraphrases, meanings, changes.tolist(), strict=True
    ):
        pivot, pivot_text = data.routes[data.route[row]].pivot, texts.get(data.pivot_text_id[row], "")
        reason = check_wording(source, paraphrase, language, pivot, pivot_text)
        if reason is None and meaning is not None and meaning < LEAST_MEANING:
            reason = "meaning_lost"
        results.append((meaning, change, reason))
    return results
