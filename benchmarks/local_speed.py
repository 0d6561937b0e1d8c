"""The whole `crawl` command with flan-t5, beside Transformers in length-sorted batches of 16. Both decode greedily."""

import random
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.support import intents, parapivot, write_csv
from crawler.engines.local.runner import output_cap

MODEL = "google/flan-t5-base"


def transformers_rate(texts):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    started = time.perf_counter()
    for prompt in ("translate English to German: ", "translate German to English: "):
        waiting, texts = sorted(texts, key=lambda text: len(tokenizer(text).input_ids)), []
        for start in range(0, len(waiting), 16):
            batch = waiting[start : start + 16]
            inputs = tokenizer([prompt + text for text in batch], return_tensors="pt", padding=True)
            cap = output_cap(len(tokenizer(batch[-1]).input_ids))
            texts += tokenizer.batch_decode(model.generate(**inputs, max_new_tokens=cap), skip_special_tokens=True)
    return len(texts) / (time.perf_counter() - started)


def main(peer_count=2000):
    texts = random.Random(0).sample(sorted({text for text, _ in intents("banking77", "test")}), 2000)
    with tempfile.TemporaryDirectory() as folder:
        parapivot("paraphrase", "Fetch the model first.", "--engine", "flan-t5", cwd=folder)
        parapivot("import", write_csv(Path(folder, "texts.csv"), ["text"], zip(texts)), cwd=folder)
        crawl = parapivot("crawl", "--engine", "flan-t5", "--pivot", "de", "--json", cwd=folder)
    ours = crawl.json["rows"][0]["done"] / crawl.seconds
    print(f"crawl: {ours:.1f} round trips/s, start-up included, in {crawl.peak_megabytes:.0f} MB", flush=True)
    theirs = transformers_rate(texts[:peer_count])
    print(f"Transformers, on {peer_count} of the texts: {theirs:.2f} round trips/s, loading aside")
    print(f"ratio: {ours / theirs:.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
