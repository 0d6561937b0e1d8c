"""The whole `crawl` command with flan-t5, beside Transformers and plain CTranslate2. All decode greedily."""

import random
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.support import clocked, intents, parapivot, report, write_csv
from parapivot.basics.chunks import chunks
from parapivot.crawler.engines.local.runner import output_cap
from parapivot.models.cache import converted_folder
from parapivot.models.onnx.encoder import ENGLISH, Encoder

MODEL = "google/flan-t5-base"
COUNT, THEIR_COUNT = 3000, 640


def round_trips(translate, tokenizer, texts, batch_size):
    """In batches sorted by length, with our cap on the output."""
    for prompt in ("translate English to German: ", "translate German to English: "):
        lengths, results = [len(tokenizer(text).input_ids) for text in texts], {}
        for batch in chunks(np.argsort(lengths).tolist(), batch_size):
            outputs = translate([prompt + texts[n] for n in batch], output_cap(lengths[batch[-1]]))
            results.update(zip(batch, tokenizer.batch_decode(outputs, skip_special_tokens=True), strict=True))
        texts = [results[n] for n in range(len(texts))]
    return texts


def with_transformers(tokenizer):
    from transformers import AutoModelForSeq2SeqLM

    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    return lambda texts, cap: model.generate(**tokenizer(texts, return_tensors="pt", padding=True), max_new_tokens=cap)


def with_ctranslate2(tokenizer):
    import ctranslate2

    translator = ctranslate2.Translator(str(converted_folder(MODEL, "ctranslate2-int8")))

    def translate(texts, cap):
        tokens = list(map(tokenizer.convert_ids_to_tokens, tokenizer(texts).input_ids))
        results = translator.translate_batch(tokens, beam_size=1, max_decoding_length=cap)
        return [tokenizer.convert_tokens_to_ids(each.hypotheses[0]) for each in results]

    return translate


def meaning(texts, paraphrases):
    """A missing paraphrase scores as an empty one."""
    return np.einsum("ij,ij->i", *map(Encoder(ENGLISH).encode, (texts[: len(paraphrases)], paraphrases))).mean()


def main():
    from transformers import AutoTokenizer

    texts = random.Random(0).sample(sorted({text.strip() for text, _ in intents("banking77", "test")}), COUNT)
    with tempfile.TemporaryDirectory() as folder:
        parapivot("paraphrase", "Fetch the model first.", "--engine", "flan-t5", cwd=folder)
        parapivot("import", write_csv(Path(folder, "texts.csv"), ["text"], zip(texts)), cwd=folder)
        crawl = parapivot("crawl", "--engine", "flan-t5", "--pivot", "de", cwd=folder)
        rows = parapivot("sql", "SELECT utterance, paraphrase FROM paraphrases", "--json", cwd=folder).json["rows"]
    ours = {row["utterance"]: row["paraphrase"] for row in rows}
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    for name, load, count, size in (
        ("CTranslate2", with_ctranslate2, THEIR_COUNT, 32),
        ("Transformers", with_transformers, THEIR_COUNT, 16),
    ):
        theirs, seconds = clocked(partial(round_trips, load(tokenizer), tokenizer, texts[:count], size))
        scores = meaning(texts, theirs), meaning(texts, [ours.get(text, "") for text in texts[:count]])
        beside = f"{name}, from {count:,} (meaning {scores[0]:.3f}, ours {scores[1]:.3f}), loading aside"
        report(f"crawl, {COUNT:,} round trips", crawl, beside, seconds * COUNT / count)
