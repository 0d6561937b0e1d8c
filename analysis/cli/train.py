"""`train` and `predict`."""

import os
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from analysis.cli import shared
from analysis.cli.experiment import (
    Excluded,
    FeatureChoice,
    IgnoreList,
    SingleLabel,
    make_scope,
    opened_study,
    score_row,
)
from crawler.cli import options as o
from crawler.cli.output import plural, print_json, print_result, print_table, say
from crawler.errors import InputError

ModelPath = Annotated[Path, Argument(metavar="MODEL", help="The model's file.")]


def train(
    model: ModelPath,
    features: FeatureChoice = None,
    exclude_label: Excluded = None,
    single_label: SingleLabel = False,
    ignore_list: IgnoreList = None,
    engine: o.Engines = None,
    pivot: o.Pivots = None,
    route: o.Routes = None,
    embedding_model: shared.EmbeddingModel = None,
    seed: o.Seed = 0,
    corpus: o.CorpusName = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Choose the best recipe by validation, with or without paraphrases, and save its classifier.

    Example: parapivot train intents.model
    """
    from analysis.experiments import training
    from analysis.experiments.features import available_features, choose_features
    from analysis.experiments.model import Model
    from analysis.targets import check_target

    scope, wanted = (
        make_scope(exclude_label, None, single_label, ignore_list),
        shared.route_filter(engine, pivot, route),
    )
    with shared.opened_dataset(db, corpus, wanted, needs_paraphrases=False) as data:
        check_target(data.store, model)
        if model.exists():
            Model.check_replaceable(model)
        language = data.corpus.language
        offered = available_features(language, embedding_model).values()
        candidates = [choose_features(features, language, embedding_model)] if features else list(offered)
        with opened_study(data, wanted, scope, embedding_model) as study:
            trained = training.train(study, candidates, seed)
    trained.model.save(model)
    if as_json:
        print_json(
            trained.rows, chosen=trained.chosen, test=trained.test, file=str(model), seed=seed, notes=trained.notes
        )
    else:
        print_table([score_row(row) for row in trained.rows])
    for note in trained.notes:
        say(note)
    say(f"These are validation scores, seed {seed}. The best was chosen for its score, so it is a little high.")
    if trained.test:
        scores = f"macro F1 {trained.test['macro_f1']:.4f}, micro F1 {trained.test['micro_f1']:.4f}"
        say(f"On {plural(len(study.task.test), 'test utterance')}: {scores}.")
    say(f"Saved {trained.chosen}, {trained.model.features.describe()}, to {model}")


def predict(
    model: ModelPath,
    file: Annotated[str | None, Argument(metavar="FILE_OR_TEXT", help="A file of texts, or one text.")] = None,
    text: Annotated[
        list[str] | None, Option("--text", metavar="TEXT", help="A text, even if it looks like a file.")
    ] = None,
    text_column: o.TextColumn = None,
    header: o.Header = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Label texts with a trained model. It needs no store, and translates nothing.

    Example: parapivot predict intents.model "where is my parcel"
    """
    from analysis.experiments.model import Model
    from crawler.formats.base import ReadOptions
    from crawler.formats.registry import read_file

    if file is None and not text:
        raise InputError("Give a file or a text to label.")
    loaded, texts = Model.load(model), list(text or ())
    if file is not None and _names_a_file(file):
        options = o.given(text_column=text_column, header=header, sheet=sheet, encoding=encoding)
        reading = read_file(
            Path(file), ReadOptions(loaded.language, label_column="", split="test", skip_generated=False, **options)
        )
        texts += [each.text for each in reading.utterances]
        for reason, count in reading.skipped.items():
            say(f"Skipped {plural(count, 'row')}: {reason}.")
    elif file is not None:
        texts.append(file)
    print_result(
        as_json, [{"labels": labels, "text": each} for each, labels in zip(texts, loaded.label(texts), strict=True)]
    )


def _names_a_file(argument: str) -> bool:
    """A mistyped path must be an error, not a text to label."""
    # Unlike Path.exists, this takes a text that is too long to be a name.
    exists = os.path.exists(argument)  # noqa: PTH110
    return exists or bool(re.fullmatch(r"\S*\w\.\w{2,6}|.*\.(csv|tsv|xlsx|jsonl?|txt|ya?ml|gz)", argument))
