"""Bringing people's decisions to bear on a dataset's rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from parapivot.analysis.checks.entities import find_entities
from parapivot.analysis.judging import Judged
from parapivot.analysis.store.dataset import form_key
from parapivot.analysis.store.decisions import Decision
from parapivot.crawler.records import OWN_ROUTE, Entity

_VERDICTS = {"reject": "rejected", "edit": "edited"}


def _turned_down(judged: Judged, decisions: Sequence[Decision]) -> dict[int, str]:
    """The same words must not come back in another case or punctuation, or under another utterance of the label.
    A found text has no utterance of its own, so it stays out under any."""
    data, labels_of, against = judged.data, defaultdict(set), defaultdict(list)
    for source in data.utterances:
        labels_of[source.text].add(source.labels or source.text)
    for each in decisions:
        if each.decision in _VERDICTS:
            against[form_key(each.paraphrase)].append(each)
    refused = {}
    for row in np.flatnonzero(np.isin(data.forms, list(against))).tolist():
        source = data.utterances[data.utterance[row]]
        for each in against[data.forms[row]]:
            if judged.is_found_at(row) or (source.labels or source.text) in labels_of[each.utterance]:
                refused[row] = _VERDICTS[each.decision]
    return refused


def with_decisions(judged: Judged, decisions: Sequence[Decision]) -> Judged:
    """An accepted text that no route gives is added, on a route of its own."""
    data, by_text = judged.data, defaultdict(list)
    for each in decisions:
        by_text[each.utterance].append(each)
    accepted: dict[int, tuple[Entity, ...]] = {}
    refused = _turned_down(judged, decisions) if decisions else {}
    added: list[tuple[int, int, int, str]] = []
    for position, source in enumerate(data.utterances) if by_text else ():
        if source.text not in by_text:
            continue
        rows = range(*data.utterance.searchsorted([position, position + 1]))
        for each in by_text[source.text]:
            if each.accepted is None:
                continue
            text_id = each.ids[2] or each.ids[1]
            row = next((row for row in rows if data.paraphrase_id[row] == text_id), len(data) + len(added))
            if row >= len(data):
                added.append((position, each.ids[0], text_id, each.accepted))
            entities = (
                find_entities(source, each.accepted.strip(), trusted=True) if each.entities is None else each.entities
            )
            # The utterance may have been annotated since.
            if entities is None or source.is_held:
                refused[row] = "unsound_source" if source.is_held else "changed_entity"
            else:
                accepted[row] = entities
    if added:
        judged = judged.with_rows(OWN_ROUTE, added, ["unreviewed"] * len(added), [float("nan")] * len(added))
    return replace(judged, accepted=accepted, refused={row: why for row, why in refused.items() if row not in accepted})
