"""Bringing people's decisions to bear on a dataset's rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.inherited import with_inherited
from parapivot.analysis.choosing.labelled import labelling_of, with_labels
from parapivot.analysis.choosing.rejections import Rejections
from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.basics.arrays import in_parts
from parapivot.basics.records import FOUND_ROUTE, OWN_ROUTE, Entity, Route
from parapivot.store.analysis.dataset import AddedRow, Dataset
from parapivot.store.analysis.decisions import Decision, routes_of_kept


def with_rejections(checked: Checked, rejections: Rejections, first_row: int = 0) -> Checked:
    if not rejections:
        return checked
    data, refused = checked.data, dict(checked.refused)
    is_concerned = (
        np.array(list(map(rejections.concern, data.utterances)), bool)[data.utterance] | ~checked.keeps_meaning
    )
    for rows in in_parts(first_row + np.flatnonzero(is_concerned[first_row:])):
        for row, text in zip(rows.tolist(), data.read(rows), strict=True):
            if verdict := verdict_of_people(checked, rejections, row, text):
                refused[row] = verdict
    return checked.with_refused(refused)


def verdict_of_people(checked: Checked, rejections: Rejections, row: int, text: str) -> str | None:
    """A text that is no paraphrase could turn up under any label, so a rejection keeps it out of them all."""
    utterance = checked.data.utterances[checked.data.utterance[row]]
    if verdict := rejections.verdict(utterance, text, under_any_label=not checked.keeps_meaning[row]):
        return verdict
    return rejections.verdict_on_personal(text) if checked.is_personal(row) else None


def with_decisions(checked: Checked, decisions: Sequence[Decision]) -> Checked:
    """An accepted text that the dataset lacks is added: on the route that gave it, or else as the person's own."""
    if (data := with_labels(checked.data)) is not checked.data:
        checked = replace(checked, data=data)
    checked, accepted_elsewhere = with_inherited(checked, decisions)
    if not (decisions := [*decisions, *accepted_elsewhere]):
        return checked
    routes = routes_of_kept(data.store, data.corpus)
    refused = dict(with_rejections(checked, Rejections(data, decisions)).refused)
    accepted: dict[int, tuple[Entity, ...]] = {}
    added: list[AddedRow] = []
    for position, own in accepted_under(data, decisions).items():
        source, rows = data.utterances[position], range(*data.utterance.searchsorted([position, position + 1]))
        for each in own:
            text, text_id = each.wording, each.ids[2] or each.ids[1]
            row = next((row for row in rows if data.paraphrase_id[row] == text_id), len(data) + len(added))
            if row >= len(data):
                added.append(AddedRow(position, route_of(each, routes), text_id, text, each.ids[0]))
            entities = each.entities
            if entities is None:
                entities = () if each.moved else find_entities(source, text.strip(), trusted=True)
            # The utterance may have been annotated since.
            if entities is None or source.is_held:
                refused[row] = "unsound_source" if source.is_held else "changed_entity"
            else:
                accepted[row] = entities
    if added:
        checked = checked.with_rows(added, ["unreviewed"] * len(added), [float("nan")] * len(added))
    return replace(
        checked, accepted=accepted, refused={row: why for row, why in refused.items() if row not in accepted}
    )


def accepted_under(data: Dataset, decisions: Sequence[Decision]) -> dict[int, list[Decision]]:
    """By position, the decisions whose texts are exported under each utterance: its own, and those moved to it."""
    labelling, by_text, by_host = labelling_of(data), defaultdict(list), defaultdict(list)
    for each in decisions:
        if each.accepted is not None:
            by_text[each.utterance].append(each)
        elif each.key in labelling.hosts:
            by_host[labelling.hosts[each.key]].append(each)
    return {
        position: own
        for position, source in enumerate(data.utterances)
        if position not in labelling.founders and (own := [*by_text.get(source.text, ()), *by_host.get(position, ())])
    }


def route_of(decision: Decision, routes: Mapping[tuple[int, int], Route]) -> Route:
    """`routes` is what `routes_of_kept` gives."""
    if decision.edited:
        return OWN_ROUTE
    return routes.get(decision.ids[:2], OWN_ROUTE) if decision.utterance else FOUND_ROUTE
