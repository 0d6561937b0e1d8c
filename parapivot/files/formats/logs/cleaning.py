"""What a chat tool adds to a message, and the messages that nobody typed."""

import html
import re

_TAGS = (
    "a|b|blockquote|body|br|code|div|em|font|h[1-6]|head|hr|html|i|img|li|ol|p|pre|s|small|span|speak|strong|sub|sup|"
    "table|tbody|td|th|thead|tr|u|ul"
)
# A quotation is somebody else's turn, and Teams puts a mention in <at>.
_HIDDEN = re.compile(r"<(script|style|blockquote|at)\b[^<>]*>.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.I | re.S)
_INLINE_TAG = re.compile(r"</?(?:a|b|code|em|font|i|s|span|strong|u)(?:\s+[\w-]+=[^<>]*)?>", re.I)
_TAG = re.compile(rf"</?(?:{_TAGS}|\w+:\w+)\s*/?>|<[a-z][\w:-]*\s+[\w-]+=[^<>]*>|</[a-z][\w:-]*>|<!doc[^<>]*>", re.I)
# Without its semicolon, "&copy" is more likely what somebody typed.
_ENTITY = re.compile(r"&#?\w{1,10};")
_SLACK_LINK = re.compile(r"<(?:mailto:|tel:|(?=https?:))([^<>|\s]+)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"(?:<[@#!][^<>]{1,80}>|@\u2068[^\u2069]{1,80}\u2069|(?<![\w.@])@[\w.-]*\w(?!\w|[.:]\d))[,:]?")
# "@5pm" is a time, and "jo @mail.example" an address.
_NO_MENTION = re.compile(r"@(?:\d{1,4}[a-z]{0,4}|[\w-]+(?:\.[\w-]+)+)[,:]?", re.I)
_BEFORE_AN_OBJECT = re.compile(r"\b(?:to|from|for|with|by|as|is|of|at) $", re.I)
_DEBRIS = re.compile(r"<This message was edited>|\(edited\)$")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_PAYLOAD = re.compile(
    r"/[\w./+-]+(?:@[\w.]+)?\s*(?:[{(].*)?|EXTERNAL: \w+|[A-Za-z0-9]+(?:_+[A-Za-z0-9]+)+(?:[:=|]\S*)?"
    r'|\{\s*["\'].*\}|\[\s*\{.*\]|(?i:payload|postback|action|intent)[:=] ?\S+',
    re.S,
)
_NOTICE = re.compile(
    r"<[^<>]*(?:omitted|attached:)[^<>]*>|(?:image|video|audio|sticker|gif|document|contact card) omitted"
    r"|\[(?:image|photo|video|audio|file|attachment|sticker|gif|deleted|removed)\b[^\]]*\]|\S+ \(file attached\)"
    r"|(?:this message was|you) deleted(?: this message)?\.?|missed (?:voice|video) call|null"
    r"|messages (?:and calls|to this chat and calls) are (?:now secured with )?end-to-end encrypt.*"
    r"|(?:(?!i )\S+ ){0,4}(?:joined|left) (?:the|this) (?:chat|conversation|channel|group)\.?"
    r"|(?:chat|conversation) (?:started|ended|closed|transferred)(?: (?:on|at|by|to) .*|:.*|\.)?"
    r"|started on .*\d:\d\d.*|exported from .*\d{4}.*|(?-i:Conversation with(?: [A-Z]\S*){1,4})"
    r"|[-=*_]{3,5}|[-=*_]{3}.*[-=*_]{3}",
    re.I,
)


def visible(text: str) -> str:
    """Takes out a terminal's colours and the marks of direction, and makes every space an ordinary one."""
    return _INVISIBLE.sub("", text).replace("\xa0", " ").replace("\u202f", " ")


def without_markup(text: str) -> str:
    """Takes out HTML and mentions. A text that has neither comes back as it is."""
    bare = _DEBRIS.sub("", visible(text))
    # Some tools escape their HTML, and a few do so twice.
    for _ in range(3):
        if "<" in bare:
            bare = _SLACK_LINK.sub(lambda link: link[2] or link[1], _HIDDEN.sub(" ", bare))
            bare = _TAG.sub(" ", _INLINE_TAG.sub("", bare))
        if "&" in bare:
            bare = _ENTITY.sub(lambda entity: html.unescape(entity[0]), bare)
    if "@" in bare or "<" in bare:
        bare = _MENTION.sub(_unless_needed, bare)
    return text if bare == text and "\n" not in text else " ".join(bare.split())


def _unless_needed(mention: re.Match[str]) -> str:
    """In "send it to @bob" the mention stays, and the message then waits for a person as personal data."""
    is_object = _BEFORE_AN_OBJECT.search(mention.string[max(0, mention.start() - 8) : mention.start()])
    return mention[0] if is_object or _NO_MENTION.fullmatch(mention[0]) else ""


def is_notice(text: str) -> bool:
    return bool(_NOTICE.fullmatch(visible(text).strip()))


def why_not_typed(text: str) -> str | None:
    if not text:
        return "no text"
    if _PAYLOAD.fullmatch(text):
        return "button payloads and commands"
    return "system lines and attachments" if is_notice(text) else None
