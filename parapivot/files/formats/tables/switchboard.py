"""The Switchboard Dialog Act corpus (SwDA), as CSV."""

import re
from dataclasses import dataclass

from parapivot.basics.records import Utterance
from parapivot.files.formats.base import Reading
from parapivot.files.formats.tables.table import Table

# The clusters of the SWBD-DAMSL coders' manual.
_KEPT_WHOLE = {"qy^d": "qy^d", "qw^d": "qw^d", "b^m": "b^m", "nn^e": "ng", "ny^e": "na"}
_MERGED = {"qr": "qy", "fe": "ba", "fx": "sv"} | {
    tag: cluster for cluster in ("oo_co_cc", "aap_am", "arp_nd", 'fo_o_fw_"_by_bc') for tag in cluster.split("_")
}
# Comments and noises, the braces around fillers, the brackets of repairs, doubt, overlap, and unit ends.
_MARKUP = re.compile(r"\*\[\[.*?(?:\]\]|$)|\*.*$|<+[^<>]*>+|\{\w(?=\s)|[{}\[\]+#()]|-?/|(?<!\S)-+(?!\S)")


@dataclass
class _Unit:
    place: str
    conversation: str
    act: str
    text: str


def recognises(table: Table) -> bool:
    return {"act_tag", "caller", "conversation_no", "text"} <= set(table.columns)


def standard_act(tag: str) -> str:
    first = re.split("[,;]", tag)[0].strip()
    if first in _KEPT_WHOLE:
        return _KEPT_WHOLE[first]
    bare = re.sub(r"[()@*]", "", re.sub(r"(?<=.)\^.*", "", first))
    return _MERGED.get(bare, bare)


def remove_markup(marked: str) -> str:
    text = " ".join(_MARKUP.sub(" ", marked).split())
    return re.sub(r"\s+(?=[,.?!])", "", text).lstrip(",.?! ")


def read(reading: Reading, table: Table) -> None:
    reading.layout["comes_back"] = False
    units: list[_Unit] = []
    latest: dict[tuple[str, str], _Unit] = {}
    for place, record in table.records():
        conversation, text = record.get("conversation_no", ""), remove_markup(record.get("text", ""))
        act, speaker = standard_act(record.get("act_tag", "")), (conversation, record.get("caller", ""))
        if act == "+" and speaker in latest:
            latest[speaker].text += f" {text}"
            reading.skipped["continuations, joined to the utterance that they continue"] += 1
        else:
            latest[speaker] = _Unit(place, conversation, act, text)
            units.append(latest[speaker])
    for unit in units:
        labels = () if unit.act in ("", "+") else (unit.act,)
        reading.add(unit.place, Utterance(unit.text.strip(), labels, group=unit.conversation))
