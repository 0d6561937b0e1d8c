"""An experiment's figures, plots and sheet."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from parapivot.analysis.judging.bleu import corpus_bleu
from parapivot.analysis.phrases.evaluation.sheets import Item, key_path, score_sheets, write_sheet
from parapivot.analysis.phrases.tokens import Tokeniser, join_tokens
from parapivot.analysis.report.plots import Plot, render
from parapivot.analysis.smt.experiment import BASELINE, Bitext, ConditionResult
from parapivot.analysis.smt.tuning import statistics
from parapivot.analysis.statistics.bootstrap import margins, resample
from parapivot.basics.arrays import Scores
from parapivot.basics.records import Row
from parapivot.files.formats.replacing import replacing
from parapivot.text.frequencies import FUNCTION_WORD, word_list
from parapivot.text.sentences import has_letters

# Fewer say too little about how BLEU varies.
_FEWEST_SENTENCES = 20
BLEU = "corpus BLEU, tokeniser 13a, lower case, order 4, exponential smoothing"
_QUESTIONS = ("correct",)
_ITEMS_PER_CONDITION = 50


def summarise(outcomes: Sequence[ConditionResult], test: Bitext, language: str, seed: int) -> list[Row]:
    """Each gain is over the baseline of its size, on the same resamples of the sentences."""
    references = [reference for _, reference in test]
    rows = []
    for outcome in outcomes:
        counts, words = statistics(outcome.translations, references), outcome.coverage[0]
        if outcome.condition == BASELINE:
            base_counts, base_covered = counts, words["covered"]
        row: Row = {
            "size": outcome.size,
            "condition": outcome.condition,
            "min_probability": outcome.pruning.for_words,
            "min_phrase_probability": outcome.pruning.for_phrases,
        }
        row |= {f"coverage_{each['order']}": each["coverage"] for each in outcome.coverage}
        row["newly_covered"] = (words["covered"] - base_covered) / max(words["distinct"] - base_covered, 1)
        row |= bleu_intervals(counts, base_counts, seed)
        row["significant"] = row["gain_low"] > 0 or row["gain_high"] < 0
        rows.append(row | _in_reference(outcome, references, language))
    return rows


def bleu_intervals(counts: Scores, base_counts: Scores, seed: int) -> Row:
    """Corpus BLEU and its gain over the baseline's, from each sentence's statistics."""
    block_of, draws = resample(len(counts), seed)
    blocks = np.zeros((2, draws.shape[1], counts.shape[1]))
    for own, its_counts in zip(blocks, (counts, base_counts), strict=True):
        np.add.at(own, block_of, its_counts)
    (bleu, base), (resampled, base_resampled) = corpus_bleu(blocks.sum(axis=1)).tolist(), corpus_bleu(draws @ blocks)
    row: Row = {}
    for name, value, values in (("bleu", bleu, resampled), ("gain", bleu - base, resampled - base_resampled)):
        below, above = margins(value, values, len(counts)) if len(counts) >= _FEWEST_SENTENCES else (1, 1)
        row |= {name: value, f"{name}_low": value - below, f"{name}_high": value + above}
    return row


def _newly_translated(outcome: ConditionResult) -> Iterator[tuple[int, str, str]]:
    """Each use of a new entry: its sentence's position, its source and its translation."""
    for position, (sentence, derivation) in enumerate(zip(outcome.sentences, outcome.translations, strict=True)):
        for start, end, target in derivation.steps:
            if (source := " ".join(sentence[start:end])) in outcome.new_phrases:
                yield position, source, target


def _in_reference(outcome: ConditionResult, references: Sequence[str], language: str) -> Row:
    """A translation counts if it has a content word, and the reference has each of those. "the" is in any."""
    tokenise, zipf, hits = Tokeniser(language), word_list(language, "small").zipf, []
    for position, source, target in _newly_translated(outcome):
        if " " not in source:
            content = {word for word in target.split() if has_letters(word) and zipf(word) < FUNCTION_WORD}
            hits.append(bool(content) and content.issubset(tokenise(references[position]).lower().split()))
    return {"new_words": len(hits), "in_reference": sum(hits) / len(hits) if hits else None}


def keep_sheets(outcomes: Sequence[ConditionResult], test: Bitext, folder: Path, seed: int) -> list[Row]:
    """Writes each size's sheet if it has none, and scores whatever has been judged."""
    judged = []
    for size in sorted({each.size for each in outcomes}):
        sheet, items = folder / str(size) / "sheet.csv", _items([o for o in outcomes if o.size == size], test, seed)
        if items and not key_path(sheet).exists():
            write_sheet(sheet, items, _QUESTIONS, seed)
        judged += [{"size": size} | row for row in score_sheets([sheet])[0]] if sheet.exists() else []
    return judged


def _items(outcomes: Sequence[ConditionResult], test: Bitext, seed: int) -> list[Item]:
    generator, items = random.Random(seed), []
    for outcome in outcomes:
        uses = list(_newly_translated(outcome))
        for position, source, target in generator.sample(uses, min(len(uses), _ITEMS_PER_CONDITION)):
            shown = {"phrase": join_tokens([source]), "translation": join_tokens([target])}
            context = {"sentence": test[position][0], "reference": test[position][1]}
            items.append(Item(outcome.condition, shown | context))
    return items


def write_plots(rows: Sequence[Row], folder: Path) -> None:
    for name, key, label in (
        ("coverage", "coverage_1", "Distinct words covered"),
        ("bleu", "bleu", "BLEU, with 95% interval"),
    ):
        with replacing(folder / f"{name}.png") as file:
            file.write(render(_against_size(rows, key, label), "png"))


def _against_size(rows: Sequence[Row], key: str, label: str) -> Plot:
    def draw(axes: Axes) -> None:
        for condition, marker in zip(dict.fromkeys(row["condition"] for row in rows), "os^x", strict=False):
            own = [row for row in rows if row["condition"] == condition]
            sizes = [row["size"] for row in own]
            [line] = axes.plot(sizes, [row[key] for row in own], marker=marker, markersize=4, label=condition)
            if f"{key}_low" in own[0]:
                low, high = ([row[f"{key}_{end}"] for row in own] for end in ("low", "high"))
                axes.vlines(sizes, low, high, color=line.get_color(), alpha=0.4)
        axes.set(xlabel="Training sentence pairs", ylabel=label)
        axes.legend(frameon=False, fontsize=8)
        axes.grid(alpha=0.25)

    return Plot(draw)
