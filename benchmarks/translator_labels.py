"""Pairs from real translators and GPT-3.5, joined with their labels in labels/translators.csv.

python -m benchmarks.translator_labels

It lists the drawn pairs that have no label yet, and counts the others.
"""

import hashlib
import json
import random
from collections import defaultdict

from benchmarks.support import LABELS, data_folder, read_csv, training_texts

PAIRS_WANTED = {"opus-mt": 2000, "switchboard": 1050, "google-email": 350, "gpt-3.5": 300}
MOST_PER_SOURCE = 5
SEED = 0
# The corpus does not name its pivots, so this is their probable order.
OPUS_PIVOTS = ("fr", "es", "it", "de", "nl")


def plain(text):
    return "".join(filter(str.isalnum, text.casefold()))


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def outputs(corpus):
    """Yields the source, the paraphrase and the pivot of every output in the corpus."""
    folder = data_folder() / "roundtrips"
    if corpus == "opus-mt":
        for row in map(json.loads, (folder / "opus_mt_commands.jsonl").read_bytes().splitlines()):
            for paraphrase, pivot in zip(row["paraphrases"], OPUS_PIVOTS, strict=True):
                yield row["utterance"], paraphrase, pivot
    elif corpus == "switchboard":
        for row in json.loads((folder / "switchboard_roundtrips.json").read_bytes()):
            for route, paraphrase in row["trans"].items():
                yield row["utt"], paraphrase, route.split(":")[1]
    elif corpus == "google-email":
        for row in read_csv(folder / "google_email_commands.csv"):
            yield row["utterance"], row["paraphrase"], "fr"
    else:
        for row in read_csv(folder / "gpt35_banking77.csv"):
            yield row["utterance"], row["paraphrase"], "direct"


def sources_of_fitting_file():
    rows = read_csv(LABELS / "fitting.csv")
    texts = {corpus: training_texts(corpus) for corpus in {row["corpus"] for row in rows}}
    return {plain(texts[row["corpus"]][int(row["row"])]) for row in rows}


def drawn_pairs():
    """Yields the pairs of random sources, leaving out only copies and repeats."""
    # fitting.csv has a split of its own, so a sentence in both files could be fitted in one and tested in the other.
    taken = sources_of_fitting_file()
    for corpus, wanted in PAIRS_WANTED.items():
        everything = list(outputs(corpus))
        generator = random.Random(SEED)
        generator.shuffle(everything)
        by_source = defaultdict(dict)
        for source, paraphrase, pivot in everything:
            if plain(source) not in taken and plain(paraphrase) not in ("", plain(source)):
                by_source[plain(source)].setdefault(plain(paraphrase), (source, paraphrase, pivot))
        count = 0
        for key in generator.sample(sorted(by_source), len(by_source)):
            if count >= wanted:
                break
            for source, paraphrase, pivot in list(by_source[key].values())[:MOST_PER_SOURCE]:
                count += 1
                split = "test" if int(sha256(key), 16) % 3 == 0 else "fit"
                yield {"corpus": corpus, "source": source, "paraphrase": paraphrase, "pivot": pivot, "split": split}


def digest_of(pair):
    """The labels name their pairs by this, and so hold nobody's text."""
    return sha256(f"{pair['source']}\n{pair['paraphrase']}")[:12]


def labelled_pairs():
    """Returns dictionaries of corpus, source, paraphrase, pivot, split, usable (a boolean) and fault."""
    pairs = {(pair["corpus"], digest_of(pair)): pair for pair in drawn_pairs()}
    rows = []
    for label in read_csv(LABELS / "translators.csv"):
        if (pair := pairs.get((label["corpus"], label["digest"]))) is None:
            raise SystemExit(
                f"The draw lacks {label['corpus']} pair {label['digest']}: a corpus or fitting.csv changed."
            )
        rows.append(pair | {"split": label["split"], "usable": label["usable"] == "1", "fault": label["fault"]})
    return rows


def main():
    rows = labelled_pairs()
    known = set(map(digest_of, rows))
    for pair in drawn_pairs():
        if digest_of(pair) not in known:
            print(digest_of(pair), pair["source"], "→", pair["paraphrase"])
    groups = defaultdict(list)
    for row in rows:
        groups[row["corpus"], row["split"]].append(row)
    for (corpus, split), group in sorted(groups.items()):
        sources, usable = len({plain(row["source"]) for row in group}), sum(row["usable"] for row in group)
        print(
            f"{corpus}, {split}: {len(group)} pairs of {sources} sources, {usable} usable ({usable / len(group):.0%})"
        )


if __name__ == "__main__":
    main()
