"""What each source of paraphrases does for four models that we did not write, beside nlpaug's back-translation.

The classifiers learn from one sample of five examples per intent of BANKING77, and are scored on its test set. The slot
tagger is cross-validated on Rasa's financial demo, with BANKING77's queries as the logs.
"""

import json
import random

import numpy as np

import parapivot
from benchmarks.back_translation import back_translate
from benchmarks.consumers import embedding_classifier, fine_tuned, word_classifier
from benchmarks.found import five_shot
from benchmarks.support import data_folder, intents, work_folder
from parapivot.analysis.experiments.slots import tag_and_count
from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.basics.records import Utterance
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import read_file
from parapivot.files.formats.spans.markup import render_markup
from parapivot.text.wording import plain_form


def sources(logs):
    return {
        "flan-t5": {"engine": "flan-t5"},
        "smollm": {"engine": "smollm"},
        "found": {"engine": "none", "unlabelled": logs},
    }


def back_translated(name, texts):
    path = work_folder() / f"back-translated-{name}.json"
    if not path.exists():
        path.write_text(json.dumps(dict(zip(texts, back_translate(texts), strict=True))))
    return json.loads(path.read_text())


def classifiers():
    train, logs, test = five_shot("banking77", 0, validating=False)
    texts, labels = zip(*train, strict=True)
    theirs, sets = back_translated("banking77", texts), {"nothing": [(*row, 1) for row in train]}
    sets["nlpaug"] = sets["nothing"] + [(theirs[text], label, 1) for text, label in train]
    for name, options in sources([text for text, _ in logs]).items():
        db = work_folder() / ("found.db" if name == "found" else "five-shot.db")
        sets[name] = [
            (row.text, row.labels[0], row.weight) for row in parapivot.augment(texts, labels, db=db, **options)
        ]
    for name, rows in sets.items():
        guesses = (
            fit(rows)([text for text, _ in test])[0] for fit in (word_classifier, embedding_classifier, fine_tuned)
        )
        scores = (f"{100 * np.mean(each == [label for _, label in test]):.1f}" for each in guesses)
        print(f"{name}, {len(rows) - len(train)} added: TF-IDF, MiniLM and fine-tuned MiniLM", *scores, flush=True)


def tagger():
    examples = list(read_file(data_folder() / "rasa/financial-demo/nlu.yml", ReadOptions()).utterances)
    random.Random(0).shuffle(examples)
    theirs, counts = back_translated("rasa", [each.text for each in examples]), {}
    for fold in range(5):
        test = examples[fold::5]
        tested = {plain_form(each.text) for each in test}
        train = [each for each in examples if plain_form(each.text) not in tested]
        # nlpaug knows no entities. Its texts get the benefit of our search for them, and go where that fails.
        marked = [(theirs[each.text], find_entities(each, theirs[each.text])) for each in train]
        sets = {"nothing": [], "nlpaug": [Utterance(text, (), spans) for text, spans in marked if spans is not None]}
        texts, labels = [render_markup(each.text, each.entities) for each in train], [each.labels for each in train]
        for name, options in sources([text for text, _ in intents("banking77", "test")]).items():
            rows = parapivot.augment(texts, labels, db=work_folder() / "usable-nlu.db", **options)
            sets[name] = [Utterance(row.text, (), row.entities) for row in rows if row.source]
        for name, added in sets.items():
            unseen = [each for each in added if plain_form(each.text) not in tested]
            counts[name] = counts.get(name, 0) + tag_and_count(train + unseen, test).sum(axis=0)
    for name, (hits, true, guessed) in counts.items():
        print(f"{name}: slot F1 {200 * hits / (true + guessed):.1f} on {true} spans")


if __name__ == "__main__":
    classifiers()
    tagger()
