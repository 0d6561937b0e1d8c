"""What to do, in plain words, for each kind of model."""

from typing import Literal

from parapivot.basics.records import Row
from parapivot.text.amounts import plural

ModelKind = Literal["words", "embeddings", "slots"]
_MODELS = {
    "words": "a model that sees only words, such as Rasa's count vectors or fastText",
    "embeddings": "a model with sentence embeddings",
    "slots": "a slot tagger",
}
# In F1. Where the paraphrases cannot gain this much, more data would not make them worth having.
_WORTH_HAVING = 0.01


def describe_gain(row: Row) -> str:
    gain, low, high = (100 * row[key] for key in ("gain", "gain_low", "gain_high"))
    return f"{gain:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"


def answers_too_much(row: Row) -> bool:
    """Whether it surely answers more out-of-scope messages than its baseline, and gains fewer right answers than wrong.

    Macro F1 alone could hide that, since all those messages count as one label among many.
    """
    if not (own := row.get("out_of_scope")):
        return False
    before = own["without"]
    return bool(own["recall_gain_high"] < 0 and own["right"] - before["right"] < own["wrong"] - before["wrong"])


def _describe_answers(own: Row) -> str:
    before = own["without"]
    return (
        f"Of {plural(own['messages'], 'out-of-scope test message')}, it answers {1 - own['recall']:.0%} with the added "
        f"rows and {1 - before['recall']:.0%} without."
    )


def advise(kind: ModelKind, row: Row, best: Row | None = None) -> Row:
    """`row` has the gain of the paraphrases that were tested, and `best` that of choosing a recipe in each fold."""
    measured, most = f"{'F1' if kind == 'slots' else 'macro F1'} by {describe_gain(row)}", 100 * row["gain_high"]
    is_loss = answers_too_much(row)
    if row["gain_low"] > 0 and not is_loss:
        action, words = "train", f"train on the augmented file. It changes {measured}."
    elif best and not best["is_tested"] and best["gain_low"] > 0:
        action, words = "export again", f"train on the recipe below. As it stands, the file changes {measured}."
    elif is_loss:
        action, words = "keep original", "keep your original. The added rows bring more wrong answers than right ones. "
        words += f"They change {measured}."
    elif row["gain_high"] < _WORTH_HAVING:
        action, words = "keep original", f"keep your original. The paraphrases change {measured}."
    else:
        action = "too little data"
        words = f"the data is too small to tell. Any gain is probably under {most:.1f} points. "
        words += f"The file changes {measured}."
    figures = {key: row[key] for key in ("gain", "gain_low", "gain_high")}
    if counted := row.get("out_of_scope"):
        words, figures["out_of_scope"] = f"{words} {_describe_answers(counted)}", counted
    return {"kind": kind, "action": action, "sentence": f"For {_MODELS[kind]}: {words}", **figures, "best": best}


def describe_best(best: Row) -> str:
    recipe = f"{best['sources']}, with --keep {best['keep']}"
    if best["is_tested"]:
        return f"Inside the training folds, no recipe beat this one: {recipe}."
    return (
        f"Inside the training folds, the best recipe was {recipe}. "
        f"On held-out utterances, picking the best gave {describe_gain(best)}."
    )
