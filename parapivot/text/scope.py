"""The labels that bots give to messages which belong to none of their intents."""

import re

_USUAL = frozenset({"outofscope", "oos", "nlufallback", "none", "nonodesdetected"})


def is_out_of_scope(label: str, named: str | None = None) -> bool:
    """`named` is the user's own label for such messages, which then is the only one."""
    return label == named if named else re.sub(r"[\W_]", "", label.lower()) in _USUAL
