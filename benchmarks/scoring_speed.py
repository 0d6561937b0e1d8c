"""BLEU, `rank` and embeddings, beside sacreBLEU, bleuscore and sentence-transformers."""

import csv
import sqlite3
from contextlib import closing

import numpy as np

from benchmarks import switchboard
from benchmarks.loopback import CRAWL, workplace
from benchmarks.support import clocked, data_folder, intents, report, work_folder
from parapivot.analysis.judging.bleu import pair_bleu
from parapivot.models.onnx.encoder import ENGLISH, Encoder


def sacrebleu_loop(pairs):
    from sacrebleu import BLEU

    bleu = BLEU(lowercase=True, smooth_method="add-k", smooth_value=1, effective_order=True)
    return [bleu.sentence_score(candidate, [reference]).score / 100 for candidate, reference in pairs]


def time_bleu():
    import bleuscore

    with switchboard.convert(data_folder(), work_folder() / "mixed.csv", mixed=True).open(encoding="utf-8") as file:
        pairs = sorted({(row["paraphrase"], row["utterance"]) for row in csv.DictReader(file)})
    (ours, seconds), name = (
        clocked(lambda: pair_bleu(*zip(*pairs, strict=True))),
        f"BLEU, {len(pairs):,} distinct pairs",
    )
    theirs, their_seconds = clocked(lambda: sacrebleu_loop(pairs))
    assert np.allclose(ours, theirs)
    report(name, seconds, "sacreBLEU", their_seconds)
    their_seconds = clocked(lambda: [bleuscore.compute([[b.lower()]], [a.lower()], 4, True) for a, b in pairs])[1]
    report(name, seconds, "bleuscore", their_seconds)


def time_rank():
    with workplace(140_000) as place:
        place("import", "texts.csv")
        place(*CRAWL)
        ours = place("rank", "--no-meaning")
        with closing(sqlite3.connect(place.folder / place.db)) as client:
            pairs = client.execute("SELECT paraphrase, utterance FROM paraphrases").fetchall()
    seconds = clocked(lambda: sacrebleu_loop(pairs))[1]
    report(f"rank --no-meaning, first time, {len(pairs):,} rows", ours, "a sacreBLEU loop, reading aside", seconds)


def time_embedding():
    from sentence_transformers import SentenceTransformer

    texts = [text for text, _ in intents("clinc150", "train")]
    encoder, peer = Encoder(ENGLISH), SentenceTransformer(ENGLISH)
    encoder.encode(texts[:1])
    (ours, seconds), (theirs, their_seconds) = (
        clocked(lambda each=each: each.encode(texts)) for each in (encoder, peer)
    )
    agreement = np.einsum("ij,ij->i", ours, theirs).min()
    report(
        f"Embedding {len(texts):,} queries",
        seconds,
        f"sentence-transformers (cosine >= {agreement:.4f})",
        their_seconds,
    )


def main():
    time_bleu()
    time_rank()
    time_embedding()
