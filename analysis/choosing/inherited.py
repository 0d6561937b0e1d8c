"""What bears on the rows that came in a file which another store exported."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.labelled import labelling_of
from parapivot.analysis.choosing.rejections import Rejections
from parapivot.basics.records import Entity
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.decisions import Decision
from parapivot.store.corpora import list_files
from parapivot.store.inherited import read_inherited


def is_inherited(data: Dataset) -> NDArray[np.bool_]:
    with data.store.reading() as connection:
        return np.isin(data.ids, [row.id for row in read_inherited(connection, data.corpus)])


def with_inherited(checked: Checked, decisions: Sequence[Decision]) -> tuple[Checked, list[Decision]]:
    """Also returns what people accepted elsewhere, as the file's list says. Any decision made here overrules that."""
    data, inherited = checked.data, is_inherited(checked.data)
    if not inherited.any():
        return checked, []
    # A text that was made for one label must not follow its utterance to another.
    is_left_behind = inherited & ~checked.keeps_meaning & np.isin(data.utterance, list(labelling_of(data).filed))
    if is_left_behind.any():
        checked = replace(checked, reasons=np.where(is_left_behind, "doubtful", checked.reasons))
    with data.store.reading() as connection:
        listed = [each for file in list_files(connection, data.corpus) for each in file.layout.get("accepted", ())]
    spans = {(source, text): tuple(map(Entity.from_json, entities)) for source, text, entities in listed}
    rows, accepted = np.flatnonzero(inherited & ~is_left_behind & bool(spans)), []
    rejections, decided = Rejections(data, decisions), {each.key for each in decisions}
    for row, text in zip(rows.tolist(), data.read(rows), strict=True):
        source = data.utterances[data.utterance[row]]
        pair, ids = (source.text, text), (int(data.source_id[row]), int(data.paraphrase_id[row]), None)
        if (
            pair in spans
            and pair not in decided
            and not rejections.verdict(source, text, not checked.keeps_meaning[row])
        ):
            accepted.append(Decision(*pair, "keep", entities=spans[pair], ids=ids))
    return checked, accepted
