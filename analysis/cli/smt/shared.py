"""Arguments that the translation commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Table = Annotated[Path, Argument(metavar="TABLE", help="A phrase table in Moses' format, gzipped or not.")]
Text = Annotated[Path, Argument(metavar="TEXT", help="Source sentences, one a line.")]
Source = Annotated[Path, Argument(metavar="SOURCE", help="Source sentences to train on, one a line.")]
Target = Annotated[Path, Argument(metavar="TARGET", help="Their translations.")]
Language = Annotated[str, Option("--language", metavar="CODE", help="The source language, for tokenising.")]
TargetLanguage = Annotated[str, Option("--target-language", metavar="CODE", help="The translations' language.")]
LeastProbability = Annotated[
    float, Option("--min-probability", min=0, max=1, metavar="P", help="Leave out a word's less likely paraphrases.")
]
LeastForPhrases = Annotated[
    float, Option("--min-phrase-probability", min=0, max=1, metavar="P", help="The same for longer phrases.")
]
WordsOnly = Annotated[bool, Option("--words-only", help="Paraphrase single words, not phrases.")]
Model = Annotated[Path, Option("--lm", metavar="FILE", help="An ARPA model of the target language.")]
Weights = Annotated[Path | None, Option("--weights", metavar="FILE", help="From `smt tune`.")]
Beam = Annotated[int, Option("--beam", min=1, metavar="N", help="Hypotheses for each number of words covered.")]
Distortion = Annotated[int, Option("--distortion-limit", min=0, max=20, metavar="N", help="The longest jump.")]
Rounds = Annotated[int, Option("--rounds", min=1, max=100, metavar="N", help="The most rounds of tuning.")]
