"""Options that several commands take, declared once."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from parapivot.analysis.choosing import Keep
from parapivot.crawler.errors import InputError
from parapivot.workflows.options import FeatureName


def _engine_names(incomplete: str) -> list[str]:
    from parapivot.crawler.engines.registry import Registry

    with suppress(InputError):
        before = incomplete[: incomplete.rfind(",") + 1]
        return [before + name for name in Registry().names]
    return []


Db = Annotated[
    str,
    Option("--db", envvar="PARAPIVOT_DB", metavar="PATH_OR_URL", help="The store: a SQLite file, or a PostgreSQL URL."),
]
Config = Annotated[Path | None, Option("--config", help="The file of engine settings. [default: parapivot.toml]")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object, with the table under `rows`.")]
CorpusName = Annotated[
    str | None, Option("--corpus", metavar="NAME", help="The name of the set of utterances in the store.")
]
Seed = Annotated[
    int,
    Option(
        "--seed",
        min=0,
        max=2**31,
        metavar="N",
        help="The seed for random choices. The same seed gives the same result.",
    ),
]
Engines = Annotated[
    list[str] | None,
    Option(
        "--engine",
        metavar="NAMES",
        help="The engines to crawl with, or whose paraphrases to use, with commas between them. `parapivot engines` "
        "lists them. `run --engine none` only searches your logs.",
        autocompletion=_engine_names,
    ),
]
WithTest = Annotated[bool, Option("--with-test", help="Include the utterances of the test split.")]
Force = Annotated[bool, Option("--force", help="Overwrite a file that this store did not write, or that was edited.")]
Language = Annotated[str | None, Option("--language", metavar="CODE", help="The texts' language. [default: en]")]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="The file's encoding if it is not Unicode, such as cp1252.")
]
EmbeddingModel = Annotated[
    str | None,
    Option("--embedding-model", metavar="NAME", help="A sentence-transformers model, by hub name or folder."),
]
GlossaryFile = Annotated[
    Path | None, Option("--glossary", metavar="FILE", help="Words and phrases that must never change, one a line.")
]
Top = Annotated[int, Option("--top", min=1, max=10_000, metavar="N", help="The most paraphrases to give for each.")]
Longest = Annotated[int, Option("--longest", min=1, max=10, metavar="N", help="The most tokens in a phrase.")]
Tokenised = Annotated[bool, Option("--tokenised", help="The text is tokenised already, so split it only at spaces.")]
LanguageModel = Annotated[
    str | None, Option("--lm", metavar="MODEL", help="An ARPA file, or a neural model such as distilbert/distilgpt2.")
]
SourceLanguage = Annotated[str, Option("--language", metavar="CODE", help="The source language, for tokenising.")]

# An option for each field of the groups in `workflows.options`.
FIELDS: dict[str, Any] = {
    "corpus": CorpusName,
    "language": Language,
    "encoding": Encoding,
    "text_column": Annotated[str | None, Option(metavar="NAME", help="The column that holds the texts.")],
    "label_column": Annotated[
        str | None, Option(metavar="NAME", help='The column that holds the labels, or "" for none.')
    ],
    "group_column": Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The column that names each row's dialogue. A dialogue is never split between training and testing.",
        ),
    ],
    "label_separator": Annotated[
        str | None, Option(metavar="TEXT", help="What stands between several labels in one cell.")
    ],
    "speaker_column": Annotated[str | None, Option(metavar="NAME", help="In logs, the column that says who spoke.")],
    "speaker": Annotated[
        str | None, Option(metavar="NAMES", help="In logs, the speakers who are your users, with commas between them.")
    ],
    "unlabelled": Annotated[
        list[Path] | None,
        Option(
            metavar="FILE", help="Real messages, such as logs, to find paraphrases in. They are never sent anywhere."
        ),
    ],
    "logs_column": Annotated[
        str | None, Option(metavar="NAME", help="The column of the --unlabelled files that holds the messages.")
    ],
    "header": Annotated[
        bool | None,
        Option(
            "--header/--no-header",
            help="Whether the first row names the columns. If it does not, they are named 1, 2 and so on.",
        ),
    ],
    "sheet": Annotated[str | None, Option(metavar="NAME", help="Which sheet of a workbook to read.")],
    "split": Annotated[
        Literal["train", "test", "unlabelled"] | None,
        Option(help="Put every row in this split. `import` also takes `unlabelled`, for texts to find paraphrases in."),
    ],
    "validation": Annotated[
        Literal["train", "test"] | None, Option(help="Read the validation rows too, and put them in this split.")
    ],
    "entities": Annotated[
        bool | None, Option("--entities/--no-entities", help="Read the entities, or the intents alone.")
    ],
    "with_test": WithTest,
    "force": Force,
    "seed": Seed,
    "out": Annotated[Path | None, Option(metavar="FILE", help="Write a sheet to fill in, as xlsx or CSV.")],
    "apply": Annotated[Path | None, Option(metavar="FILE", help="Store the decisions in a sheet that was filled in.")],
    "save": Annotated[
        Path | None, Option(metavar="FILE", help="Write every decision to a text file for your repository.")
    ],
    "load": Annotated[Path | None, Option(metavar="FILE", help="Store the decisions from a file that --save wrote.")],
    "sample": Annotated[
        int | None, Option(min=1, max=5000, metavar="N", help="Review a blind random sample of the export.")
    ],
    "flat": Annotated[bool, Option("--flat", help="Write parapivot's own columns, even in the input's format.")],
    "replace": Annotated[
        bool,
        Option(
            "--replace",
            help="Stop using the files that were imported into this corpus before. Their translations are kept.",
        ),
    ],
    "engine": Engines,
    "pivot": Annotated[
        list[str] | None,
        Option(
            metavar="LANGUAGES",
            help="The languages to translate through, by code or name. `direct` is a chat model's rewording, and "
            "`found` picks what an earlier search of your logs found.",
        ),
    ],
    "route": Annotated[
        list[str] | None,
        Option(
            metavar="ENGINE:PIVOT:ENGINE", help="One way out and back, such as google:de:microsoft. Repeat it for more."
        ),
    ],
    "same_engine": Annotated[bool, Option("--same-engine", help="Only routes that go and return by one engine.")],
    "candidates": Annotated[
        int | None,
        Option(
            min=1,
            max=16,
            metavar="N",
            help="How many paraphrases to ask each route for, if its engine can give several.",
        ),
    ],
    "max_cost": Annotated[
        float | None,
        Option(
            min=0,
            max=1e9,
            metavar="USD",
            help="Stop before this store's spending, earlier runs included, passes this many dollars.",
        ),
    ],
    "embedding_model": EmbeddingModel,
    "glossary": GlossaryFile,
    "judge": Annotated[bool, Option(help="Have three small models judge which paraphrases are usable.")],
    "keep": Annotated[
        Keep,
        Option(
            help="`faithful` keeps only what is very likely right. `varied` keeps more new wording, and more mistakes."
        ),
    ],
    "per_utterance": Annotated[
        int, Option(min=0, metavar="N", help="The most paraphrases to keep for each utterance.")
    ],
    "reviewed": Annotated[bool, Option("--reviewed", help="Keep only the paraphrases that a person accepted.")],
    "balance": Annotated[
        bool, Option("--balance", help="Give labels with few utterances more paraphrases than labels with many.")
    ],
    "features": Annotated[
        FeatureName | None,
        Option(
            help="What the classifier sees. The first choice is words alone, and each later one adds to it: "
            "groups of letters, then sentence embeddings, then larger embeddings. [default: full, if there is a model]"
        ),
    ],
    "exclude_label": Annotated[list[str] | None, Option(metavar="LABELS", help="Leave out these labels.")],
    "single_label": Annotated[
        bool, Option("--single-label", help="Use only the utterances that have exactly one label.")
    ],
    "ignore_list": Annotated[
        Path | None, Option(metavar="FILE", help="Words and phrases that the classifier should not see, one a line.")
    ],
    "protocol": Annotated[
        Literal["standard", "paper"],
        Option(
            help="`paper` repeats the experiment of Konovalov and others, which trains on a tenth of the data "
            "and tests on the rest."
        ),
    ],
    "folds": Annotated[
        int | None,
        Option(min=2, max=50, metavar="N", help="Cross-validate in this many folds, even if there is a test split."),
    ],
    "shots": Annotated[int | None, Option(min=1, metavar="N", help="Train on N utterances per label.")],
    "samples": Annotated[int, Option(min=1, max=100, metavar="N", help="How many random samples to draw for --shots.")],
    "weights": Annotated[
        bool | None, Option(help="Weigh the rows as an export does. [default: if the file's format has weights]")
    ],
    "checks": Annotated[bool, Option(help="Use what an export would hold, not every paraphrase.")],
    "extras": Annotated[
        bool,
        Option(
            help="Also compare recipes and measure learning curves. With --protocol paper, try sets of pivots and "
            "parapivot's own classifiers."
        ),
    ],
    "svm_order": Annotated[
        int,
        Option(
            min=1, max=4, metavar="N", help="With --protocol paper, the longest run of words that the classifier sees."
        ),
    ],
    "unscored_label": Annotated[
        list[str] | None, Option(metavar="LABELS", help="Train on these labels, but leave them out of the F1 score.")
    ],
    "phrase_language": Annotated[
        str | None, Option("--language", metavar="CODE", help="The phrases' language. [default: the one mined, or en]")
    ],
    "names": Annotated[
        list[str] | None, Option("--from", metavar="NAMES", help="The mined corpora to use. [default: all]")
    ],
    "meaning": Annotated[bool, Option(help="Use sentence embeddings in the score.")],
    "entailment": Annotated[
        bool, Option(help="In English, also ask whether each phrase implies the other. It is slower.")
    ],
    "rank_by": Annotated[
        Literal["score", "probability"],
        Option(
            help="Sort by an estimate of how people would rate each paraphrase, or by its probability in the corpus."
        ),
    ],
    "lm": LanguageModel,
    "sense": Annotated[bool, Option(help="Keep to the sense that a phrase has in its sentence.")],
    "alignments": Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Your own word alignments, such as `0-0 1-2`, a line for each sentence. Words are split at spaces.",
        ),
    ],
    "first_index": Annotated[
        int, Option(min=0, max=1, metavar="N", help="The number that the alignments give a sentence's first word.")
    ],
    "swap_links": Annotated[bool, Option("--swap-links", help="Each link names the second language's word first.")],
    "longest": Longest,
    "tokenised": Tokenised,
    "words_only": Annotated[bool, Option("--words-only", help="Paraphrase single words, not phrases.")],
    "min_probability": Annotated[
        float, Option(min=0, max=1, metavar="P", help="Leave out a word's paraphrases that are less likely than this.")
    ],
    "min_phrase_probability": Annotated[
        float,
        Option(
            min=0, max=1, metavar="P", help="Leave out a longer phrase's paraphrases that are less likely than this."
        ),
    ],
    "beam": Annotated[
        int, Option(min=1, metavar="N", help="How many partial translations to keep at each step. More is slower.")
    ],
    "distortion_limit": Annotated[
        int, Option(min=0, max=20, metavar="N", help="The most source words that a translation may jump over.")
    ],
    "target_model": Annotated[Path, Option("--lm", metavar="FILE", help="An ARPA model of the target language.")],
    "decoder_weights": Annotated[
        Path | None, Option("--weights", metavar="FILE", help="The weights that `smt tune` wrote.")
    ],
    "source_language": SourceLanguage,
}
