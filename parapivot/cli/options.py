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


Db = Annotated[str, Option("--db", envvar="PARAPIVOT_DB", metavar="PATH_OR_URL", help="The store.")]
Config = Annotated[Path | None, Option("--config", help="Engine settings. [default: parapivot.toml]")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object, with the table under `rows`.")]
CorpusName = Annotated[str | None, Option("--corpus", metavar="NAME", help="The corpus.")]
Seed = Annotated[int, Option("--seed", min=0, max=2**31, metavar="N", help="Seeds whatever is random.")]
Engines = Annotated[
    list[str] | None,
    Option("--engine", metavar="NAMES", help="Engines, comma-separated.", autocompletion=_engine_names),
]
WithTest = Annotated[bool, Option("--with-test", help="Include test utterances.")]
Force = Annotated[bool, Option("--force", help="Overwrite a file that this store did not write, or that was edited.")]
Language = Annotated[str | None, Option("--language", metavar="CODE", help="The texts' language. [default: en]")]
Encoding = Annotated[str | None, Option("--encoding", metavar="NAME", help="If it is not Unicode, such as cp1252.")]
EmbeddingModel = Annotated[
    str | None,
    Option("--embedding-model", metavar="NAME", help="A sentence-transformers model, by hub name or folder."),
]
GlossaryFile = Annotated[
    Path | None, Option("--glossary", metavar="FILE", help="Words and phrases that must never change, one a line.")
]
Top = Annotated[int, Option("--top", min=1, max=10_000, metavar="N", help="The most to give for each.")]
Longest = Annotated[int, Option("--longest", min=1, max=10, metavar="N", help="The most tokens in a phrase.")]
Tokenised = Annotated[bool, Option("--tokenised", help="The words between spaces are the tokens.")]
LanguageModel = Annotated[
    str | None, Option("--lm", metavar="MODEL", help="An ARPA file, or a neural model such as distilbert/distilgpt2.")
]
SourceLanguage = Annotated[str, Option("--language", metavar="CODE", help="The source language, for tokenising.")]

# An option for each field of the groups in `workflows.options`.
FIELDS: dict[str, Any] = {
    "corpus": CorpusName,
    "language": Language,
    "encoding": Encoding,
    "text_column": Annotated[str | None, Option(metavar="NAME", help="The column of texts.")],
    "label_column": Annotated[str | None, Option(metavar="NAME", help='The column of labels; "" for none.')],
    "group_column": Annotated[str | None, Option(metavar="NAME", help="The column of dialogues.")],
    "label_separator": Annotated[str | None, Option(metavar="TEXT", help="Splits a cell's labels.")],
    "header": Annotated[bool | None, Option("--header/--no-header", help="With none, columns are named 1, 2, …")],
    "sheet": Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")],
    "split": Annotated[
        Literal["train", "test", "unlabelled"] | None,
        Option(help="Put every row in this split. Unlabelled texts are searched for paraphrases."),
    ],
    "validation": Annotated[Literal["train", "test"] | None, Option(help="Keep validation rows, in this split.")],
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
    "load": Annotated[Path | None, Option(metavar="FILE", help="Store the decisions in such a file.")],
    "sample": Annotated[
        int | None, Option(min=1, max=5000, metavar="N", help="Review a blind random sample of the export.")
    ],
    "flat": Annotated[bool, Option("--flat", help="Write parapivot's own columns, even in the input's format.")],
    "replace": Annotated[bool, Option("--replace", help="Retire the corpus's other files.")],
    "engine": Engines,
    "pivot": Annotated[list[str] | None, Option(metavar="LANGUAGES", help="Pivots, by code or name, or direct.")],
    "route": Annotated[list[str] | None, Option(metavar="ENGINE:PIVOT:ENGINE", help="Chosen routes.")],
    "same_engine": Annotated[bool, Option("--same-engine", help="Only routes that go and return by one engine.")],
    "candidates": Annotated[
        int | None, Option(min=1, max=16, metavar="N", help="Texts to get from each route, if its engine can.")
    ],
    "max_cost": Annotated[
        float | None, Option(min=0, max=1e9, metavar="USD", help="A ceiling on the store's total recorded spend.")
    ],
    "embedding_model": EmbeddingModel,
    "glossary": GlossaryFile,
    "judge": Annotated[bool, Option(help="Have three small models judge which paraphrases are usable.")],
    "keep": Annotated[
        Keep, Option(help="faithful: only what is very likely right. varied: more new wording, and more junk.")
    ],
    "per_utterance": Annotated[int, Option(min=0, metavar="N", help="The most paraphrases to keep of each.")],
    "reviewed": Annotated[bool, Option("--reviewed", help="Keep only the paraphrases that a person accepted.")],
    "balance": Annotated[bool, Option("--balance", help="Give thin classes more paraphrases than large ones.")],
    "features": Annotated[
        FeatureName | None, Option(help="Words; and characters; and embeddings; and larger embeddings.")
    ],
    "exclude_label": Annotated[list[str] | None, Option(metavar="LABELS", help="Take these out of the data.")],
    "single_label": Annotated[bool, Option("--single-label", help="Only utterances with exactly one label.")],
    "ignore_list": Annotated[
        Path | None, Option(metavar="FILE", help="Words and phrases to drop from features, one a line.")
    ],
    "protocol": Annotated[Literal["standard", "paper"], Option(help="paper: train on one fold of ten.")],
    "folds": Annotated[int | None, Option(min=2, max=50, metavar="N", help="Cross-validate, even with a test split.")],
    "shots": Annotated[int | None, Option(min=1, metavar="N", help="Train on N utterances per label.")],
    "samples": Annotated[int, Option(min=1, max=100, metavar="N", help="How often --shots draws them.")],
    "weights": Annotated[
        bool | None, Option(help="Weigh the rows as an export does. [default: if the file's format has weights]")
    ],
    "checks": Annotated[bool, Option(help="Use what an export would hold, not every paraphrase.")],
    "extras": Annotated[bool, Option(help="Learning curves; for the paper, also combinations and our recipes.")],
    "svm_order": Annotated[int, Option(min=1, max=4, metavar="N", help="The paper's SVM's longest n-gram.")],
    "unscored_label": Annotated[
        list[str] | None, Option(metavar="LABELS", help="Learn these, but leave them out of F1.")
    ],
    "phrase_language": Annotated[
        str | None, Option("--language", metavar="CODE", help="The phrases' language. [default: the one mined, or en]")
    ],
    "names": Annotated[list[str] | None, Option("--from", metavar="NAMES", help="Mined corpora. [default: all]")],
    "meaning": Annotated[bool, Option(help="Use sentence embeddings in the score.")],
    "entailment": Annotated[
        bool, Option(help="In English, also ask whether each phrase implies the other. It is slower.")
    ],
    "rank_by": Annotated[
        Literal["score", "probability"], Option(help="By our estimate of people's ratings, or by probability.")
    ],
    "lm": LanguageModel,
    "sense": Annotated[bool, Option(help="Keep to the sense that a phrase has in its sentence.")],
    "alignments": Annotated[
        Path | None, Option(metavar="FILE", help="Pharaoh links between the words as they are spaced.")
    ],
    "first_index": Annotated[int, Option(min=0, max=1, metavar="N", help="What the links count from.")],
    "swap_links": Annotated[bool, Option("--swap-links", help="Each link names the second language's word first.")],
    "longest": Longest,
    "tokenised": Tokenised,
    "words_only": Annotated[bool, Option("--words-only", help="Paraphrase single words, not phrases.")],
    "min_probability": Annotated[
        float, Option(min=0, max=1, metavar="P", help="Leave out a word's less likely paraphrases.")
    ],
    "min_phrase_probability": Annotated[float, Option(min=0, max=1, metavar="P", help="The same for longer phrases.")],
    "beam": Annotated[int, Option(min=1, metavar="N", help="Hypotheses for each number of words covered.")],
    "distortion_limit": Annotated[int, Option(min=0, max=20, metavar="N", help="The longest jump.")],
    "target_model": Annotated[Path, Option("--lm", metavar="FILE", help="An ARPA model of the target language.")],
    "decoder_weights": Annotated[Path | None, Option("--weights", metavar="FILE", help="From `smt tune`.")],
    "source_language": SourceLanguage,
}
