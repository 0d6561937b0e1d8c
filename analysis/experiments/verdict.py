"""What to do, in plain words, for each kind of model."""

import math
import shlex
from collections.abc import Iterable, Sequence
from typing import Literal

from parapivot.basics.records import Row
from parapivot.text.amounts import plural
from parapivot.text.listing import in_words

ModelKind = Literal["words", "embeddings", "slots"]
# "harmless" and "unpromising" are both unproven, and differ in whether the score fell.
Stance = Literal["helps", "harmless", "unpromising", "useless", "other rows"]
MODELS = {
    "words": "a model that sees only words",
    "embeddings": "a model with sentence embeddings",
    "slots": "a slot tagger",
}
MODEL_EXAMPLES = {"words": ", such as Rasa's count vectors or fastText"}
# In F1. Where the added rows cannot gain this much, more data would not make them worth having.
_WORTH_HAVING = 0.01
# A change under this is printed as 0.0 points.
_VISIBLE = 0.0005
# An interval that reaches further comes from too few dialogues or samples, and does not shrink by the usual law.
_WIDEST_TO_SCALE = 0.25


def describe_gain(row: Row) -> str:
    gain, low, high = (describe_points(row[key]) for key in ("gain", "gain_low", "gain_high"))
    return f"{gain} points (95% interval {low} to {high})"


def describe_points(change: float) -> str:
    return f"{100 * change:+z.1f}"


def answers_too_much(row: Row) -> bool:
    """Whether it surely answers more out-of-scope messages than its baseline, and gains fewer right answers than wrong.

    Macro F1 alone could hide that, since all those messages count as one label among many.
    """
    if not (own := row.get("out_of_scope")):
        return False
    before = own["without"]
    return bool(own["recall_gain_high"] < 0 and own["right"] - before["right"] < own["wrong"] - before["wrong"])


def describe_answers(own: Row) -> str:
    before = own["without"]
    return (
        f"Of {plural(own['messages'], 'out-of-scope test message')}, it answers {1 - own['recall']:.0%} with the added "
        f"rows and {1 - before['recall']:.0%} without."
    )


def tests_needed(row: Row, tested: int) -> int | None:
    """Estimates how many test utterances would narrow the interval to the size of the change, or to one point.

    An interval shrinks with the root of their number. That many would show the change only half of the time, so the
    estimate is doubled. It is rough, and is rounded up to one digit.
    """
    reach = (row["gain_high"] - row["gain_low"]) / 2
    if not tested or reach > _WIDEST_TO_SCALE:
        return None
    needed = 2 * tested * max(1, (reach / max(abs(row["gain"]), _WORTH_HAVING)) ** 2)
    unit: int = 10 ** int(math.log10(needed))
    return math.ceil(float(needed) / unit) * unit


def _describe_test_needed(counts: Iterable[int | None]) -> str:
    known = sorted(filter(None, counts))
    size = "about " + " to ".join(f"{count:,}" for count in dict.fromkeys([known[0], known[-1]])) if known else "more"
    return f"A test on {size} labelled real messages should settle it."


def advise(kind: ModelKind, row: Row, best: Row | None = None, tested: int = 0, known: str = "") -> Row:
    """`row` has the gain of the rows that were tested, and `best` that of choosing a recipe in each fold.

    If they prove nothing, the advice adds what is `known` from elsewhere, and how far `tested` would have to grow.
    """
    measured = f"its score ({'F1' if kind == 'slots' else 'macro F1'}) by {describe_gain(row)}"
    is_loss, facts = answers_too_much(row), {key: row[key] for key in ("gain", "gain_low", "gain_high")}
    if row["gain_low"] > 0 and not is_loss:
        action, words = "train", f"train on the augmented file. The added rows change {measured}."
    elif best and not best["is_tested"] and best["gain_low"] > 0:
        action, words = "export again", f"train on other rows. As it stands, the file changes {measured}."
    elif is_loss:
        action, words = "keep original", "keep your original. The added rows bring more wrong answers than right ones. "
        words += f"They change {measured}."
    elif row["gain_high"] < _WORTH_HAVING:
        action, words = "keep original", f"keep your original. The added rows change {measured}."
    else:
        action, words = (
            "too little data",
            "you can train on the augmented file. No harm was seen, but no gain is proven.",
        )
        if row["gain"] <= -_VISIBLE:
            words = "keep your original for now. No gain was seen, though the loss may be chance."
        words += f" The added rows change {measured}."
        facts |= {"known": known, "tests_needed": tests_needed(row, tested)}
    sentences = [f"For {MODELS[kind]}{MODEL_EXAMPLES.get(kind, '')}: {words}"]
    if counted := row.get("out_of_scope"):
        facts["out_of_scope"] = counted
        sentences.append(describe_answers(counted))
    if "known" in facts:
        sentences += [known, _describe_test_needed([facts["tests_needed"]])]
    return {"kind": kind, "action": action, "sentence": " ".join(filter(None, sentences)), **facts, "best": best}


