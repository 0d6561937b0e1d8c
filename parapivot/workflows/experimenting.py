"""Testing whether paraphrases help, and training a classifier to keep."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.exporting import choose_for_export, drop_unfit, exports_weights, own_extension
from parapivot.analysis.choosing.selection import UNFIT_FOR_FORMAT, Selection
from parapivot.analysis.experiments import training
from parapivot.analysis.experiments.comparison import Design, compare
from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.features import available_features, choose_features
from parapivot.analysis.experiments.model import Model
from parapivot.analysis.experiments.paper import reproduce
from parapivot.analysis.experiments.results import Result, save_result
from parapivot.analysis.experiments.study import Study
from parapivot.analysis.experiments.task import FEWEST_UTTERANCES, Scope, make_task
from parapivot.analysis.judging.rules.pair import VERSION
from parapivot.analysis.judging.usability import judge_identity
from parapivot.analysis.sources import source_of
from parapivot.analysis.sources.base import Scene
from parapivot.analysis.sources.supplying import open_suppliers
from parapivot.basics.about import only
from parapivot.basics.errors import InputError, TooLittleData, UnfinishedCrawl
from parapivot.basics.records import FREE, WRITTEN, Row
from parapivot.files.targets import check_target
from parapivot.models.onnx.encoder import Encoder
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.decisions import out_of_scope_texts
from parapivot.text.amounts import plural
from parapivot.text.glossary import Glossary
from parapivot.workflows.command_options import ExperimentOptions, TrainOptions
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import open_dataset, prepare_choice
from parapivot.workflows.options import Choosing, Judging, Learning, Names, listed
from parapivot.workflows.suggestions import export_command
from parapivot.workflows.word_lists import open_glossary, read_terms


def _scope(learning: Learning, threshold: float | None, unscored: Names = None) -> Scope:
    ignored = tuple(read_terms(learning.ignore_list)) if learning.ignore_list else ()
    return Scope(
        tuple(listed(learning.exclude_label)), tuple(listed(unscored)), learning.single_label, ignored, threshold
    )


def _study(
    context: Context,
    data: Dataset,
    scope: Scope,
    judging: Judging,
    prepare: Callable[[], Checked],
    to_keep: bool = False,
    is_reproduction: bool = False,
) -> Study:
    """Only a classifier `to_keep` reads the labels' names by itself if the export has rows that teach them."""
    task = make_task(data, scope)
    if left := data.still_to_crawl():
        raise UnfinishedCrawl(
            f"The crawl is unfinished, with {plural(left, 'paraphrase')} to go, so a figure would mislead. Repeat "
            "the `run` or `crawl` command to finish it, or choose finished routes with --pivot, --engine or --route."
        )
    scene = Scene(context.store, data.corpus, data.utterances, judging.embedding_model, context.progress)
    suppliers = open_suppliers(scene, {route.pivot for route in data.routes})
    reads_names = to_keep or not any(source_of(route).teaches_names for route in data.routes)
    strays = out_of_scope_texts(context.store, data.corpus)
    return Study(task, prepare, context.progress, suppliers, reads_names, strays, is_reproduction)


def _without_unfit(checked: Checked, selection: Selection) -> Checked:
    """What the file's format cannot hold must not count in its favour."""
    unfit = np.flatnonzero(selection.verdicts == UNFIT_FOR_FORMAT).tolist()
    return checked.with_refused({**checked.refused, **dict.fromkeys(unfit, UNFIT_FOR_FORMAT)})


def _as_exported(context: Context, data: Dataset, options: ExperimentOptions) -> Checked:
    checked = prepare_choice(context, data, options)
    if options.shots or options.protocol == "paper":
        return checked
    drop_unfit(checked, selection := choose_for_export(checked, options))
    return _without_unfit(checked, selection)


def describe_export(data: Dataset, judging: Judging, expansion: Expansion) -> Row:
    """All that decides which of a dataset's rows an export holds, and what they weigh."""
    terms = (open_glossary(judging.glossary) or Glossary(data.glossary())).terms
    model = judging.embedding_model and Encoder(judging.embedding_model).identity
    checks = {"rules": VERSION, "judge": judging.judge and judge_identity(), "embedding_model": model}
    glossary = sha256(repr(terms).encode()).hexdigest()[:12]
    if data.out_of_scope:
        checks["out_of_scope"] = ", ".join(sorted(data.out_of_scope))
    return checks | asdict(expansion.choosing) | {"glossary": glossary, "weighted": expansion.weighted}


