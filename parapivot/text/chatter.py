"""What a chat model writes around the text that it was asked for.

Each rule compares the answer with the text that was sent, so that the user's own quotes, brackets and labels stay.
The two may be in different languages.
"""

import re

from parapivot.text.wording import words

_THINKING = r"(?:seed:)?(?:think|thinking|thought|reasoning)"
_THINKING_STARTS = re.compile(rf"<{_THINKING}>|\[THINK\]|◁think▷|<\|channel\|>analysis")
THINKING_ENDS = re.compile(rf"</{_THINKING}>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>")
_TURN_MARK = re.compile(
    r"(?:<[|｜][^<>\s]{1,40}[|｜]>|</?s>|<(?:[be]os|(?:start|end)_of_turn)>|\[/?INST\])(?:(?:assistant|model)(?=[\n<]))?"
)
_FENCED = re.compile(r"```\w*\n(.*?)\n?```", re.DOTALL)
# These are the words for a style, in some of the languages in which models remark on one.
STYLE = (
    r"(?:(?:a bit|slightly|very|more|less|most|más|plus|mais|più|etwas|sehr) )?"
    r"(?:(?:in)?form(?:al[ei]?|el|elle?r?)|casual|polite|colloquial|coloquial|conversational|friendly|neutral|concise"
    r"|shorter|slang|umgangssprachlich|förmlich|höflich(?:er)?|locker|familier|soutenu|(?:не)?формально|разговорн\w+"
    r"|正式|口语化?|カジュアル|丁寧)(?: (?:tone|style|version|wording))?"
)
_SPEAKERS = (
    "user|customer|client|human|assistant|ai|bot|model|speaker|nutzer(?:in)?|benutzer(?:in)?|kunde|kundin|assistent"
    "|usuari[oa]|usuário|utilizador|cliente|asistente|assistente|utilisat(?:eur|rice)|utente|gebruiker|klant|użytkownik"
    "|klient|kullanıcı|müşteri|användare|käyttäjä|felhasználó|пользователь|клиент|користувач|ассистент|المستخدم|משתמש"
    "|उपयोगकर्ता|用户|用戶|客户|助手|ユーザー|사용자"
)
_HEADINGS = (
    r"(?:\w+ )?translation|paraphrase|rephrased|reworded|output|übersetzung|umformulierung|traducción|paráfrasis"
    r"|traduction|reformulation|tradução|traduzione|перевод|翻译|改写|翻訳"
    r"|(?:option|version|variante?|alternative) \d\d?"
    r"|(?:\w+[,!] )?here(?: is|['’]s) [\w ]{0,30}(?:translation|paraphrase)[\w ]{0,30}"
)
LABEL = re.compile(
    rf"[*_\[]*(?P<name>{_SPEAKERS}|{_HEADINGS}|{STYLE})(?: \d\d?)?[*_\]]* ?(?::[*_]*\s+|：[*_]*\s*)(?=\S)",
    re.IGNORECASE,
)
_COLON = re.compile(r"[:：](?![\d/])")
_BRACKET = re.compile(r"[(（\[]")
_LAST_BRACKETS = re.compile(r"(?<![\s*_])(?:\s+[*_]*[(\[]|\s*（)(?P<remark>[^()（）\[\]]+)[)）\]][*_]*\.?\Z")
_FIRST_BRACKETS = re.compile(rf"\A[*_]*[(（\[](?P<remark>{STYLE})[)）\]][*_]*:?\s*", re.IGNORECASE)
_NOTE = re.compile(
    r"\n[*_( ]*(?:note|notes|explanation|hinweis|anmerkung|nota|remarque|примечание|注)[*_ ]*[:：].*",
    re.IGNORECASE | re.DOTALL,
)
_CLOSING = {
    '"': '"”“',
    "“": '”"',
    "„": '“”"',
    "«": "»",
    "»": "«",
    "「": "」",
    "『": "』",
    "'": "'’",
    "‘": "’'",
    "‚": "‘’",
}
_CLOSING |= {mark: mark for mark in "`*_"}
_QUOTES = re.compile(r"[\"“”„«»「『]|(?<!\w)['‘‚`]")
_QUOTE_AND_REMARK = re.compile(r"([\"“„«'‘`].+[\"”“»'’`])\s+(?:[-–—→]|->)\s[^\"”“»]+")


