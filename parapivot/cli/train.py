"""`train` and `predict`."""

import os
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from parapivot.basics.errors import InputError
from parapivot.cli import options as o
from parapivot.cli.experiment import score_row
from parapivot.cli.output import print_json, print_result, print_table, say
from parapivot.cli.terminal import opened
from parapivot.text.amounts import plural
from parapivot.workflows.command_options import TrainOptions
from parapivot.workflows.options import DEFAULT_DB, TextSource


def train(
    options: TrainOptions,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Choose the best recipe by validation, with or without paraphrases, and save its classifier.

    Example: parapivot train intents.model
    """
    from parapivot.workflows import experimenting

    with opened(db) as context:
        trained = experimenting.train(context, options)
    if as_json:
        print_json(
            trained.rows,
            chosen=trained.chosen,
            test=trained.test,
            file=str(options.path),
            seed=options.seed,
            notes=trained.notes,
        )
    else:
        print_table([score_row(row) for row in trained.rows])
    for note in trained.notes:
        say(note)
    say(f"These are validation scores, seed {options.seed}. They picked the winner, so its own is a little too high.")
    if trained.test:
        scores = f"macro F1 {trained.test['macro_f1']:.4f}, micro F1 {trained.test['micro_f1']:.4f}"
        say(f"On {plural(trained.test_utterances, 'test utterance')}: {scores}.")
    say(f"Saved {trained.chosen}, {trained.model.features.describe()}, to {options.path}")


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="The model's file.")],
    source: TextSource,
    file: Annotated[str | None, Argument(metavar="FILE_OR_TEXT", help="A file of texts, or one text.")] = None,
    text: Annotated[
        list[str] | None, Option("--text", metavar="TEXT", help="A text to label, even if it looks like a file's name.")
    ] = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Label texts with a trained model. It needs no store, and translates nothing.

    Example: parapivot predict intents.model "where is my parcel"
    """
    from parapivot.workflows import predicting

    if file is None and not text:
        raise InputError("Give a file or a text to label.")
    path = Path(file) if file is not None and _names_a_file(file) else None
    texts = [*(text or ()), *([] if path or file is None else [file])]
    print_result(as_json, predicting.predict(model, texts, path, source))


def _names_a_file(argument: str) -> bool:
    """A mistyped path must be an error, not a text to label."""
    # Unlike Path.exists, this takes a text that is too long to be a name.
    exists = os.path.exists(argument)  # noqa: PTH110
    return exists or bool(re.fullmatch(r"\S*\w\.\w{2,6}|.*\.(csv|tsv|xlsx|jsonl?|txt|ya?ml|gz)", argument))
