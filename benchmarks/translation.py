"""Part 2 of the talk, Spanish to English: python -m benchmarks.translation.

The news sets of 2009's system combination and of 2013 are for tuning and testing, and are never mined.
"""

import gzip
from collections import defaultdict

from benchmarks.support import data_folder, parapivot, work_folder
from parapivot.text.languages import parse_language

MINED_YEARS = range(2008, 2013)


def joined(name, paths):
    path = work_folder() / name
    path.write_bytes(b"".join(gzip.decompress(each.read_bytes()).rstrip(b"\n") + b"\n" for each in paths))
    return path


def mine_spanish():
    """One corpus for each pivot other than English."""
    parallel, by_pivot = data_folder() / "parallel", defaultdict(list)
    pairs = [(each, "spa") for each in sorted(parallel.glob("tatoeba/*.spa.gz"))]
    pairs += [(parallel / f"wmt-news/newstest{year}.es.gz", "es") for year in MINED_YEARS]
    for spanish, code in pairs:
        for other in sorted(spanish.parent.glob(spanish.name.replace(f".{code}.", ".*."))):
            by_pivot[parse_language(other.suffixes[-2][1:])].append((spanish, other))
    store = work_folder() / "spanish.db"
    for pivot in sorted(by_pivot.keys() - {"en", "es"}):
        files = [joined(f"side{side}.txt", [pair[side] for pair in by_pivot[pivot]]) for side in (0, 1)]
        parapivot("phrases", "mine", *files, "--language", "es", "--pivot", pivot, "--name", pivot, "--db", store)
    return store


def main():
    news, europarl = data_folder() / "parallel/wmt-news", data_folder() / "alignment/europarl-es-en"
    store, out = mine_spanish(), work_folder() / "translation"
    english = joined("english.txt", [news / f"newstest{year}.en.gz" for year in MINED_YEARS])
    tune, test = ([news / f"{name}.{code}.gz" for code in ("es", "en")] for name in ("newssyscomb2009", "newstest2013"))
    result = parapivot(
        *("smt", "experiment", europarl / "corpus.es", europarl / "corpus.en", "--tune", *tune, "--test", *test),
        *("--language", "es", "--lm-text", english, "--db", store, "--out", out),
    )
    print(f"{result.output}The experiment: {result.seconds / 60:.1f} minutes")
    table = max(out.glob("*/table.gz"), key=lambda path: int(path.parent.name))
    result = parapivot("smt", "translate", table, test[0], "--lm", out / "model.arpa", "--language", "es")
    print(f"`smt translate`: {len(result.output.splitlines()) / result.seconds:.0f} sentences a second")


if __name__ == "__main__":
    main()
