"""Coverage and BLEU with and without paraphrases, at several training sizes."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from parapivot.analysis.phrases.mining.parallel_text import ParallelText, read_side_by_side
from parapivot.analysis.smt import findings
from parapivot.analysis.smt.experiment import Experiment, ExperimentPlan, read_held_out
from parapivot.analysis.smt.training import take_pairs
from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.files.formats.decoding import read_lines
from parapivot.text.amounts import plural
from parapivot.workflows.context import Context, log
from parapivot.workflows.options import Names, listed
from parapivot.workflows.phrases.options import Mined
from parapivot.workflows.phrases.tables import log_skipped, open_phrases

# A source text and its translation.
Files = tuple[Path, Path]


def experiment(
    context: Context,
    train: Files,
    tune: Files,
    test: Files,
    out: Path,
    sizes: Names,
    mined: Mined,
    lm: Path | None,
    lm_text: Sequence[Path],
    settings: ExperimentPlan,
) -> tuple[list[Row], dict[str, Any]]:
    """The rows, and facts about them."""
    if lm and lm_text:
        raise InputError("Give a model with --lm, or text to estimate one from with --lm-text, not both.")
    phrases = open_phrases(context, mined)
    codes = phrases.language, settings.target_language
    text = ParallelText(read_side_by_side(*train), *codes)
    pairs = take_pairs(text.sentence_pairs(), settings.longest)
    log_skipped(text)
    held_out = read_held_out(*tune, phrases.language), read_held_out(*test, phrases.language)
    more = [line for path in lm_text for line in read_lines(path)]
    job = Experiment(out, phrases, pairs, *held_out, lm, more, settings, context.progress).without_leaks()
    if left_out := sum(map(len, held_out)) - len(job.tuning) - len(job.test):
        log.info(f"Left out, being also in the mined, training or tuning text: {plural(left_out, 'held-out pair')}.")
    if lm:
        log.info(f"Nothing checks that {lm} was estimated without the held-out text.")
    trials = list(job.run(_sizes(listed(sizes), len(pairs))))
    rows = findings.summarise(trials, job.test, codes[1], settings.seed)
    findings.write_plots(rows, out)
    return rows, {
        "test_sentences": len(job.test),
        "left_out": left_out,
        "corpora": [each.name for each in phrases.corpora],
        "settings": asdict(settings),
        "bleu": findings.BLEU,
        "judged": findings.keep_sheets(trials, job.test, out, settings.seed),
    }


def _sizes(given: list[str], available: int) -> list[int]:
    if not all(each.isdecimal() and 0 < int(each) <= available for each in given):
        raise InputError(f"Each --size is a number from 1 to {available:,}, the pairs that there are.")
    return sorted(set(map(int, given)) or {max(1, available // part) for part in (4, 2, 1)})
