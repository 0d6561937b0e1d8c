"""Labelled texts and paraphrases that many tests use. They are model-written."""

import csv

from tests.project import EXAMPLE

with EXAMPLE.open(encoding="utf-8") as file:
    ROWS = list(map(tuple, csv.reader(file)))[1:]


# Three of its eight labels, which is enough for an experiment and several times as quick.
FEW_ROWS = [row for row in ROWS if row[1] in ("track_order", "cancel_order", "reset_password")]
STRAY = "I forgot my password and need to set a new one"


LOST, HUMAN = "I have lost my card", "I want to talk to a human"
TRIPS = [
    (LOST, "lost", "de", "I lost my card"),
    (LOST, "lost", "fr", "I lost my card!"),
    (LOST, "lost", "es", "My card has been lost"),
    (LOST, "lost", "it", "I have misplaced my card"),
    (LOST, "lost", "fi", "The weather is lovely"),
    (LOST, "lost", "ro", "i have lost my card."),
    (HUMAN, "agent", "de", "I would like to talk to a human"),
]


def example_texts():
    return [text for text, _ in ROWS]