def _save(context: Context, data: Dataset, result: Result, judging: Judging, expansion: Expansion | None) -> Result:
    """`expansion` is given if the result is about an export. Each best recipe gets the command that exports it."""
    if expansion:
        result.settings["export"] = describe_export(data, judging, expansion)
        for best in filter(None, (each["best"] for each in result.advice)):
            path = Path(f"{data.corpus.name}-{best['name']}{own_extension(data)}")
            is_every_route = data.wanted is None and len(best["routes"]) == len(data.routes)
            choosing, routes = (
                replace(expansion.choosing, keep=best["keep"]),
                None if is_every_route else best["routes"],
            )
            best["command"] = export_command(context, data.corpus, path, judging, choosing, routes)
    save_result(data, result)
    return result


def experiment(context: Context, options: ExperimentOptions) -> Result:
    is_paper, choosing = options.protocol == "paper", only(Choosing, options)
    if sum(map(bool, (options.folds, options.shots, is_paper))) > 1:
        raise InputError("Choose one of --folds, --shots and --protocol paper.")
    if is_paper and (choosing != Choosing() or options.weights is False or not options.checks):
        raise InputError("The paper's protocol has its own conditions. Leave out the options that choose paraphrases.")
    if is_paper and options.threshold is not None:
        raise InputError("The paper's classifier always gives a label. Leave out --threshold.")
    if not is_paper and options.svm_order != 1:
        raise InputError("--svm-order goes with --protocol paper.")
    if is_paper and not (options.pivot or options.route):
        options = replace(options, without=[*listed(options.without), WRITTEN, *FREE])
    scope = _scope(options, 0 if is_paper else options.threshold, options.unscored_label)
    data = open_dataset(context, options, how=options)
    prepare, language = partial(_as_exported, context, data, options), data.corpus.language
    study = _study(context, data, scope, options, prepare, is_reproduction=is_paper)
    chosen = choose_features(options.features, language, options.embedding_model)
    expansion = None
    if is_paper:
        offered = available_features(language, options.embedding_model, options.svm_order)
        result = reproduce(
            study, list(offered.values())[: list(offered).index(chosen.name) + 1], options.seed, options.extras
        )
    else:
        weighted = exports_weights(data) if options.weights is None else options.weights
        expansion = Expansion("checked" if options.checks else "all", weighted, choosing=choosing)
        design = Design(options.folds, options.shots, options.samples, options.seed)
        result = compare(study, chosen, expansion, design, options.extras, options.extras)
    return _save(context, data, result, options, expansion if options.checks else None)


def try_default_experiment(
    context: Context, checked: Checked, selection: Selection, judging: Judging, expansion: Expansion, seed: int
) -> Result | str:
    """The saved result, or why the corpus cannot have one."""
    data = checked.data
    if not len(data):
        return "There are no paraphrases to test."
    try:
        study = _study(context, data, Scope(), judging, lambda: _without_unfit(checked, selection))
        tested = study.task.test
        is_enough = len(tested) >= FEWEST_UTTERANCES and not study.task.is_out_of_scope[tested].all()
        design = Design(folds=None if is_enough else 5, seed=seed)
        result = compare(study, choose_features(None, data.corpus.language, judging.embedding_model), expansion, design)
    except (TooLittleData, UnfinishedCrawl) as error:
        return str(error)
    return _save(context, data, result, judging, expansion)


def train(context: Context, options: TrainOptions) -> training.Training:
    scope, data = (
        _scope(options, options.threshold),
        open_dataset(context, options, needs_paraphrases=False, how=options),
    )
    check_target(context.store, options.path)
    if options.path.exists():
        Model.check_replaceable(options.path)
    language, model = data.corpus.language, options.embedding_model
    offered = available_features(language, model).values()
    candidates = [choose_features(options.features, language, model)] if options.features else list(offered)
    trained = training.train(
        _study(context, data, scope, options, partial(prepare_choice, context, data, options), to_keep=True),
        candidates,
        options.seed,
    )
    trained.model.save(options.path)
    return trained
