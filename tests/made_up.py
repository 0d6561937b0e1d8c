"""Made-up corpora, in which it is known what a classifier can learn."""

import random

from tests.examples import ROWS


def made_up_word(generator):
    return "".join(generator.choices("bcdfghklmnprstvaeiou", k=7))


def random_labels(count=300):
    generator, trips = random.Random(0), []
    vocabulary = sorted({word for text, _ in ROWS for word in text.split() if word.isalpha()})
    for index in range(count):
        text, label = " ".join(generator.sample(vocabulary, 7)), "abc"[index % 3]
        trips += [
            (text, label, pivot, f"{text} {ending}")
            for pivot, ending in (("de", "today"), ("fr", "please do"), ("zh", "you see"))
        ]
    return trips


def synonyms(misleading=False):
    """Each label has 40 words, and each utterance one of them. Paraphrases use others of its label, or of the next."""
    generator = random.Random(0)
    words = [[made_up_word(generator) for _ in range(40)] for _ in range(3)]
    return [
        (
            f"item{index} {words[index % 3][index // 3 % 40]}",
            "abc"[index % 3],
            pivot,
            " ".join(generator.sample(words[(index + misleading) % 3], 4)),
        )
        for index in range(150)
        for pivot in ("de", "fr", "zh")
    ]
