"""How well our links, or another aligner's, agree with gold links."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from parapivot.analysis.phrases.mining.alignment import align_both_ways, grow_diag_final_and
from parapivot.analysis.phrases.mining.links import read_gold, score_links, split_links
from parapivot.analysis.phrases.mining.parallel_text import ParallelText
from parapivot.store.analysis.mined import SentencePair


def measure_alignment(
    text: ParallelText, gold_file: Path, more: Sequence[SentencePair] = (), swapped: bool = False
) -> list[dict[str, Any]]:
    """eflomal learns from the text and from `more`. It never sees the gold links."""
    pairs = list(text.sentence_pairs(keep_all=True))
    gold = read_gold(gold_file, [(len(pair.source.split()), len(pair.pivot.split())) for pair in pairs], swapped)
    if text.links:
        found = {text.links.path.name: [split_links(pair.links) for pair in pairs]}
    else:
        both = list(islice(align_both_ways([*pairs, *more]), len(pairs)))
        found = {
            "intersection": [sorted(set(forward) & set(backward)) for forward, backward in both],
            "grow-diag-final-and": [grow_diag_final_and(*directions) for directions in both],
        }
    return [{"links": name, **score_links(links, gold), "sentences": len(pairs)} for name, links in found.items()]
