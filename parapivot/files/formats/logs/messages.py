"""The cleaning that every message passes, whether it came from a file, a Python list or the store."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice

from parapivot.files.formats.logs.cleaning import why_not_typed, without_markup
from parapivot.files.formats.logs.speakers import Turn, evident_users, side_of
from parapivot.files.formats.logs.transcripts import has_named_turns, is_timed, start_of_turn, turns_in

LINES_SAMPLED = 200
ChooseUsers = Callable[[Collection[str]], Collection[str] | None]


def why_skipped(speaker: str | None) -> str:
    if not speaker:
        return "lines with no speaker"
    return (
        "turns of agents, bots and the system"
        if side_of(speaker) == "agent"
        else "turns of speakers not known as users"
    )


def typed_messages(
    texts: Iterable[tuple[str, str]], skipped: Counter[str], choose: ChooseUsers = evident_users
) -> Iterator[tuple[str, str]]:
    """Takes and gives texts with their places. A text may be a line of a transcript, or a whole one."""
    for place, text in _users_own(iter(texts), skipped, choose):
        text = without_markup(text).strip()
        if reason := why_not_typed(text):
            skipped[reason] += 1
        else:
            yield place, text


def _users_own(
    texts: Iterator[tuple[str, str]], skipped: Counter[str], choose: ChooseUsers
) -> Iterator[tuple[str, str]]:
    top = list(islice(texts, LINES_SAMPLED))
    any_name = has_named_turns([line for _, text in top for line in text.splitlines() if line][:LINES_SAMPLED])
    turns, plain = list[Turn](), 0
    for place, text in chain(top, texts):
        lines = text.splitlines() if "\n" in text else [without_markup(text) if text.startswith("<p") else text]
        if any(start_of_turn(line, any_name) for line in lines):
            turns += turns_in(((place, line) for line in lines), not is_timed(lines))
        else:
            plain += 1
            yield place, text
    speakers = Counter(turn.speaker for turn in turns if turn.speaker)
    if 10 * speakers.total() < plain + len(turns):
        # So few are strays, in which only a role can be trusted.
        users = {"", *(each for each in speakers if side_of(each) == "user")}
    else:
        users = set(choose(speakers) or ())
    for place, speaker, text in turns:
        if speaker in users:
            yield place, text
        else:
            skipped[why_skipped(speaker)] += 1