def stance(advice: Row) -> Stance:
    if advice["action"] == "too little data":
        return "unpromising" if advice["gain"] <= -_VISIBLE else "harmless"
    stances: dict[str, Stance] = {"train": "helps", "export again": "other rows", "keep original": "useless"}
    return stances[advice["action"]]


def in_brief(advice: Row) -> str:
    """Gives one kind of model's advice in a few words."""
    if stance(advice) == "useless":
        if answers_too_much(advice):
            return "no, it brings more wrong answers"
        return "no, it does harm" if advice["gain_high"] < 0 else "no, there is little to gain"
    return {
        "helps": "yes, it helps",
        "harmless": "no harm was seen",
        "unpromising": "no gain was seen",
        "other rows": "other rows do better",
    }[stance(advice)]


def overall_answer(advice: Sequence[Row]) -> str:
    """Answers "Should I train on it?" for all the kinds of model together."""
    stances = set(map(stance, advice))
    helped = in_words(MODELS[each["kind"]] for each in advice if stance(each) == "helps")
    if stances == {"helps"}:
        return "Yes. It helps every kind of model that was tested." if len(advice) > 1 else f"Yes. It helps {helped}."
    if stances == {"harmless"}:
        return "You can. No harm was seen, but no gain is proven."
    if stances == {"helps", "harmless"}:
        return f"Yes. It helps {helped}, and no harm was seen otherwise."
    if helped:
        return f"Yes for {helped}. For other models, see below."
    if "other rows" in stances:
        return "Not as it stands. Another choice of rows did better."
    if "harmless" in stances:
        harmless = in_words(MODELS[each["kind"]] for each in advice if stance(each) == "harmless")
        return f"You can for {harmless}, but no gain is proven. Otherwise keep your original."
    return "No. Keep your original." if stances == {"useless"} else "Not yet. No gain was seen, so keep your original."


def what_would_settle(advice: Sequence[Row]) -> str:
    """Gives nothing if every kind of model has its answer, or if the rows are proven to help one."""
    needed = [each["tests_needed"] for each in advice if "tests_needed" in each]
    return _describe_test_needed(needed) if needed and "helps" not in map(stance, advice) else ""


def better_recipes(advice: Sequence[Row]) -> list[tuple[list[str], Row]]:
    """Gives each recipe that is worth exporting, with the kinds of model that it is for.

    A recipe is left out if it is the tested one, did not clearly beat both that and the originals, or would write
    to the same file as an earlier one.
    """
    by_file: dict[str, tuple[list[str], Row]] = {}
    for each in sorted(advice, key=lambda each: stance(each) != "other rows"):
        if not (best := each["best"]) or best["is_tested"]:
            continue
        if stance(each) == "other rows" or best["gain"] >= max(each["gain"], 0) + _WORTH_HAVING:
            kinds, first = by_file.setdefault(shlex.split(best["command"])[2], ([], best))
            if first["command"] == best["command"]:
                kinds.append(each["kind"])
    return list(by_file.values())


def describe_recipe(kinds: Sequence[str], best: Row) -> str:
    how_sure = "did better" if best["gain_low"] > 0 else "may do better"
    return (
        f"For {in_words(MODELS[kind] for kind in kinds)}, a file of {best['sources']} with --keep {best['keep']} "
        f"{how_sure}. Picking the best choice of rows gave {'the first ' * (len(kinds) > 1)}{describe_gain(best)}."
    )
