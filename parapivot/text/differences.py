"""Which words of a paraphrase are new."""

import re
from difflib import SequenceMatcher

from parapivot.text.wording import letters_of


def mark_changes(source: str, paraphrase: str) -> list[tuple[str, bool]]:
    """The paraphrase in stretches, each with whether it differs from the source, case and punctuation aside."""
    words = list(re.finditer(r"\S+", paraphrase))
    before, after = list(map(letters_of, source.split())), [letters_of(word[0]) for word in words]
    stretches, position = [], 0
    for operation, _, _, first, last in SequenceMatcher(None, before, after).get_opcodes():
        if operation in ("replace", "insert"):
            start, end = words[first].start(), words[last - 1].end()
            stretches += [(paraphrase[position:start], False), (paraphrase[start:end], True)]
            position = end
    return [stretch for stretch in (*stretches, (paraphrase[position:], False)) if stretch[0]]
