"""`phrases evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from parapivot.cli import options as o
from parapivot.cli.groups import add_commands
from parapivot.cli.output import print_result, say
from parapivot.cli.terminal import opened
from parapivot.text.amounts import plural
from parapivot.workflows.options import DEFAULT_DB, EmbeddingModel, Language, Seed
from parapivot.workflows.phrases.options import LanguageModelName, Links, Mined, Rating


def sheet(
    file: Annotated[Path, Argument(metavar="SHEET", help="A new .csv or .tsv file.")],
    phrases: Annotated[list[str], Argument(metavar="PHRASE...")],
    mined: Mined,
    contexts: Annotated[
        Path | None, Option(metavar="FILE", help="Sentences, one a line. [default: the mined ones]")
    ] = None,
    per_phrase: Annotated[int, Option(min=1, metavar="N", help="How many sentences to show each phrase in.")] = 5,
    lm: LanguageModelName = None,
    embedding_model: EmbeddingModel = None,
    seed: Seed = 0,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Write each condition's paraphrases in several contexts, shuffled and blind, to be judged.

    Example: parapivot phrases evaluate sheet sheet.csv "at work" "great care" --contexts news.txt
    """
    from parapivot.workflows.phrases.evaluating import write_sheet

    rating = Rating(embedding_model=embedding_model)
    with opened(db) as context:
        row, conditions = write_sheet(context, file, phrases, contexts, per_phrase, lm, mined, rating, seed)
    print_result(as_json, [row], conditions=conditions)
    say("Judges fill in meaning and grammar with y or n. Do not show them the key.")


def judged(
    files: Annotated[list[Path], Argument(metavar="SHEET...", help="A filled sheet, or a copy from each judge.")],
    key: Annotated[
        Path | None,
        Option(metavar="FILE", help="The key that was written with the sheet. [default: beside the first sheet]"),
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Score a filled sheet per condition. Accuracy is the share with every answer yes.

    Example: parapivot phrases evaluate judged sheet.csv
    """
    from parapivot.workflows.phrases.evaluating import score_sheets

    rows, blank = score_sheets(files, key)
    print_result(as_json, rows, not_judged=blank)
    say(f"Intervals: 95%, Wilson's. Rows not judged, and left out: {blank:,}.")


def ratings(
    file: Annotated[
        Path,
        Argument(
            metavar="FILE", help="A table with the columns phrase, paraphrase and rating, or PPDB's file of ratings."
        ),
    ],
    mined: Mined,
    rating: Rating,
    seed: Seed = 0,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Correlate the score and the probability with people's ratings.

    Example: parapivot phrases evaluate ratings rated.tsv
    """
    from parapivot.workflows.phrases.evaluating import compare_with_ratings

    with opened(db) as context:
        rows, facts = compare_with_ratings(context, file, mined, rating, seed)
    print_result(as_json, rows, **facts)
    say(f"The mined phrases cover {rows[0]['pairs']:,} of {plural(facts['rated'], 'rated pair')}. Intervals: 95%.")


def links(
    gold: Annotated[
        Path,
        Argument(metavar="GOLD", help="The right word links, such as 1-1 for a sure link and 2p3 for a possible one."),
    ],
    source: Annotated[Path, Argument(metavar="SOURCE", help="The gold sentences, tokenised.")],
    given: Links,
    translations: Annotated[
        Path | None,
        Argument(metavar="[PIVOT]", help="Their translations, unless SOURCE has `sentence ||| translation` lines."),
    ] = None,
    train: Annotated[
        tuple[Path, Path] | None, Option(metavar="SOURCE PIVOT", help="More text for the aligner to learn from.")
    ] = None,
    language: Language = None,
    pivot: Annotated[str, Option(metavar="CODE", help="The translations' language, to tokenise --train.")] = "en",
    as_json: o.AsJson = False,
) -> None:
    """Measure the alignment error rate of our links, or of those in --alignments.

    Example: parapivot phrases evaluate links gold.links gold.txt --train train.en train.fr --pivot fr
    """
    from parapivot.workflows.phrases.evaluating import measure_links

    rows, training_pairs = measure_links(gold, source, translations, train, language, pivot, given)
    print_result(as_json, rows, training_pairs=training_pairs)


app = Typer(
    help="Have people judge paraphrases, or compare with rated pairs or gold links.\n\n"
    "Example: parapivot phrases evaluate ratings rated.tsv",
    no_args_is_help=True,
)
add_commands(app, sheet, judged, ratings, links)
