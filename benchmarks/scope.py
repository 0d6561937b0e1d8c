"""How well `train`'s model tells out-of-scope messages: python -m benchmarks.scope [validate] [NAME...]

The names are sofmattress, powerplay11 and clinc150. No training file has an out-of-scope example, and the threshold is
the default one. `validate` uses no test set: a quarter of a bot's labels stand for what is out of scope, and CLINC150
is tested on its validation part.
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import matthews_corrcoef

import parapivot
from benchmarks.support import data_folder, intents, read_csv, write_csv

OUT_OF_SCOPE = "NO_NODES_DETECTED"


def bot(name, validating):
    def read(part):
        return [(row["sentence"], row["label"]) for row in read_csv(data_folder() / f"hint3/{name}_{part}.csv")]

    if not validating:
        return read("train"), read("test")
    rows, generator = read("train"), random.Random(0)
    generator.shuffle(rows)
    labels = sorted({label for _, label in rows})
    unknown = set(generator.sample(labels, len(labels) // 4))
    known, cut = [row for row in rows if row[1] not in unknown], len(rows) // 4
    return known[cut:], known[:cut] + [(text, OUT_OF_SCOPE) for text, label in rows if label in unknown][: cut // 2]


def clinc(validating):
    part = "val" if validating else "test"
    strays = [(text, OUT_OF_SCOPE) for text, _ in intents("clinc150", f"oos_{part}")]
    return intents("clinc150", "train"), intents("clinc150", part) + strays


def measure(train, test, features):
    """The test set is never imported, and the figures are scikit-learn's, from the saved model's labels."""
    with tempfile.TemporaryDirectory() as folder, parapivot.Project(Path(folder, "store.db")) as project:
        project.import_files(write_csv(Path(folder, "train.csv"), ["text", "label"], train))
        chosen = project.train(Path(folder, "model"), features=features).chosen
        model = parapivot.load_model(Path(folder, "model"))
    texts, truth = [text for text, _ in test], np.array([label for _, label in test])
    answers, in_scope = model.answer(texts), truth != OUT_OF_SCOPE
    guesses = np.array(model.labels)[answers.guesses.argmax(axis=1)]

    def at(threshold):
        return np.where(answers.confidence >= threshold, guesses, OUT_OF_SCOPE)

    given = at(model.threshold)
    best, best_threshold = max((matthews_corrcoef(truth, at(each / 50)), each / 50) for each in range(50))
    return (
        f"{chosen}, threshold {model.threshold:.2f}; Matthews correlation {matthews_corrcoef(truth, given):.3f} "
        f"(in hindsight {best:.3f}, at {best_threshold:.2f}); "
        f"in-scope accuracy {np.mean((given == truth)[in_scope]):.1%}, "
        f"and {np.mean((guesses == truth)[in_scope]):.1%} with no threshold; "
        f"out-of-scope recall {np.mean((given == truth)[~in_scope]):.1%} of {np.sum(~in_scope):,}"
    )


def main(*arguments):
    validating = "validate" in arguments
    for name in [each for each in arguments if each != "validate"] or ("sofmattress", "powerplay11", "clinc150"):
        # Trying every kind of features on CLINC150's 15,000 rows would take a quarter of an hour.
        data, features = (clinc(validating), "full") if name == "clinc150" else (bot(name, validating), None)
        print(f"{name}: {measure(*data, features)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
