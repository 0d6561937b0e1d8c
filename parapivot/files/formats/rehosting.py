"""Relabelling where each intent has a file of its own, so that a record cannot simply change its label."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from parapivot.basics.records import Utterance
from parapivot.files.formats.base import Export, ExportRow
from parapivot.files.formats.copying import cannot_relabel

_UNMARKED = "relabelled rows whose entities are no longer marked, since their new intent has no such example"


def rehosted(export: Export) -> Export:
    """A relabelled original leaves its file. With its paraphrases, it follows an example of its new intent."""
    groups, moved = list[list[ExportRow]](), list[list[ExportRow]]()
    hosts = defaultdict[tuple[str, ...], list[list[ExportRow]]](list)
    for _, rows in groupby(export.rows, attrgetter("position")):
        first, *others = rows
        # A new intent would need a file, with parameters and responses that only its owner can give.
        export.left_out.extend(row for row in others if row.is_relabelled)
        group = [first, *(row for row in others if not row.is_relabelled)]
        (moved if first.is_relabelled else groups).append(group)
        if not (first.is_relabelled or first.utterance.is_held) and first.utterance.split == "train":
            hosts[first.utterance.labels].append(group)
    for group in moved:
        original = group[0].utterance
        if not hosts[original.labels]:
            raise cannot_relabel(original)
        host = min(reversed(hosts[original.labels]), key=lambda each: _types(each[0].utterance) != _types(original))
        is_fit = _types(host[0].utterance) == _types(original)
        export.altered[_UNMARKED] += bool(original.entities) and not is_fit
        for row in group:
            example = row.utterance if is_fit else replace(row.utterance, entities=())
            host.append(replace(row, utterance=example, position=host[0].position, is_relabelled=False))
    originals = [group[0].utterance for group in groups]
    return replace(export, rows=[row for group in groups for row in group], originals=originals, relabelled=())


def _types(utterance: Utterance) -> list[str]:
    return sorted(each.entity for each in utterance.entities)
