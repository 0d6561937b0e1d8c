"""Several candidates: flan-t5's six beside its one, and smollm's four beside Transformers on the same model."""

import random
import tempfile
from pathlib import Path

import numpy as np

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


def with_transformers():
    """One batch, with our prompt, each list stopped at its fifth number."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)

    def reword(texts):
        chats = [
            [{"role": "user", "content": f'{request_for_paraphrases("en", USUAL_CANDIDATES)}: "{text}"'}]
            for text in texts
        ]
        prompts = [
            each + '1. "' for each in tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
        ]
        batch = tokenizer(prompts, padding=True, return_tensors="pt")
        outputs = model.generate(**batch, do_sample=False, max_new_tokens=200, stop_strings="\n5", tokenizer=tokenizer)
        answers = tokenizer.batch_decode(outputs[:, batch.input_ids.shape[1] :], skip_special_tokens=True)
        return [
            (text, item)
            for text, answer in zip(texts, answers, strict=True)
            for item in list_items(f'1. "{answer}')[:4]
        ]

    return reword


def mean_meaning(pairs):
    return np.round(meaning(*map(list, zip(*pairs, strict=True))), 3)


def main():
    texts = random.Random(2).sample(sorted({text.strip() for text, _ in intents("banking77", "test")}), TRANSLATED)
    one, six = (crawled(texts, "--engine", "flan-t5", "--pivot", "de", "--candidates", count)[0] for count in (1, 6))
    report(f"crawl, {TRANSLATED} round trips, six candidates", six, "one candidate", one.seconds)
    crawl, ours = crawled(texts[:REWORDED], "--engine", "smollm", "--candidates", 4)
    reword, some = with_transformers(), texts[:BY_TRANSFORMERS]
    theirs, seconds = clocked(lambda: reword(some))
    quality = f"meaning {mean_meaning(theirs):.3f}, ours {mean_meaning([each for each in ours if each[0] in some]):.3f}"
    beside = f"Transformers, from {BY_TRANSFORMERS} ({quality}), loading aside"
    report(f"crawl with smollm, {REWORDED} texts, four candidates", crawl, beside, seconds * REWORDED / BY_TRANSFORMERS)
