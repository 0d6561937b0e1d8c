"""Groups of options that several commands take. Each option is declared here once, with its type, default and help."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from parapivot.analysis.choosing import Choosing as Choosing
from parapivot.basics.about import About, Purpose, options_for
from parapivot.basics.errors import InputError

DEFAULT_DB = "parapivot.db"
# One name, several in a list or between commas, or none.
Names = str | Sequence[str] | None
Paths = Path | list[Path] | None

CorpusName = Annotated[str | None, About("The name of the set of utterances in the store.", "NAME")]
Language = Annotated[str | None, About("The texts' language. [default: en]", "CODE")]
Encoding = Annotated[str | None, About("The file's encoding if it is not Unicode, such as cp1252.", "NAME")]
EmbeddingModel = Annotated[str | None, About("A sentence-transformers model, by hub name or folder.", "NAME")]
Seed = Annotated[int, About("The seed for random choices. The same seed gives the same result.", "N", 0, 2**31)]
Engines = Annotated[
    Names,
    About(
        "The engines to crawl with, or whose paraphrases to use, with commas between them. `parapivot engines` "
        "lists them. `run --engine none` uses none.",
        "NAMES",
    ),
]


def listed(names: Names) -> list[str]:
    values = [names] if isinstance(names, str) else names or ()
    items = [item.strip() for value in values for item in value.split(",") if item.strip()]
    if values and not items:
        raise InputError("An option was given an empty list.")
    return list(dict.fromkeys(items))


@options_for(Purpose.GENERAL)
@dataclass(kw_only=True)
class InCorpus:
    corpus: CorpusName = None


@options_for(Purpose.READING)
@dataclass(kw_only=True)
class InLanguage:
    language: Language = None


@options_for(Purpose.READING)
@dataclass(kw_only=True)
class Encoded:
    encoding: Encoding = None


@options_for(Purpose.GENERAL)
@dataclass(kw_only=True)
class Seeded:
    seed: Seed = 0


@options_for(Purpose.WRITING)
@dataclass(kw_only=True)
class Forcing:
    force: Annotated[bool, About("Overwrite a file that this store did not write, or that was edited.")] = False


@dataclass(kw_only=True)
class WithTest:
    with_test: Annotated[bool, About("Include the utterances of the test split.")] = False


@dataclass(kw_only=True)
class Confirming:
    yes: Annotated[bool, About("Do not ask first.")] = False


@options_for(Purpose.READING)
@dataclass(kw_only=True)
class TextSource(Encoded):
    """Where a file has its texts. What is left out is found, or stays as it was when the file was last read."""

    text_column: Annotated[str | None, About("The column that holds the texts.", "NAME")] = None
    header: Annotated[
        bool | None, About("Whether the first row names the columns. If it does not, they are named 1, 2 and so on.")
    ] = None
    sheet: Annotated[str | None, About("Which sheet of a workbook to read.", "NAME")] = None


@options_for(Purpose.SOURCES)
@dataclass(kw_only=True)
class WithValues:
    values: Annotated[Path | None, About("More values for the entities, by type.", "FILE")] = None


@options_for(Purpose.READING)
@dataclass(kw_only=True)
class Importing(WithValues, TextSource, InLanguage, InCorpus):
    label_column: Annotated[str | None, About('The column that holds the labels, or "" for none.', "NAME")] = None
    group_column: Annotated[
        str | None,
        About(
            "The column that names each row's dialogue. A dialogue is never split between training and testing.", "NAME"
        ),
    ] = None
    label_separator: Annotated[str | None, About("What stands between several labels in one cell.", "TEXT")] = None
    speaker_column: Annotated[
        str | None, About("In logs, the column that says who spoke.", "NAME", purpose=Purpose.LOGS)
    ] = None
    speaker: Annotated[
        str | None,
        About("In logs, the speakers who are your users, with commas between them.", "NAMES", purpose=Purpose.LOGS),
    ] = None
    split: Annotated[
        Literal["train", "test", "unlabelled"] | None,
        About("Put every row in this split. `import` also takes `unlabelled`, for texts to find paraphrases in."),
    ] = None
    validation: Annotated[
        Literal["train", "test"] | None, About("Read the validation rows too, and put them in this split.")
    ] = None
    entities: Annotated[bool | None, About("Read the entities, or the intents alone.")] = None
    out_of_scope: Annotated[
        str | None, About("The label of messages that belong to no intent, if it is not a usual one.", "LABEL")
    ] = None
    replace: Annotated[
        bool, About("Stop using the files that were imported into this corpus before. Their translations are kept.")
    ] = False


@options_for(Purpose.LOGS)
@dataclass(kw_only=True)
class LogFiles:
    unlabelled: Annotated[
        Paths, About("Real messages, such as logs, to find paraphrases in. They are never sent anywhere.", "FILE")
    ] = None
    logs_column: Annotated[
        str | None, About("The column of the --unlabelled files that holds the messages.", "NAME")
    ] = None


@options_for(Purpose.SOURCES)
@dataclass(kw_only=True)
class Routes:
    engine: Engines = None
    pivot: Annotated[
        Names,
        About(
            "The languages to translate through, by code or name, or other sources: a chat model's rewordings "
            "(`direct`) and new examples (`written`), other entity `values`, each label's `name`, and what was "
            "`found` in your logs.",
            "LANGUAGES",
        ),
    ] = None
    route: Annotated[
        Names, About("One way out and back, such as google:de:microsoft. Repeat it for more.", "ENGINE:PIVOT:ENGINE")
    ] = None
    without: Annotated[Names, About("Sources or pivots to leave out, such as written,name.", "PIVOTS")] = None


@options_for(Purpose.SOURCES)
@dataclass(kw_only=True)
class Pairing(Routes):
    same_engine: Annotated[bool, About("Only routes that go and return by one engine.")] = False


@options_for(Purpose.SOURCES)
@dataclass(kw_only=True)
class Ordering(Pairing):
    candidates: Annotated[
        int | None, About("How many paraphrases to ask each route for, if its engine can give several.", "N", 1, 16)
    ] = None


@options_for(Purpose.SOURCES)
@dataclass(kw_only=True)
class Crawling(Ordering):
    max_cost: Annotated[
        float | None,
        About("Stop before this store's spending, earlier runs included, passes this many dollars.", "USD", 0, 1e9),
    ] = None


@dataclass(kw_only=True)
class Subset(InCorpus, Routes):
    """Which stored paraphrases to work on."""


@options_for(Purpose.CHOOSING)
@dataclass(kw_only=True)
class WithGlossary:
    glossary: Annotated[Path | None, About("Words and phrases that must never change, one a line.", "FILE")] = None


@options_for(Purpose.CHOOSING)
@dataclass(kw_only=True)
class Checking(WithGlossary):
    embedding_model: EmbeddingModel = None


@options_for(Purpose.CHOOSING)
@dataclass(kw_only=True)
class Judging(Checking):
    judge: Annotated[bool, About("Have a small model judge which paraphrases are usable.")] = True


@dataclass(kw_only=True)
class Selecting(Judging, Subset, Choosing):
    """All that decides which rows an export holds."""


@options_for(Purpose.WRITING)
@dataclass(kw_only=True)
class Writing(Forcing, WithTest):
    flat: Annotated[bool, About("Write parapivot's own columns, even in the input's format.")] = False


@options_for(Purpose.CLASSIFIER)
@dataclass(kw_only=True)
class Learning:
    features: Annotated[
        Literal["words", "ngrams", "full", "large"] | None,
        About(
            "What the classifier sees. The first choice is words alone, and each later one adds to it: groups of "
            "letters, then sentence embeddings, then larger embeddings. If you name none, `experiment` uses full, "
            "and `train` tries them all and saves the best."
        ),
    ] = None
    exclude_label: Annotated[Names, About("Leave out these labels.", "LABELS")] = None
    single_label: Annotated[bool, About("Use only the utterances that have exactly one label.")] = False
    ignore_list: Annotated[
        Path | None, About("Words and phrases that the classifier should not see, one a line.", "FILE")
    ] = None
