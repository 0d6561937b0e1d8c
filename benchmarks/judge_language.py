"""Fits the check of fluency outside English, or measures the whole check of language on German.

python -m benchmarks.judge_language fit|test
"""

import re
import sys

import numpy as np
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression

from benchmarks.spoilt_sentences import Spoiler
from benchmarks.support import LABELS, data_folder, read_csv
from parapivot.analysis.judging import fluency
from parapivot.analysis.judging.language import faults_of_language, faults_of_paraphrases
from parapivot.models.onnx.word_reader import WORD

SPOILT, SOUND, HELD_OUT = 300, 80, 100
STRENGTH, FALSE_ALARMS = 0.003, 0.1
# A fault may show in the words beside it too, so those are left out of the fit.
NEIGHBOURS = 2


def german_commands(split):
    return sorted(
        set(re.findall(r"^# text = (.*)", (data_folder() / f"xsid/de.{split}.conll").read_text("utf-8"), re.M))
    )


def fit():
    examples, states, labels = [], [], []
    for spoiler in map(Spoiler, sorted(fluency.FITTED_LANGUAGES)):
        examples += map(spoiler.spoil, spoiler.sentences[:SPOILT])
        # Orders are rare in Tatoeba and common in chats, and a missing subject must not count against them.
        orders = [sentence for sentence in spoiler.sentences[SPOILT:-HELD_OUT] if sentence.endswith("!")]
        examples += [(sentence, None) for sentence in orders[:SOUND]]
    commands, spoiler = german_commands("valid"), Spoiler("de")
    examples += [(text, None) for text in commands[::2]]
    examples += [spoiler.spoil(text) for text in commands[::2] * 2 if len(WORD.findall(text)) > 3]
    for (text, offset), words in zip(examples, fluency.word_reader().read([text for text, _ in examples]), strict=True):
        spoilt = next((at for at, word in enumerate(WORD.finditer(text)) if word.start() == offset), -np.inf)
        used = [at for at in range(len(words)) if not 0 < abs(at - spoilt) <= NEIGHBOURS]
        states.append(words[used])
        labels += [at == spoilt for at in used]
    raw = np.vstack(states)
    slopes = LogisticRegression(C=STRENGTH, max_iter=1000).fit((raw - raw.mean(0)) / raw.std(0), labels).coef_[0]
    slopes /= raw.std(0)
    # The intercept is set on other commands, which are what users have, and which are rougher than Tatoeba's sentences.
    worst = [(words @ slopes).max() for words in fluency.word_reader().read(commands[1::2])]
    np.save(fluency.COEFFICIENTS, np.array([-np.quantile(worst, 1 - FALSE_ALARMS), *slopes], np.float32))


def rejected(name, faults):
    count = sum(map(bool, faults))
    low, high = binomtest(count, len(faults)).proportion_ci(method="wilson")
    print(f"{name}: {count} of {len(faults)} rejected, {count / len(faults):.0%} ({low:.0%} to {high:.0%})", flush=True)


def test():
    rows = read_csv(LABELS / "german.csv")
    faults = faults_of_paraphrases([(row["utterance"], row["paraphrase"]) for row in rows], "de")
    for wording in ("foreign", "broken", "sound"):
        own = [fault for row, fault in zip(rows, faults, strict=True) if row["wording"] == wording]
        rejected(f"flan-t5's round trips whose wording is {wording}", own)
    commands = german_commands("test")
    rejected("People's commands, with their words known", faults_of_language(commands, "de", commands))
    rejected("People's commands, as new texts", faults_of_language(commands, "de", german_commands("valid")))
    for language in ("de", "es", "fr"):
        spoiler = Spoiler(language)
        sound = spoiler.sentences[-HELD_OUT:]
        rejected(f"Tatoeba, {language}", faults_of_language(sound, language))
        rejected("  With one fault", faults_of_language([spoiler.spoil(each)[0] for each in sound], language))


if __name__ == "__main__":
    {"fit": fit, "test": test}[sys.argv[1]]()
