"""What paraphrases do to a slot tagger: CRFsuite's conditional random field, on words and their neighbours."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.folds import Fold, enough_of
from parapivot.analysis.experiments.scoring import Scorer, Tallies
from parapivot.analysis.experiments.study import Study
from parapivot.basics.records import Row, Utterance
from parapivot.text.tags import spans_of_tags, tags_of_spans

FEWEST_ANNOTATED = 20
# Its training time grows with the examples and with the square of the number of tags.
_MOST_UTTERANCES = 1500
_TOKEN = re.compile(r"[^\W\d\u0e00-\U0010ffff]+|\d+|\S")


def _features(tokens: Sequence[str]) -> list[list[str]]:
    padded = ["<s>", "<s>", *(token.lower() for token in tokens), "</s>", "</s>"]
    return [
        [
            *(f"{offset}={word}" for offset, word in enumerate(padded[at : at + 5])),
            f"start={token[:3].lower()}",
            f"end={token[-3:].lower()}",
            f"shape={token[0].isupper():d}{token.isupper():d}{token.isdigit():d}",
        ]
        for at, token in enumerate(tokens)
    ]


def _prepared(example: Utterance) -> tuple[list[list[str]], list[str]]:
    tokens = list(_TOKEN.finditer(example.text))
    return _features([each[0] for each in tokens]), tags_of_spans([each.span() for each in tokens], example.entities)


def tag_and_count(train: Sequence[Utterance], test: Sequence[Utterance]) -> Tallies:
    """For each test utterance: the spans found exactly, the true spans, and the spans that were guessed."""
    import pycrfsuite

    trainer, tagger, counts = pycrfsuite.Trainer(verbose=False), pycrfsuite.Tagger(), []
    trainer.set_params({"c1": 0.05, "c2": 0.05, "max_iterations": 50})
    for example in train:
        trainer.append(*_prepared(example))
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(path := str(Path(folder, "tagger")))
        with tagger.open(path):
            for features, tags in map(_prepared, test):
                true, guessed = set(spans_of_tags(tags)), set(spans_of_tags(tagger.tag(features)))
                counts.append((len(true & guessed), len(true), len(guessed)))
    return np.array(counts)


def compare_taggers(study: Study, expansion: Expansion, folds: Sequence[Fold], seed: int) -> Row | None:
    """F1 over all spans, without and with the paraphrases. None for a corpus with too few entities."""
    task, utterances = study.task, study.task.data.utterances
    folds = enough_of(folds)
    tested = sum(bool(utterances[position].entities) for fold in folds for position in fold.test)
    if tested < FEWEST_ANNOTATED or not all(any(utterances[at].entities for at in fold.train) for fold in folds):
        return None
    before, after = [], []
    for done, whole in enumerate(folds):
        study.on_progress("tagging slots", done, len(folds))
        fold = Fold(whole.repeat, whole.train[:_MOST_UTTERANCES], whole.test, whole.forbidden)
        train, test = ([utterances[position] for position in side] for side in (fold.train, fold.test))
        before.append(tag_and_count(train, test))
        after.append(tag_and_count([*train, *study.expander.examples(fold, expansion)], test))
    scorer = Scorer(task, folds, seed)
    without, with_them = scorer.by_repeat(before), scorer.by_repeat(after)
    return {"without": scorer.macro_f1(without), "with": scorer.macro_f1(with_them)} | scorer.gain(with_them, without)
