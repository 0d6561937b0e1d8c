"""Small parallel corpora, model-written."""

import random

WORKED = [
    *[("car", "voiture")] * 3,
    *[("auto", "voiture")] * 2,
    *[("carriage", "wagon")] * 2,
    ("vehicle", "voiture"),
    ("vehicle", "wagon"),
    ("car", "wagon"),
]


def mine_linked(project, pairs, pivot="fr", *options):
    """Word by word, in order."""
    text = project.write(f"{pivot}.txt", "".join(f"{source} ||| {other}\n" for source, other in pairs))
    lines = (" ".join(f"{n}-{n}" for n in range(len(source.split()))) + "\n" for source, _ in pairs)
    links = project.write(f"{pivot}.links", "".join(lines))
    return project.json("phrases", "mine", text, "--pivot", pivot, "--alignments", links, "--name", pivot, *options)


def toy_corpus(count=400):
    slots = [
        {"we see": "nous voyons", "they want": "ils veulent", "you sell": "vous vendez"},
        {"one": "une", "this": "cette"},
        {"big": "grande", "large": "grande", "small": "petite", "nice": "belle"},
        {"house.": "maison.", "school.": "école.", "town.": "ville."},
    ]
    generator = random.Random(0)
    rows = ([generator.choice(list(slot.items())) for slot in slots] for _ in range(count))
    return [tuple(" ".join(side) for side in zip(*row, strict=True)) for row in rows]


def write_arpa(path, unigrams, bigrams):
    """From log10 probabilities. Every back-off weight is -0.3."""
    unigrams = {"<unk>": -5, "<s>": -99, "</s>": -1} | unigrams
    lines = ["\\data\\", f"ngram 1={len(unigrams)}", f"ngram 2={len(bigrams)}", "", "\\1-grams:"]
    lines += [f"{value}\t{word}\t-0.3" for word, value in unigrams.items()]
    lines += ["", "\\2-grams:", *(f"{value}\t{words}" for words, value in bigrams.items()), "", "\\end\\", ""]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path
