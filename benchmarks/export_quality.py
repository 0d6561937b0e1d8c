"""What smollm's exports do for two plain classifiers, with five examples per intent.

python -m benchmarks.export_quality [test|validate [SAMPLES [CORPUS...]]]

`validate` scores on held-out training utterances, and is the one to choose settings with.
"""

import json
import random
import sys

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.support import five_shot_corpus, intents, parapivot, work_folder
from parapivot.models.onnx.encoder import ENGLISH, Encoder

CLASSIFIERS = ["TF-IDF and LinearSVC, unweighted", "MiniLM and regression, C=10", "MiniLM and regression, C=100"]


def accuracies(rows, test, test_vectors, encoder):
    texts, labels = [row["text"] for row in rows], [row["labels"][0] for row in rows]
    test_texts, test_labels = zip(*test, strict=True)
    scores = [
        make_pipeline(TfidfVectorizer(), LinearSVC(random_state=0)).fit(texts, labels).score(test_texts, test_labels)
    ]
    vectors, weights = encoder.encode(texts), [row["weight"] for row in rows]
    for strength in (10, 100):
        model = LogisticRegression(C=strength, max_iter=1000).fit(vectors, labels, sample_weight=weights)
        scores.append(model.score(test_vectors, test_labels))
    return 100 * np.array(scores)


def main(split="test", samples="1"):
    encoder = Encoder(ENGLISH)
    for name in sys.argv[3:] or ("banking77", "clinc150"):
        for seed in range(int(samples)):
            where, sample = five_shot_corpus(name, seed, ("--engine", "smollm"))
            test = intents(name, "test")
            if split == "validate":
                test = random.Random(0).sample(sorted(set(intents(name, "train")) - set(sample)), 3000)
            test_vectors = encoder.encode([text for text, _ in test])
            originals = [{"text": text, "labels": [label], "weight": 1} for text, label in sample]
            before = accuracies(originals, test, test_vectors, encoder)
            for keep in ("faithful", "varied"):
                parapivot("export", work_folder() / "export.jsonl", "--keep", keep, "--force", *where)
                rows = list(map(json.loads, (work_folder() / "export.jsonl").read_bytes().splitlines()))
                print(f"{name}, sample {seed}, {keep}: {len(rows) / len(sample) - 1:.1f} kept per utterance")
                after = accuracies(rows, test, test_vectors, encoder)
                for classifier, without, with_them in zip(CLASSIFIERS, before, after, strict=True):
                    print(f"  {classifier}: {without:.2f} to {with_them:.2f} ({with_them - without:+.2f})", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:3])
