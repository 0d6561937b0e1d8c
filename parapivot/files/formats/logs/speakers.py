"""Telling a conversation's users from its agents."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from typing import Literal, NamedTuple

from parapivot.basics.errors import InputError

_USER = re.compile(
    r"(?:end ?)?(?:user|usr|customer|cust|client|human|visitor|contact|lead|requester|caller|guest|prompter|consumer"
    r"|inbound|incoming|kunde|kundin|nutzer|benutzer|cliente|usu[aá]rio|utilisateur|utente|klant|gebruiker"
    r"|пользователь|клиент|用户|客户|ユーザー|お客様)(?: (?:\d+|message|msg|turn|says|said))?"
)
_AGENT = re.compile(
    r"(?:\w+ ){0,2}(?:agent|bot|chatbot|assistant|operator|admin|support|staff|advis[eo]r|rep|representative|ai)"
    r"(?: (?:\d+|message|msg|turn|says|said|response|reply|team))?"
    r"|system|sys|gpt|chatgpt|model|tool|function|developer|outbound|outgoing|teammate|customer (?:service|care)"
    r"|agente|asistente|assistent|berater|mitarbeiter|conseiller|operador|atendente|оператор|бот|客服|助手|オペレーター"
)
# Intercom signs each agent as "Sam from Acme".
_SIGNED = re.compile(r"\S.*\sfrom\s\S.*")
_MOST_LISTED = 8


class Turn(NamedTuple):
    place: str
    # None where the log does not say.
    speaker: str | None
    text: str


@lru_cache(maxsize=4096)
def side_of(speaker: str) -> Literal["user", "agent"] | None:
    """Understands a role alone, or beside a name as in "Sam (agent)"."""
    for part in re.split(r"[()\[\]]", unicodedata.normalize("NFKC", speaker).casefold()):
        role = re.sub(r"[\W_]+", " ", part).strip()
        if _USER.fullmatch(role):
            return "user"
        if _AGENT.fullmatch(role):
            return "agent"
    return None


def evident_users(speakers: Collection[str]) -> set[str] | None:
    """None if the names do not show who the users are."""
    if users := {each for each in speakers if side_of(each) == "user"}:
        return users
    signed = {each for each in speakers if _SIGNED.fullmatch(each)}
    others = {each for each in speakers if each and not side_of(each)} - signed
    # Beside a bot, a second name could be a person who took over from it.
    return others if signed or len(others) <= 1 else None


def choose_users(where: str, speakers: Collection[str], named: str | None) -> set[str]:
    """`named` is the value of --speaker."""
    listing = ", ".join(repr(each[:40]) for each in list(speakers)[:_MOST_LISTED])
    listing += ", …" if len(speakers) > _MOST_LISTED else ""
    advice = 'Name your users with --speaker "A,B", or everybody else with --speaker "not C,not D".'
    if not named:
        if (users := evident_users(speakers)) is None:
            raise InputError(f"{where} has turns by {listing}, and does not say which are your users. {advice}")
        return users
    names = {name.strip().casefold() for name in (named, *named.split(","))}
    unwanted = {name.removeprefix("not ") for name in names if name.startswith("not ")}
    if unwanted:
        return {each for each in speakers if each and each.casefold() not in unwanted and side_of(each) != "agent"}
    if not (users := {each for each in speakers if each.casefold() in names}):
        raise InputError(f"{where} has no turn by {named}. Its speakers are {listing}. {advice}")
    return users
