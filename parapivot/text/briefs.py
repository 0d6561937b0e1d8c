"""What a chat model is shown to write new examples of a label.

A brief shows one example. Its texts are stored under that example, so they train only the folds that train on it.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple, Self

from parapivot.text.wording import as_words

# A label gets new examples until it has about this many in all.
FULL_LABEL = 30
FEWEST_PER_BRIEF, MOST_PER_BRIEF = 4, 12
LONGEST_EXAMPLE = 300
_LONGEST_NAME, _LONGEST_DESCRIPTION = 80, 150


class Brief(NamedTuple):
    name: str
    description: str
    example: str
    wanted: int

    @classmethod
    def of(cls, label: str, description: str, example: str, wanted: int) -> Self:
        parts = (as_words(label).lower()[:_LONGEST_NAME], description[:_LONGEST_DESCRIPTION], example)
        name, description, example = (" ".join(part.split()) for part in parts)
        return cls(name, description, example, wanted)

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*json.loads(text))

    def is_for(self, labels: Sequence[str]) -> bool:
        return [self.of(label, "", "", 0).name for label in labels] == [self.name]

    def __str__(self) -> str:
        """This is the text of the brief's hop."""
        return json.dumps(self, ensure_ascii=False)