def reply_proper(source: str, answer: str) -> str:
    """What follows the model's thinking, up to the end of its turn."""
    # A chat template may have written the opening tag, so the closing one is enough.
    ends, own = list(THINKING_ENDS.finditer(answer)), len(THINKING_ENDS.findall(source))
    if len(ends) > own:
        answer = answer[ends[-own - 1].end() :]
    if (start := _THINKING_STARTS.match(answer.lstrip())) and start[0] not in source:
        return ""
    kept, position = "", 0
    for mark in _TURN_MARK.finditer(answer):
        if mark[0] not in source:
            kept, position = kept + answer[position : mark.start()], mark.end()
            # Some models end each item of a list with a stop token. After any other, they invent the next turn.
            if kept.strip() and not re.match(r" *\n\d", answer[position : position + 8]):
                return kept.strip()
    return (kept + answer[position:]).strip()


def has_special_tokens(source: str, text: str) -> bool:
    patterns = (_THINKING_STARTS, THINKING_ENDS, _TURN_MARK)
    return any(token not in source for pattern in patterns for token in pattern.findall(text))


def bare_wording(source: str, text: str) -> str:
    """One wording without a label before it, marks around it or a remark after it."""
    text, before = text.strip(), None
    while text != before:
        before = text
        for remove in (_without_note, _without_label, _without_remark, _without_wrapping):
            text = remove(source, text).strip()
    return text


def _without_note(source: str, text: str) -> str:
    return _NOTE.sub("", text) if text.count("\n") > source.count("\n") and _adds(_COLON, source, text) else text


def _without_label(source: str, text: str) -> str:
    label = LABEL.match(text)
    if label and _adds(_COLON, source, text) and label["name"].casefold() not in words(source)[:2]:
        return text[label.end() :]
    return text


def _without_remark(source: str, text: str) -> str:
    if not _QUOTES.search(source) and (quoted := _QUOTE_AND_REMARK.fullmatch(text)):
        return text if _restates(source, text[quoted.end(1) :]) else quoted[1]
    brackets = _adds(_BRACKET, source, text) and (_FIRST_BRACKETS.search(text) or _LAST_BRACKETS.search(text))
    if brackets and not _restates(source, brackets["remark"]):
        return text[: brackets.start()] + text[brackets.end() :]
    return text


def _restates(source: str, aside: str) -> bool:
    """Whether the model only set a part of the user's text aside. Scripts from Thai on have no spaces to go by."""
    own, new = set(words(source)), words(aside)
    shared = [word for word in new if word in own or (word >= "\u0e00" and word in source)]
    return 2 * len(shared) >= len(new) or any(not word.isalpha() and word.isascii() for word in shared)


def _without_wrapping(source: str, text: str) -> str:
    if "```" not in source and (fenced := _FENCED.fullmatch(text)):
        return fenced[1]
    inside = _inside(text)
    return inside if inside is not None and _layers(text) > _layers(source.strip()) else text


def _layers(text: str) -> int:
    count = 0
    while (inside := _inside(text)) is not None:
        count, text = count + 1, inside
    return count


def _inside(text: str) -> str | None:
    """What one pair of quotes or emphasis marks holds, if that is the whole text."""
    text = text.rstrip(".。")
    closing = _CLOSING.get(text[:1], "")
    if len(text) < 3 or text[-1] not in closing:
        return None
    inside = text[1:-1]
    # In `"Pay" or "Box"`, the first quote closes before the last one opens.
    marks = re.escape(text[0] + closing)
    inner = list(re.finditer(rf"(?<![a-zà-ÿ])[{marks}]|[{marks}](?![a-zà-ÿ])", inside, re.IGNORECASE))
    if len(inner) > 1 and (at := inner[0].start()) and inside[at - 1].isalnum() and inner[0][0] in closing:
        return None
    return inside


def _adds(mark: re.Pattern[str], source: str, text: str) -> bool:
    return len(mark.findall(text)) > len(mark.findall(source))
