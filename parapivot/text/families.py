"""Language families, at the level that the first paper compares: Romance, Semitic, Uralic."""

from parapivot.text.languages import without_variant

_MEMBERS = {
    "Germanic": "af da de en fo fy is lb nb nl nn sv yi",
    "Romance": "an ast ca co es fr gl it la oc pt ro sc",
    "Slavic": "be bg bs cs hr mk pl ru sk sl sr uk",
    "Baltic": "lt lv",
    "Celtic": "br cy ga gd",
    "Hellenic": "el",
    "Albanian": "sq",
    "Armenian": "hy",
    "Indo-Aryan": "as bn gu hi mr ne or pa sd si ur",
    "Iranian": "fa ku ps tg",
    "Semitic": "am ar he mt ti",
    "Uralic": "et fi hu se",
    "Turkic": "az ba kk ky tk tr tt ug uz",
    "Sino-Tibetan": "bo my yue zh",
    "Japonic": "ja",
    "Koreanic": "ko",
    "Mongolic": "mn",
    "Dravidian": "kn ml ta te",
    "Austronesian": "ceb fil haw id jv mg mi ms sm su",
    "Austroasiatic": "km vi",
    "Kra-Dai": "lo th",
    "Kartvelian": "ka",
    "Niger-Congo": "ig ln ny rw sn st sw xh yo zu",
    "Basque": "eu",
    "Constructed": "eo",
}
_FAMILIES = {code: family for family, codes in _MEMBERS.items() for code in codes.split()}


def family_of(pivot: str) -> str:
    """A language that is not listed stands alone, under its code."""
    return _FAMILIES.get(without_variant(pivot), pivot)
