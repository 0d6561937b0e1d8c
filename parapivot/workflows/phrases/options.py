"""The options of `phrases` and `smt`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from parapivot.basics.about import About
from parapivot.workflows.options import EmbeddingModel, Encoded, Names

Top = Annotated[int, About("The most paraphrases to give for each.", "N", 1, 10_000)]
Longest = Annotated[int, About("The most tokens in a phrase.", "N", 1, 10)]
IsTokenised = Annotated[bool, About("The text is tokenised already, so split it only at spaces.")]
LanguageModelName = Annotated[
    str | None, About("An ARPA file, or a neural model such as distilbert/distilgpt2.", "MODEL")
]
SourceLanguage = Annotated[str, About("The source language, for tokenising.", "CODE", flag="--language")]


@dataclass(kw_only=True)
class Mined:
    """Which mined corpora to take phrases from."""

    phrase_language: Annotated[
        str | None, About("The phrases' language. [default: the one mined, or en]", "CODE", flag="--language")
    ] = None
    names: Annotated[Names, About("The mined corpora to use. [default: all]", "NAMES", flag="--from")] = None


@dataclass(kw_only=True)
class Rating:
    meaning: Annotated[bool, About("Use sentence embeddings in the score.")] = True
    entailment: Annotated[bool, About("In English, also ask whether each phrase implies the other. It is slower.")] = (
        True
    )
    embedding_model: EmbeddingModel = None


@dataclass(kw_only=True)
class Rewording:
    rank_by: Annotated[
        Literal["score", "probability"],
        About("Sort by an estimate of how people would rate each paraphrase, or by its probability in the corpus."),
    ] = "score"
    lm: LanguageModelName = None
    sense: Annotated[bool, About("Keep to the sense that a phrase has in its sentence.")] = True


@dataclass(kw_only=True)
class Links:
    alignments: Annotated[
        Path | None,
        About(
            "Your own word alignments, such as `0-0 1-2`, a line for each sentence. Words are split at spaces.", "FILE"
        ),
    ] = None
    first_index: Annotated[int, About("The number that the alignments give a sentence's first word.", "N", 0, 1)] = 0
    swap_links: Annotated[bool, About("Each link names the second language's word first.")] = False


@dataclass(kw_only=True)
class Aligning(Encoded, Links):
    longest: Longest = 5
    tokenised: IsTokenised = False


@dataclass(kw_only=True)
class Widening:
    words_only: Annotated[bool, About("Paraphrase single words, not phrases.")] = False
    min_probability: Annotated[
        float, About("Leave out a word's paraphrases that are less likely than this.", "P", 0, 1)
    ] = 0.02
    min_phrase_probability: Annotated[
        float, About("Leave out a longer phrase's paraphrases that are less likely than this.", "P", 0, 1)
    ] = 0.1
    tokenised: IsTokenised = False


@dataclass(kw_only=True)
class Searching:
    beam: Annotated[int, About("How many partial translations to keep at each step. More is slower.", "N", 1)] = 60
    distortion_limit: Annotated[int, About("The most source words that a translation may jump over.", "N", 0, 20)] = 4


@dataclass(kw_only=True)
class Decoding(Searching):
    target_model: Annotated[Path, About("An ARPA model of the target language.", "FILE", flag="--lm")]
    decoder_weights: Annotated[Path | None, About("The weights that `smt tune` wrote.", "FILE", flag="--weights")] = (
        None
    )
    source_language: SourceLanguage = "en"
    tokenised: IsTokenised = False
