"""The talk's translation experiment. Each finished step is a file, so a stopped run goes on from there."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from hashlib import file_digest, sha256
from itertools import chain
from pathlib import Path
from typing import Any, Self

from parapivot.analysis.judging.bleu import corpus_bleu
from parapivot.analysis.phrases.mining.parallel_text import read_side_by_side
from parapivot.analysis.phrases.table import PhraseTable
from parapivot.analysis.phrases.tokens import Tokeniser
from parapivot.analysis.smt.decoder import Derivation, Search
from parapivot.analysis.smt.estimating import estimate_model
from parapivot.analysis.smt.expansion import Pruning, expand, fill_gaps
from parapivot.analysis.smt.source_text import SourceText, coverage, read_source
from parapivot.analysis.smt.tables import TableFile, write_table
from parapivot.analysis.smt.training import train_table
from parapivot.analysis.smt.translating import Translator, default_weights
from parapivot.analysis.smt.tuning import statistics, tune
from parapivot.basics.errors import InputError
from parapivot.basics.records import OnProgress
from parapivot.files.formats.decoding import open_bytes
from parapivot.files.formats.replacing import replacing
from parapivot.store.analysis.mined import SentencePair, find_sentences, sentence_digest

BASELINE, WORDS, PHRASES, NO_FEATURE = "baseline", "single words", "words and phrases", "without the feature"
THRESHOLDS = (0.01, 0.02, 0.03, 0.05, 0.1, 0.2)
# Of the thresholds this near the best BLEU on the tuning text, the one that covers most is taken.
_AS_GOOD = 0.001
_MODEL_ORDER = 4
Bitext = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class ExperimentPlan:
    target_language: str
    longest: int
    rounds: int
    search: Search
    seed: int


@dataclass(frozen=True)
class ConditionResult:
    """One condition at one size, on the test text."""

    size: int
    condition: str
    pruning: Pruning
    coverage: list[dict[str, Any]]
    translations: list[Derivation]
    sentences: list[tuple[str, ...]]
    new_phrases: set[str]


def read_held_out(source: Path, target: Path, language: str) -> Bitext:
    read_source(source, language, None)
    return [pair for pair in read_side_by_side(source, target) if "".join(pair).strip()]


class _Part:
    """The tuning or the test text, with all that any condition needs of one table."""

    def __init__(self, pairs: Bitext, table: TableFile, phrases: PhraseTable) -> None:
        self.text = SourceText((source for source, _ in pairs), phrases.language, table)
        self.references = [reference for _, reference in pairs]
        self.entries, self.paraphrases = fill_gaps(table, phrases, self.text, min(THRESHOLDS))

    def translator(self, condition: str, pruning: Pruning, model: Path, search: Search) -> Translator:
        old, new = chain.from_iterable(self.entries.values()), pruning.apply(self.paraphrases)
        return Translator(expand(old, self.entries, new, condition in (WORDS, PHRASES)), model, search)


@dataclass(frozen=True)
class Experiment:
    folder: Path
    phrases: PhraseTable
    train: list[SentencePair]
    tuning: Bitext
    test: Bitext
    # A language model, or else more target sentences to estimate one from.
    given_model: Path | None
    more_text: Sequence[str]
    settings: ExperimentPlan
    on_progress: OnProgress = lambda *_: None

    @property
    def model(self) -> Path:
        return self.given_model or self.folder / "model.arpa"

    def run(self, sizes: Sequence[int]) -> Iterator[ConditionResult]:
        self._claim_folder()
        if not self.given_model and not self.model.exists():
            estimate_model(self._model_text, self.model, _MODEL_ORDER)
        for size in sizes:
            path = self.folder / str(size) / "table.gz"
            if not path.exists():
                write_table(path, train_table(self.train[:size], self.settings.longest))
            table = TableFile(path)
            tuning, test = (_Part(pairs, table, self.phrases) for pairs in (self.tuning, self.test))
            for condition in (BASELINE, WORDS, PHRASES, NO_FEATURE):
                yield self._test(size, condition, test, *self._tune(size, condition, tuning))

    def _tune(self, size: int, condition: str, part: _Part) -> tuple[Pruning, list[float]]:
        """Every condition starts from the baseline's first weights, the baseline too, so all are tuned alike."""

        def tuned(name: str, condition: str, pruning: Pruning, weights: list[float]) -> Any:
            def work() -> Any:
                translator = part.translator(condition, pruning, self.model, self.settings.search)
                options = self.settings.rounds, self.settings.seed + (name == condition), self._progress(size, name)
                return asdict(tune(translator, part.text.sentences, part.references, weights, *options))

            return self._step(size, f"{name} weights", work)["weights"]

        start = tuned("first", BASELINE, Pruning(), default_weights(4))
        if condition == BASELINE:
            return Pruning(), tuned(condition, condition, Pruning(), start)
        # The new feature starts with the weight of p(target|source) and its lexical weight together.
        wider = [*start[:4], max(start[2] + start[3], 0.01), *start[4:]]

        def bleu(pruning: Pruning) -> float:
            pruned = part.translator(PHRASES, pruning, self.model, self.settings.search)
            best = [own[0] for own in pruned.translate(part.text.sentences, wider)]
            return float(corpus_bleu(statistics(best, part.references).sum(axis=0)))

        def choose(name: str, prune: Callable[[float], Pruning]) -> Pruning:
            tried = self._step(size, f"{name} pruning", lambda: [(bleu(prune(least)), least) for least in THRESHOLDS])
            return prune(min(least for score, least in tried if score >= max(tried)[0] - _AS_GOOD))

        # Each condition keeps the pruning of the one before, so that it differs from it in one thing.
        words = choose(WORDS, Pruning)
        pruning = words if condition == WORDS else choose(PHRASES, lambda least: Pruning(words.for_words, least))
        return pruning, tuned(condition, condition, pruning, start if condition == NO_FEATURE else wider)

    def _test(self, size: int, condition: str, part: _Part, pruning: Pruning, weights: list[float]) -> ConditionResult:
        def work() -> list[Derivation]:
            translator = part.translator(condition, pruning, self.model, self.settings.search)
            return [
                own[0] for own in translator.translate(part.text.sentences, weights, 1, self._progress(size, condition))
            ]

        translations = [Derivation(*each) for each in self._step(size, f"{condition} translations", work)]
        new = set(pruning.apply(part.paraphrases))
        covered = coverage(part.text, new | part.entries.keys())
        return ConditionResult(size, condition, pruning, covered, translations, part.text.sentences, new)

    def _progress(self, size: int, name: str) -> OnProgress:
        return lambda job, done, total: self.on_progress(f"{size:,} pairs, {name}: {job}", done, total)

    def _step(self, size: int, name: str, work: Callable[[], Any]) -> Any:
        path = self.folder / str(size) / f"{name.replace(' ', '-')}.json"
        if not path.exists():
            result = json.dumps(work())
            with replacing(path) as file:
                file.write(result.encode())
        return json.loads(path.read_bytes())

    def _claim_folder(self) -> None:
        inputs = self.train, self.tuning, self.test, self.more_text, self.phrases.corpora, self.settings, THRESHOLDS
        digest = sha256(repr(inputs).encode())
        if self.given_model:
            with open_bytes(self.given_model) as model:
                digest.update(file_digest(model, "sha256").digest())  # type: ignore[call-overload]
        mark = self.folder / "inputs.sha256"
        if not mark.exists() and not (self.folder.exists() and (self.folder.is_file() or any(self.folder.iterdir()))):
            with replacing(mark) as file:
                file.write(digest.hexdigest().encode())
        if not mark.exists() or mark.read_bytes().decode() != digest.hexdigest():
            raise InputError(f"{self.folder} holds other files, or a run with other inputs or settings. See --out.")

    @cached_property
    def _model_text(self) -> list[str]:
        return [*(pair.pivot for pair in self.train), *map(Tokeniser(self.settings.target_language), self.more_text)]

    def without_leaks(self) -> Self:
        """Leaves out each held-out pair with a side that was mined or trained on, and test pairs that are tuned on."""
        tokenisers = self.phrases.tokeniser, Tokeniser(self.settings.target_language)
        seen = set(map(sentence_digest, chain((pair.source for pair in self.train), self._model_text)))
        kept = []
        for name, pairs in (("tuning", self.tuning), ("test", self.test)):
            sides = [[tokenise(pair[side]) for pair in pairs] for side, tokenise in enumerate(tokenisers)]
            for corpus in self.phrases.corpora:
                seen.update(map(sentence_digest, find_sentences(self.phrases.store, corpus, sides[0])))
            digests = [set(map(sentence_digest, both)) for both in zip(*sides, strict=True)]
            kept.append([pair for pair, own in zip(pairs, digests, strict=True) if seen.isdisjoint(own)])
            if 2 * len(kept[-1]) <= len(pairs):
                raise InputError(
                    f"Most of the {name} text was mined, trained or tuned on, so the figures would flatter."
                )
            seen.update(*digests)
        return replace(self, tuning=kept[0], test=kept[1])
