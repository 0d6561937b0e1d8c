"""Looking at single utterances and their candidates."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.policy import ask_judge
from parapivot.analysis.choosing.selection import KEPT, Selection
from parapivot.analysis.judging.rules.reasons import explain
from parapivot.analysis.reviewing.captions import route_name
from parapivot.basics.errors import InputError
from parapivot.store.analysis.dataset import Dataset
from parapivot.text.differences import mark_changes


def find_utterances(data: Dataset, query: str) -> list[int]:
    """Returns the positions of the utterances with that text, else with that id, else that contain it."""
    texts = [each.text for each in data.utterances]
    found = (
        [position for position, text in enumerate(texts) if text == query]
        or [position for position, utterance_id in enumerate(data.utterance_ids) if str(utterance_id) == query]
        or [position for position, text in enumerate(texts) if query.casefold() in text.casefold()]
    )
    if not found:
        raise InputError(f'No utterance of {data.corpus.name} has "{query}" as its id or in its text.')
    return found


def describe_paraphrases(checked: Checked, selection: Selection, positions: Sequence[int]) -> list[dict[str, Any]]:
    data = checked.data
    rows = np.flatnonzero(np.isin(data.utterance, positions))
    # Their utterances had enough before the judge came to them.
    unjudged = rows[selection.verdicts[rows] == "not_needed"]
    selection.verdicts[unjudged] = [reason or "not_needed" for reason in ask_judge(checked, unjudged, selection.how)]
    usable, names = checked.usable, list(map(route_name, data.routes))
    pivot_texts = data.fetch(data.pivot_text_id[rows])
    described = []
    for row in sorted(rows.tolist(), key=lambda row: (data.utterance[row], selection.verdicts[row] != KEPT)):
        source, route = data.utterances[data.utterance[row]].text, data.routes[data.route[row]]
        described.append(
            {
                "utterance_id": data.utterance_ids[data.utterance[row]],
                "utterance": source,
                "route": str(route),
                "made_by": names[data.route[row]],
                "keeps_meaning": bool(checked.keeps_meaning[row]),
                "pivot": route.pivot,
                "pivot_text": pivot_texts.get(data.pivot_text_id[row]),
                "paraphrase": data.paraphrases[row],
                "changed": [words for words, changed in mark_changes(source, data.paraphrases[row]) if changed],
                "meaning": None if math.isnan(checked.meaning[row]) else float(checked.meaning[row]),
                "usable": None if math.isnan(usable[row]) else float(usable[row]),
                "verdict": selection.verdicts[row],
                "reason": explain(selection.verdicts[row], checked.is_for_judge[row]),
            }
        )
    return described
