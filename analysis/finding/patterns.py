"""Personal data that shows in its shape, or in the words before it. A pattern's group `it` is the value."""

import re
from collections.abc import Iterator

from parapivot.basics.records import Span

_DIGIT_WORD = r"(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double)"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?:\d\d?(?:st|nd|rd|th|er|\.)?|(?:twenty.|thirty.)?(?:first|second|third|\w{3,9}th))"
_DATE = (
    rf"(?:\d{{1,4}}[./ -]\d\d?[./ -]\d{{2,4}}|(?:the )?{_DAY} (?:of )?{_MONTH}(?:,? '?\d{{2,4}})?"
    rf"|{_MONTH}\.? (?:the )?(?:\d{{4}}|{_DAY}(?:,? '?\d{{2,4}})?)|\d\d?\.? (?:de )?\w{{3,10}} (?:de )?\d{{4}}"
    r"|(?:19|20)\d\d(?:年\d\d?月(?:\d\d?日)?)?|\d\d?[./]\d\d?)(?!\d)"
)
_BIRTH = (
    r"(?:\b(?:born|birth\w*|b-?day|d\.?o\.?b|geb(?:oren|urt\w+)|née?|naissance|nac[ií]\w*|nasc\w+|nat[oa]|родил\w+"
    r"|рождения)\b|生日|出生|生年月日)"
)
_CODE = (
    r"(?:\b(?:m?pin|cv[vc]2?|csc|otp|\w*code|security number|digits|zip|ssn|c[oó]digo|codice|tan|код|пин)\b"
    r"|验证码|暗証番号)"
)
_SECRET = (
    r"(?:\b(?:pass ?(?:word|wd|phrase|code)|pwd?|user ?(?:name|id)|login(?: name| id)?|maiden name"
    r"|(?:memorable|secret|security) (?:word|answer|question|phrase)|passwort|kennwort|benutzername|mot de passe"
    r"|contraseña|clave|senha|wachtwoord|hasło|пароль|логин)\b|密码|パスワード)"
)
# After "my password is", these say what is wrong with it.
_NO_VALUE = (
    r"(?:not?|isn'?t|doesn'?t|don'?t|didn'?t|won'?t|can'?t|never|an?|the|my|your|for|to|too|so|and|or|but|in|on|at|of|it"
    r"|i|is|was|that|this|when|what|please|pls|be|get|log|use|access|something|one|wrong|incorrect|invalid|correct|right"
    r"|lost|gone|weak|safe|secure|case|forgotten|stolen|broken|unknown|same|different|ok|okay|fine|bad|old|new|out|up"
    r"|again|no longer|\w{3,}ed|\w{3,}ing|reset|nicht|falsch|abgelaufen|incorrecta?|perdu|niet|не|неверный)\b"
)
_IS = (
    r"(?:(?:'s| (?:is|was|to|as|be|ist|lautet|est|es|è|é|это))(?: (?:still|now|just|set to))?:? "
    r"| still |\s*[:=：是は]\s*| - )"
)
# A value of several words ends with its clause.
_CLAUSE = r"(?:(?!\s(?:and|but|so|because|please|und|aber|et|mais|y|pero|e|и)\s)[^\n,;?，。]){1,80}"
_STREET = (
    r"(?:street|st|road|rd|avenue|ave|lane|ln|boulevard|blvd|crescent|terrace|highway|hwy|parkway|pkwy|mews|gardens"
    r"|nagar|marg|colony)"
)
_STREET_OR_WORD = r"(?:close|drive|dr|way|court|ct|place|pl|square|sq|grove|hill|row|park|walk|circle|view|green|house)"
_STREET_WORD = (
    r"(?!(?:the|an?|my|your|our|this|that|of|to|on|in|at|for|from|and|or|is|it|i|by|any|what|which|off|per|way"
    r"|days?|hours?|minutes?|miles?|times|dollars?|years?|weeks?|months?)\b)[\w'.-]{1,20}"
)
_FLAT = (
    r"\b(?:flat|apt|apartment|unit|suite|plot|sector|(?:house|h|door)\.? ?(?:no|number)|p\.? ?o\.? ?box)"
    r"\.? ?#?\d+\w?\b(?! ?%)"
)
# What follows a street may be its town, so the rest of the sentence goes with it.
_TOWN = r"(?:(?!\s(?:and|but|so|instead|please)\b)[^\n.;?!]){0,80}"
_NAME = rf"(?!{_NO_VALUE})[^\W\d][\w'-]*(?: (?!{_NO_VALUE}|(?:und|et|y|e|и)\b)[^\W\d][\w'-]*){{0,3}}"
_NO_AMOUNT = r"(?![\d$€£%]|[.,]\d| ?(?:times|days?|hours?|min\w*|digits?|dollars?|pounds?|euros?|rs)\b)"

