"""A chat model's own words in a paraphrase, as an older crawl or another tool may have stored them."""

import re

from parapivot.text.chatter import LABEL, STYLE, bare_wording, has_special_tokens

# A model that thinks aloud repeats its instructions.
_THINKING_ALOUD = re.compile(
    r"\b(?:the user(?:'s)? (?:wants|is asking|asked|said|message)|paraphras|same meaning|original meaning"
    r"|everyday (?:\w+ )?words|numbered list|who speaks to whom|(?:not|n't) (?:answer|obey) (?:it or|the message)"
    r"|keep (?:the )?names\b.* as they are)",
    re.IGNORECASE,
)
_REMARK_ON_STYLE = re.compile(rf"(?:[(（\[]|\s[-–—]\s){STYLE}(?:[)）\],]|\W*$)", re.IGNORECASE)
_STYLE = re.compile(STYLE, re.IGNORECASE)


def has_chat_debris(source: str, paraphrase: str) -> bool:
    """Whether it holds thinking, a stop token, a label, wrapping quotes or a remark that its source does not."""
    if has_special_tokens(source, paraphrase) or bare_wording(source, paraphrase) != paraphrase.strip():
        return True
    if _THINKING_ALOUD.search(paraphrase) and not _THINKING_ALOUD.search(source) and "user" not in source.casefold():
        return True
    # Debris may also take the place of the source's own brackets or label.
    if _REMARK_ON_STYLE.search(paraphrase) and not _STYLE.search(source):
        return True
    label = LABEL.match(paraphrase)
    return label is not None and not LABEL.match(source) and label["name"].casefold() not in source.casefold()
