"""Where each tool keeps its examples in a JSON document, and what one example looks like."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from parapivot.files.formats.paths import Place, get_at
from parapivot.files.formats.spans.pieces import are_pieces
from parapivot.files.formats.tables.table import USUAL_NAMES, columns_named


def _one_line(longest: int) -> Callable[[str], str]:
    def tidy(text: str) -> str:
        if len(text) > longest or re.search("[\t\r\n]", text):
            raise ValueError
        return text

    return tidy


def _as_spoken(text: str) -> str:
    """An Alexa sample has letters, slots, apostrophes, hyphens and abbreviations, and no digit or other sign."""
    # These signs stand for words, so a sample cannot do without them.
    kept = "'-.{}_%&#@/"
    text = "".join(
        " " if unicodedata.category(each)[0] == "P" and each not in kept else each for each in text.replace("’", "'")
    )
    spoken = " ".join(re.sub(r"\.{2,}|(?<=[^\s.]{2})\.(?!\w)|(?<!\S)[.'-](?!\S)", " ", text).split())
    words = re.sub(r"(?<!\S)\{\w+\}(?!\S)", "", spoken)
    if any(unicodedata.category(each)[0] not in "LM" and each not in " .'-_\u200c\u200d" for each in words):
        raise ValueError
    return spoken


class Document(NamedTuple):
    # The keys that lead to a list of examples, with * for each key or item.
    path: tuple[str, ...]
    # What the object around such a list says of its examples.
    gives: Literal["label", "split"] | None = None
    tidy: Callable[[str], str] = str
    # Uploading the file replaces the whole project in its service.
    is_project: bool = False
    # The list in which every intent must be declared, and the key of its name there.
    declares: tuple[str, ...] = ()


DOCUMENTS = {
    "Rasa": Document(("rasa_nlu_data", "common_examples")),
    "Rasa without its wrapper": Document(("common_examples",)),
    "Azure CLU": Document(
        ("assets", "utterances"), tidy=_one_line(500), is_project=True, declares=("assets", "intents", "category")
    ),
    "LUIS": Document(("utterances",), declares=("intents", "name")),
    "Watson Assistant": Document(("intents", "*", "examples"), "label", _one_line(1024), is_project=True),
    "Alexa": Document(
        ("interactionModel", "languageModel", "intents", "*", "samples"), "label", _as_spoken, is_project=True
    ),
    "Snips": Document(("intents", "*", "utterances"), "label"),
    "tags and patterns": Document(("intents", "*", "patterns"), "label"),
    "Dialogflow's first format": Document(("userSays",), "label"),
}
# The keys under which the object around a list may name its intent. Failing those, its own key does.
INTENT_KEYS = ("intent", "tag", "name")


class ExampleShape(NamedTuple):
    """One that is not simply an object of columns."""

    fits: Callable[[Any], bool]
    # Where its columns are.
    columns: Callable[[Any], dict[str, Place]]
    # What a paraphrase does not inherit.
    own: Callable[[Any], Iterable[Place]] = lambda _: ()


def _is_task(item: Any) -> bool:
    return isinstance(get_at(item, ("data",)), dict) and not columns_named(item, USUAL_NAMES["text"])


def _annotation(task: dict[str, Any]) -> int:
    """The first that its annotator did not skip."""
    return next(
        (at for at, each in enumerate(task.get("annotations") or ()) if not get_at(each, ("was_cancelled",))), 0
    )


def _task_columns(task: dict[str, Any]) -> dict[str, Place]:
    texts = [key for key, value in task["data"].items() if isinstance(value, str)]
    only_text = texts[0] if len(texts) == 1 else None
    columns: dict[str, Place] = {"text" if key == only_text else key: ("data", key) for key in task["data"]}
    return columns | {"entities": ("annotations", _annotation(task), "result")}


def _task_own(task: dict[str, Any]) -> Iterable[Place]:
    return (
        *((key,) for key in ("id", "inner_id", "predictions", "drafts")),
        ("annotations", slice(_annotation(task) + 1, None)),
        ("annotations", slice(_annotation(task))),
        *(("annotations", 0, key) for key in ("id", "task", "unique_id", "prediction")),
    )


EXAMPLES = {
    "a text alone": ExampleShape(lambda item: isinstance(item, str), lambda _: {"text": ()}),
    "spaCy": ExampleShape(
        lambda item: isinstance(get_at(item, (1,)), dict) and isinstance(item[0], str),
        lambda _: {"text": (0,), "entities": (1, "entities"), "label": (1, "cats")},
    ),
    "CLINC150": ExampleShape(
        lambda item: isinstance(item, list) and len(item) == 2 and all(isinstance(each, str) for each in item),
        lambda _: {"text": (0,), "label": (1,)},
    ),
    "Dialogflow and Snips": ExampleShape(
        lambda item: are_pieces(get_at(item, ("data",))), lambda _: {"text": ("data",)}, lambda _: [("id",)]
    ),
    "Label Studio": ExampleShape(_is_task, _task_columns, _task_own),
}

# A place that only such a document has, and how to get one that can be read.
NOT_READ: dict[Place, str] = {
    ("trainingPhrases",): "a Dialogflow CX intent in JSON. In CX's console, export the intents as CSV, and import that",
    ("resource", "intents"): "an Amazon Lex bot. Put its sample utterances in a CSV file",
    ("sampleUtterances",): "an Amazon Lex intent. Put its sample utterances in a CSV file",
    ("workspace", "actions"): "a Watson Assistant actions skill. Download its intents as CSV",
    (0, "paragraphs"): "spaCy 2's training format. Write it as JSON Lines with text and entities",
}
