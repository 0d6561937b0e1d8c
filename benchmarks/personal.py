"""How much personal data is caught, and how many clean messages wait: python -m benchmarks.personal [validate]

`validate` uses the tuning set and training texts, lists the mistakes, and is the one to choose settings with.
"""

import csv
import random
import re
import sys
from collections import defaultdict

from benchmarks.support import LABELS, clocked, data_folder, intents, read_csv
from parapivot.analysis.finding.personal import personal_spans


def planted(name):
    """Each message's language, kind and text, and the span that its braces mark."""
    with (LABELS / f"personal-{name}.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            span = row["text"].index("{"), row["text"].index("}") - 1
            yield row["language"], row["kind"], re.sub("[{}]", "", row["text"]), span


def is_masked(text, span, found):
    return all(any(start <= at < end for start, end in found) for at in range(*span) if text[at].isalnum())


def clean_messages(validating):
    split = "train" if validating else "test"
    for name in ("banking77", "clinc150"):
        yield name, "en", [text for text, _ in intents(name, split)]
    shops = (read_csv(data_folder() / f"hint3/{name}_{split}.csv") for name in ("sofmattress", "powerplay11"))
    yield "hint3", "en", [row["sentence"] for rows in shops for row in rows]
    german = (data_folder() / f"xsid/de.{'valid' if validating else 'test'}.conll").read_text(encoding="utf-8")
    yield "xsid, German", "de", re.findall(r"^# text ?[:=] ?(.*)", german, re.MULTILINE)


def main(*arguments):
    validating, results = "validate" in arguments, defaultdict(list)
    for language, kind, text, span in planted("tuning" if validating else "held-out"):
        [found] = personal_spans([text], language)
        for group in (f"English, {kind}", "English") if language == "en" else ("other languages",):
            results[group].append((bool(found), is_masked(text, span, found)))
        if validating and not is_masked(text, span, found):
            print("  missed:", text, [text[start:end] for start, end in found])
    for group, own in sorted(results.items()):
        caught, masked = map(sum, zip(*own, strict=True))
        print(f"{group}: {caught} of {len(own)} caught, {masked} wholly masked")
    for name, language, texts in clean_messages(validating):
        texts = random.Random(0).sample(texts, min(len(texts), 700 if validating else 1500))
        spans, seconds = clocked(lambda texts=texts, language=language: personal_spans(texts, language))
        held = [(text, found) for text, found in zip(texts, spans, strict=True) if found]
        print(f"{name}: {len(held)} of {len(texts)} held back ({len(held) / len(texts):.1%}), in {seconds:.0f} s")
        for text, found in held if validating else []:
            print("  held:", text[:90], [text[start:end] for start, end in found])


if __name__ == "__main__":
    main(*sys.argv[1:])
