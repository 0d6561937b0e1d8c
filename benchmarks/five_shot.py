"""Test accuracy with five examples per intent, mean of five samples, through `experiment`."""

import numpy as np

from benchmarks.support import five_shot_corpus, intents, parapivot, work_folder, write_csv


def main():
    for name in ("banking77", "clinc150"):
        test = write_csv(work_folder() / f"{name}-test.csv", ["text", "label"], intents(name, "test"))
        scores = {}
        for seed in range(5):
            where, _ = five_shot_corpus(name, seed)
            parapivot("import", test, "--split", "test", *where)
            try:
                for row in parapivot("experiment", "--features", "large", "--no-extras", "--json", *where).json["rows"]:
                    scores.setdefault(row["condition"], []).append(100 * row["micro_f1"])
            finally:
                # The other benchmarks' exports must not know the test texts.
                parapivot("import", work_folder() / f"{name}-{seed}.csv", "--replace", *where)
        for condition, each in scores.items():
            print(f"{name}, {condition}: {np.mean(each):.2f} (from {min(each):.1f} to {max(each):.1f})", flush=True)


if __name__ == "__main__":
    main()
