"""`train` and `predict`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.cli import options as o
from parapivot.cli.experiment import score_rows
from parapivot.cli.output import print_json, print_table, say
from parapivot.cli.terminal import opened
from parapivot.text.amounts import plural
from parapivot.workflows.command_options import TrainOptions
from parapivot.workflows.options import DEFAULT_DB, TextSource

if TYPE_CHECKING:
    from parapivot.analysis.experiments.training import Training


def train(
    options: TrainOptions,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Choose the best recipe by validation, with or without paraphrases, and save its classifier.

    Example: parapivot train intents.model
    """
    from parapivot.analysis.experiments.naming import describe_model, describe_training
    from parapivot.workflows import experimenting

    with opened(db) as context:
        trained = experimenting.train(context, options)
    if as_json:
        print_json(
            trained.rows,
            chosen=trained.chosen,
            threshold=trained.model.threshold,
            test=trained.test,
            file=str(options.path),
            seed=options.seed,
            notes=trained.notes,
        )
    else:
        print_table(score_rows(trained.rows))
    for note in trained.notes:
        say(note)
    say(f"These are validation scores, seed {options.seed}. They picked the winner, so its own is a little too high.")
    say(_describe_threshold(trained))
    if trained.test:
        say(_describe_test(trained.test, trained.test_utterances))
    best = next(row for row in trained.rows if row["condition"] == trained.chosen)
    say(f"The best model uses {describe_model(best)}, and was trained on {describe_training(trained.chosen)}.")
    say(f"Saved it to {options.path}")


def _describe_threshold(trained: "Training") -> str:
    if not trained.model.threshold:
        return "The model labels every text that is not empty, however unsure it is."
    sentence = f"The model gives no label where its confidence is under {trained.model.threshold:g}."
    if trained.right_answers_lost is None:
        return sentence
    lost = f"{trained.right_answers_lost:.0%}"
    return f"{sentence} In validation that cost {lost} of its right answers. --threshold moves it."


def _describe_test(test: Row, count: int) -> str:
    words = f"On {plural(count, 'test utterance')}: macro F1 {test['macro_f1']:.4f}, micro F1 {test['micro_f1']:.4f}."
    if own := test.get("out_of_scope"):
        words += (
            f" It answers {own['right']:.0%} of them rightly and {own['wrong']:.0%} wrongly. Of the "
            f"{own['messages']:,} that are out of scope, {own['recall']:.0%} get no answer, as they should."
        )
    return words


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="The model's file.")],
    source: TextSource,
    file: Annotated[str | None, Argument(metavar="FILE_OR_TEXT", help="A file of texts, or one text.")] = None,
    text: Annotated[
        list[str] | None, Option("--text", metavar="TEXT", help="A text to label, even if it looks like a file's name.")
    ] = None,
    threshold: Annotated[
        float | None,
        Option(
            metavar="0..1",
            min=0,
            max=1,
            help="Give no label below this confidence. 0 always gives one. [default: the model's own]",
        ),
    ] = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Label texts with a trained model. It needs no store, and translates nothing.

    A text gets no label if it is empty, or if the model's confidence is under the threshold.

    Example: parapivot predict intents.model "where is my parcel"
    """
    from parapivot.workflows import predicting

    if file is None and not text:
        raise InputError("Give a file or a text to label.")
    path = Path(file) if file is not None and _names_a_file(file) else None
    texts = [*(text or ()), *([] if path or file is None else [file])]
    rows, threshold = predicting.predict(model, texts, path, source, threshold)
    if as_json:
        return print_json(rows, threshold=threshold)
    print_table([row | {"labels": row["labels"] or "(no label)"} for row in rows])
    if unsure := sum(not row["labels"] and bool(row["text"].strip()) for row in rows):
        say(f"{plural(unsure, 'text')} got no label, for a confidence under {threshold:g}. --threshold moves that.")


def _names_a_file(argument: str) -> bool:
    """A mistyped path must be an error, not a text to label."""
    # Unlike Path.exists, this takes a text that is too long to be a name.
    exists = os.path.exists(argument)  # noqa: PTH110
    return exists or bool(re.fullmatch(r"\S*\w\.\w{2,6}|.*\.(csv|tsv|xlsx|jsonl?|txt|ya?ml|gz)", argument))
