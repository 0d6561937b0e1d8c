"""What each source does for models that we did not write: python -m benchmarks.lift CORPUS [SOURCE...]

BANKING77, CLINC150 and German xSID give five examples a label, and HINT3's bots all of theirs. `--validate` scores on
other training texts instead of the test set, and is the one to choose settings with.
"""

import argparse
import json
import random
from collections import defaultdict

import numpy as np

import parapivot
from benchmarks.back_translation import back_translate
from benchmarks.consumers import embedding_classifier, fine_tuned, word_classifier
from benchmarks.support import data_folder, five_examples, intents, read_csv, work_folder
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import read_file
from parapivot.text.scope import is_out_of_scope

SOURCES = {
    "name": {"pivot": "name"},
    "written": {"pivot": "written", "without": "name"},
    "written+name": {"pivot": "written"},
    "direct": {"pivot": "direct", "without": "name"},
    "chat": {"pivot": "direct,written"},
    "smollm3": {"engine": "smollm3", "pivot": "written", "without": "name"},
    "flan-t5": {"engine": "flan-t5", "without": "name"},
}


def sample_and_test(corpus, seed, validating):
    if corpus in ("banking77", "clinc150"):
        train = five_examples(corpus, seed)
        rest = sorted(set(intents(corpus, "train")) - set(train))
        return train, random.Random(seed).sample(rest, 3000) if validating else intents(corpus, "test")
    if corpus == "xsid-de":
        files = (read_file(data_folder() / f"xsid/de.{part}.conll", ReadOptions()) for part in ("valid", "test"))
        pool, test = ([(each.text, each.labels[0]) for each in file.utterances] for file in files)
        by_label = defaultdict(list)
        for row in random.Random(seed).sample(pool, len(pool)):
            by_label[row[1]].append(row)
        train = [row for own in by_label.values() for row in own[:5]]
        return train, sorted(set(pool) - set(train)) if validating else test
    files = (read_csv(data_folder() / f"hint3/{corpus}_{part}.csv") for part in ("train", "test"))
    return ([(row["sentence"], row["label"]) for row in rows if not is_out_of_scope(row["label"])] for rows in files)


def with_source(source, train, language):
    texts, labels = zip(*train, strict=True)
    if source == "nlpaug":
        path = work_folder() / "back-translated.json"
        known = json.loads(path.read_text()) if path.exists() else {}
        new = [text for text in texts if text not in known]
        known |= dict(zip(new, back_translate(new), strict=True))
        path.write_text(json.dumps(known))
        return [(each, label, 1) for text, label in train for each in (text, known[text])]
    rows = parapivot.augment(texts, labels, language=language, db=work_folder() / "five-shot.db", **SOURCES[source])
    return [(row.text, row.labels[0], row.weight) for row in rows]


def gain(runs):
    """From each sample's differences by test text. The interval draws samples again, and texts within each."""
    generator = np.random.default_rng(0)
    drawn = [
        np.mean([generator.choice(runs[at], len(runs[at])).mean() for at in generator.choice(len(runs), len(runs))])
        for _ in range(1000)
    ]
    low, high = 100 * np.percentile(drawn, (2.5, 97.5))
    return f"{100 * np.mean([each.mean() for each in runs]):+.1f} ({low:+.1f} to {high:+.1f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=("banking77", "clinc150", "sofmattress", "powerplay11", "xsid-de"))
    parser.add_argument("sources", nargs="*", default=["name", "written", "written+name"], help=", ".join(SOURCES))
    parser.add_argument("--samples", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--every", type=int, default=1, help="Use only every Nth label, to save time.")
    parser.add_argument("--validate", action="store_true")
    parser.add_argument("--fine-tuned", action="store_true")
    options = parser.parse_args()
    language = "de" if options.corpus == "xsid-de" else "en"
    models = {"TF-IDF": word_classifier, "MiniLM": lambda rows: embedding_classifier(rows, language)}
    models |= {"fine-tuned MiniLM": fine_tuned} if options.fine_tuned else {}
    right, added = defaultdict(list), defaultdict(list)
    for seed in range(options.first_seed, options.first_seed + options.samples):
        train, test = sample_and_test(options.corpus, seed, options.validate)
        used = set(sorted({label for _, label in train})[:: options.every])
        train, test = ([row for row in rows if row[1] in used] for rows in (train, test))
        texts, truth = zip(*test, strict=True)
        for source in ("nothing", *options.sources):
            rows = [(*row, 1) for row in train] if source == "nothing" else with_source(source, train, language)
            added[source].append(len(rows) - len(train))
            for name, fit in models.items():
                right[source, name].append((fit(rows)(texts)[0] == np.array(truth)).astype(float))
    print(options.corpus, *(f"{name} {100 * np.mean(right['nothing', name]):.1f};" for name in models))
    for source in options.sources:
        gains = (f"{name} {gain(np.subtract(right[source, name], right['nothing', name]))};" for name in models)
        print(f"{source}, {np.mean(added[source]):.0f} added:", *gains)


if __name__ == "__main__":
    main()
