"""Several candidates: flan-t5's six beside its one, and smollm's four beside Transformers and llama.cpp."""

import random
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.llama_server import serving
from benchmarks.local_speed import meaning
from benchmarks.support import clocked, intents, parapivot, report, write_csv
from parapivot.crawler.engines.lists import USUAL_CANDIDATES, list_items, request_for_paraphrases

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
TRANSLATED, REWORDED, BY_TRANSFORMERS = 500, 64, 16


def crawled(texts, *options):
    with tempfile.TemporaryDirectory() as folder:
        parapivot("import", write_csv(Path(folder, "texts.csv"), ["text"], zip(texts)), cwd=folder)
        crawl = parapivot("crawl", *options, cwd=folder)
        rows = parapivot("sql", "SELECT utterance, paraphrase FROM paraphrases", "--json", cwd=folder).json["rows"]
    return crawl, [(row["utterance"], row["paraphrase"]) for row in rows]


def reworded(texts, complete):
    """Pairs of a text and a paraphrase, from our prompt. Each list is stopped at its fifth number."""
    from transformers import AutoTokenizer

    request = request_for_paraphrases("en", USUAL_CANDIDATES)
    chats = [[{"role": "user", "content": f'{request}: "{text}"'}] for text in texts]
    turns = AutoTokenizer.from_pretrained(MODEL).apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
    answers, seconds = clocked(lambda: complete([each + '1. "' for each in turns], "\n5"))
    lists = (list_items(f'1. "{answer}')[:4] for answer in answers)
    return [(text, item) for text, items in zip(texts, lists, strict=True) for item in items], seconds


@contextmanager
def with_transformers(name):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    def complete(prompts, stop):
        batch = tokenizer(prompts, padding=True, return_tensors="pt")
        outputs = model.generate(**batch, do_sample=False, max_new_tokens=200, stop_strings=stop, tokenizer=tokenizer)
        return tokenizer.batch_decode(outputs[:, batch.input_ids.shape[1] :], skip_special_tokens=True)

    yield complete


def mean_meaning(pairs):
    return np.round(meaning(*map(list, zip(*pairs, strict=True))), 3)


def time_smollm(texts, peers):
    crawl, ours = crawled(texts, "--engine", "smollm", "--candidates", 4)
    for name, peer, count in peers:
        with peer(MODEL) as complete:
            theirs, seconds = reworded(texts[:count], complete)
        own = [each for each in ours if each[0] in texts[:count]]
        quality = f"meaning {mean_meaning(theirs):.3f} of {len(theirs)}, ours {mean_meaning(own):.3f} of {len(own)}"
        beside = f"{name}, from {count} ({quality}), loading aside"
        report(f"crawl with smollm, {len(texts)} texts, four candidates", crawl, beside, seconds * len(texts) / count)


def main():
    texts = random.Random(2).sample(sorted({text.strip() for text, _ in intents("banking77", "test")}), TRANSLATED)
    one, six = (crawled(texts, "--engine", "flan-t5", "--pivot", "de", "--candidates", count)[0] for count in (1, 6))
    report(f"crawl, {TRANSLATED} round trips, six candidates", six, "one candidate", one.seconds)
    peers = [("Transformers", with_transformers, BY_TRANSFORMERS)]
    time_smollm(texts[:REWORDED], peers + [("llama.cpp", serving, REWORDED)] * bool(shutil.which("llama-server")))
