"""What the default export does for two plain classifiers, with five examples per intent and four flan-t5 pivots."""

import json

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.support import five_shot_corpus, intents, parapivot, work_folder
from parapivot.analysis.meaning.encoder import ENGLISH, Encoder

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


def main():
    encoder = Encoder(ENGLISH)
    for name in ("banking77", "clinc150"):
        test, results = intents(name, "test"), []
        test_vectors = encoder.encode([text for text, _ in test])
        for seed in range(3):
            where, _ = five_shot_corpus(name, seed)
            parapivot("export", work_folder() / "export.jsonl", *where)
            rows = list(map(json.loads, (work_folder() / "export.jsonl").read_bytes().splitlines()))
            originals = [row for row in rows if not row["source"]]
            results.append([accuracies(each, test, test_vectors, encoder) for each in (originals, rows)])
        before, after = np.transpose(results, (1, 2, 0))
        for classifier, without, with_them in zip(CLASSIFIERS, before, after, strict=True):
            changes = ", ".join(f"{change:+.1f}" for change in with_them - without)
            print(
                f"{name}, {classifier}: {without.mean():.2f} to {with_them.mean():.2f} (samples: {changes})", flush=True
            )


if __name__ == "__main__":
    main()