_SHAPES = (
    # An e-mail address, also one that is spelt out, a handle, and a link to one page.
    r"(?<![\w.+-])[\w.+-]+(?:@[^\W\d][\w.-]*| ?(?:@|[(\[]at[)\]]) ?[\w-]+(?:(?: ?\. ?| dot )[^\W\d]{2}[\w-]*)+)",
    r"(?<![\w.+-])(?:[\w.+-]+ dot ){0,3}[\w.+-]+ at [\w-]+(?:\.| dot )(?:com|org|net|co)\b(?:(?:\.| dot )\w+)?",
    r"(?<!\w)@[^\W\d][\w.-]+|<@[^<>]{1,80}>",
    r"(?:https?://|www\.)[^\s/]{1,100}/\S+",
    # Six digits or more, however they are grouped: a telephone, card or account number, or a sort code.
    r"[+(]?\d(?:[\s().,/_\u2010-\u2015-]{0,3}\d){5,}",
    rf"\b{_DIGIT_WORD}(?:[ ,-]+{_DIGIT_WORD}){{3,}}\b",
    # An IBAN, a national insurance number, or a word that mixes letters with digits or signs as passwords do.
    r"\b[a-z]{2}\d\d(?: ?[a-z\d]{4})(?: ?\d{4}){2,7}(?: ?\d{1,3})?\b|\b[a-z]{2}(?: ?\d\d){3} ?[a-d]\b",
    r"\b(?=(?:[a-z]*\d){4})(?=\d*[a-z])[a-z\d]{8,}\b",
    r"(?<!\S)(?=\S{7})\S{0,30}?(?:[a-z][\d@$#*&]*\d[a-z]{2}|[a-z]\d+[!@#$%&*])\S*",
    # A card's last digits: four that are no year, price or round number; or three beside a telling word.
    r"(?<![\d$€£.,])(?!19|20|\d+00\b)\d{4,5}(?![\d$€£%]|[.,]\d)",
    r"(?:\b(?:card|account|acct|a/c|phone|ending|ends)\b[^\d$€£]{0,20}|[*x]{4}\W?)(?P<it>\d{3,})",
    rf"{_CODE}[^\d$€£.?]{{0,25}}?(?P<it>\b[a-z]{{0,3}}\d(?:[ -]?\d|[a-z]){{2,}}|\d{{3,}}){_NO_AMOUNT}",
    rf"(?<![\d$€£.,])\b(?P<it>\d{{3,}}) (?:as|is|was|for)\b[^\d.?]{{0,20}}(?:{_CODE}|on the back)",
    # A date near a word for birth, or a whole date of long ago.
    rf"{_BIRTH}[^\d]{{0,40}}?(?P<it>{_DATE})",
    rf"\b(?P<it>{_DATE})[^\d]{{0,20}}{_BIRTH}",
    rf"\b(?:{_DAY} (?:of )?{_MONTH}|{_MONTH}\.? {_DAY}),? (?:19\d\d|200\d)\b|\b\d\d?[./-]\d\d?[./-]\d\d\b",
    # A password, a user name or the answer to a security question.
    rf"{_SECRET}{_IS}(?!{_NO_VALUE})(?P<it>\S{_CLAUSE})",
    rf"{_SECRET},? (?P<it>[\"“'][^\"”'\n]{{1,60}}[\"”']|[^\s\d_]*[\d_]\S{{2,}}|[^\s\d]{{3,}}\d)",
    rf"\bpass(?: is |: ?)(?!{_NO_VALUE})(?P<it>\S+)",
    # A street address, and a British or Canadian postcode.
    rf"(?:\b\d{{1,5}}\w?,? (?:the )?(?:{_STREET_WORD} ){{0,3}}|(?<=\b(?:on|at|to|in) )(?:{_STREET_WORD} ){{1,2}})"
    rf"(?<!\d(?=st)){_STREET}\b{_TOWN}",
    rf"\b\d{{1,5}}\w?,? (?:{_STREET_WORD} ){{1,2}}{_STREET_OR_WORD}\b{_TOWN}|{_FLAT}{_TOWN}",
    rf"\b(?:[\w-]{{2,30}} ?(?:stra(?:ß|ss)e|str\.|weg|gasse|platz|allee|straat|laan|gatan|vej)) \d+{_TOWN}",
    rf"\b\d{{1,4}},? (?:rue|avenue|boulevard|chemin|impasse|allée|quai) \w{_TOWN}",
    rf"\b(?:calle|avenida|plaza|paseo|rua|viale|piazza|corso|(?-i:via(?= [A-Z]))|ul\.|ул\.|улиц\w|проспект\w?) "
    rf"(?:[^\W\d]+,? ){{1,4}}\d+{_TOWN}",
    r"[\u4e00-\u9fff]{2,20}(?:路|街|道|丁目)\d+(?:号|號|番)[\w-]*",
    r"\b[a-z]{1,2}\d[a-z\d]? ?\d(?!st|nd|rd|th|am|pm)[a-z]{2}\b|\b[a-z]\d[a-z] ?\d[a-z]\d\b",
    rf"(?:(?<!mail )(?<!ip )\b(?:address|adresse|dirección|indirizzo|endereço|адрес)(?: (?:is|should be|ist|est|es)|:)"
    rf"|\bi live at) (?!{_NO_VALUE})(?P<it>\w{_TOWN})",
    # A name that is announced. This finds those that are also words, and those in languages that the model lacks.
    rf"\b(?:my (?:first |last |full |sur)?name(?:'s| is| to)|name:|ich hei(?:ß|ss)e|mein name ist|je m.appelle"
    r"|mon nom est|me llamo|mi nombre es|mi chiamo|meu nome é|me chamo|mijn naam is|ik heet|меня зовут)"
    rf" (?P<it>{_NAME})",
    rf"\b(?:mrs?|miss(?= (?-i:[A-Z]))|ms|dr|herrn?|frau|monsieur|madame|señora?)\.? {_NAME}",
    r"(?:我叫|我的名字是|名前は)(?P<it>[^\W\d]{2,8})|[^\W\d]{1,10}(?=と申します)",
)
_PATTERNS = [re.compile(each, re.IGNORECASE) for each in _SHAPES]


def pattern_spans(text: str) -> Iterator[Span]:
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            yield match.span("it") if match.groupdict().get("it") else match.span()
