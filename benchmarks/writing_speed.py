"""Writing examples with smollm, beside llama.cpp's server with the same model, prompts and sampling."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.candidates_speed import MODEL, mean_meaning
from benchmarks.llama_server import serving
from benchmarks.support import clocked, five_examples, parapivot, report, write_csv
from parapivot.crawler.engines.lists import as_list, intent_of, list_items, request_for_examples
from parapivot.crawler.engines.local.lister import SAMPLING
from parapivot.text.briefs import FULL_LABEL, Brief

LABELS = 3
# With five examples a label, each of them is shown once, and gets this many new ones.
WANTED = (FULL_LABEL - 5) // 5


def by_us(rows):
    with tempfile.TemporaryDirectory() as folder:
        parapivot("import", write_csv(Path(folder, "rows.csv"), ["text", "label"], rows), cwd=folder)
        crawl = parapivot("crawl", "--pivot", "written", cwd=folder)
        made = parapivot("sql", "SELECT utterance, paraphrase FROM paraphrases", "--json", cwd=folder).json["rows"]
    return [(row["utterance"], row["paraphrase"]) for row in made], crawl


def by_llama_cpp(rows):
    briefs = [Brief.of(label, "", text, WANTED) for text, label in rows]
    turn = '<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n{}2. "'
    prompts = [turn.format(request_for_examples("en") + intent_of(each), as_list([each.example])) for each in briefs]
    with serving(MODEL, temperature=SAMPLING["sampling_temperature"], top_k=SAMPLING["sampling_topk"]) as complete:
        answers, seconds = clocked(lambda: complete(prompts, f"\n{WANTED + 2}"))
    lists = (dict.fromkeys(list_items(f'2. "{answer}')[:WANTED]) for answer in answers)
    return [(each.example, item) for each, items in zip(briefs, lists, strict=True) for item in items], seconds


def main():
    if not shutil.which("llama-server"):
        return print("Skipped: llama-server is not on the PATH.")
    rows = five_examples("banking77", 3)[: 5 * LABELS]
    (ours, crawl), (theirs, seconds) = by_us(rows), by_llama_cpp(rows)
    quality = f"likeness to the example {mean_meaning(theirs):.3f} of {len(theirs)}, ours {mean_meaning(ours):.3f}"
    beside = f"llama.cpp ({quality}), for as many, loading aside"
    report(f"crawl with smollm, {len(ours)} written examples", crawl, beside, seconds * len(ours) / len(theirs))
