"""Testing whether paraphrases help, and training a classifier to keep."""

from pathlib import Path

from parapivot.analysis.experiments import training
from parapivot.analysis.experiments.comparison import Design, compare
from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.features import available_features, choose_features
from parapivot.analysis.experiments.model import Model
from parapivot.analysis.experiments.paper import reproduce
from parapivot.analysis.experiments.results import Result, save_result
from parapivot.analysis.experiments.study import Study
from parapivot.analysis.experiments.task import FEWEST_UTTERANCES, Scope, make_task
from parapivot.analysis.exporting import exports_weights, own_extension
from parapivot.analysis.finding.searching import open_finder
from parapivot.analysis.judging import Judged
from parapivot.analysis.store.dataset import Dataset
from parapivot.analysis.targets import check_target
from parapivot.crawler.errors import InputError, TooLittleData, UnfinishedCrawl
from parapivot.crawler.records import FOUND_ROUTE
from parapivot.crawler.text.amounts import plural
from parapivot.workflows.commands import command_line
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import judge_dataset, open_dataset
from parapivot.workflows.options import Choosing, Judging, Learning, Names, Subset, Testing, listed
from parapivot.workflows.word_lists import read_terms


def _scope(learning: Learning, unscored: Names = None) -> Scope:
    ignored = tuple(read_terms(learning.ignore_list)) if learning.ignore_list else ()
    return Scope(tuple(listed(learning.exclude_label)), tuple(listed(unscored)), learning.single_label, ignored)


def _study(context: Context, data: Dataset, scope: Scope, judging: Judging, judged: Judged | None = None) -> Study:
    task = make_task(data, scope)
    if left := data.still_to_crawl():
        raise UnfinishedCrawl(
            f"The crawl is unfinished, with {plural(left, 'paraphrase')} to go, so a figure would mislead. Repeat "
            "the `run` or `crawl` command to finish it, or choose finished routes with --pivot, --engine or --route."
        )
    model, has_found = judging.embedding_model, FOUND_ROUTE in data.routes
    finder = open_finder(context.store, data.corpus, data.utterances, model, context.progress) if has_found else None
    return Study(task, lambda: judged or judge_dataset(context, data, judging), context.progress, finder)


def _save(context: Context, data: Dataset, result: Result, judging: Judging, choosing: Choosing) -> Result:
    """Each best recipe gets the command that exports it."""
    for best in filter(None, (each["best"] for each in result.advice)):
        words = ["export", f"{data.corpus.name}-{best['keep']}{own_extension(data)}", "--keep", best["keep"]]
        is_every_route = data.wanted is None and len(best["routes"]) == len(data.routes)
        words += [] if is_every_route else ["--route", ",".join(best["routes"])]
        words += ["--per-utterance", str(choosing.per_utterance)] * (choosing.per_utterance != Choosing().per_utterance)
        words += ["--balance"] * choosing.balance + ["--no-judge"] * (not judging.judge)
        for option, value in (("--embedding-model", judging.embedding_model), ("--glossary", judging.glossary)):
            words += [option, str(value)] if value else []
        best["command"] = command_line(context, data.corpus, *words)
    save_result(data, result)
    return result


def experiment(
    context: Context,
    subset: Subset,
    judging: Judging,
    choosing: Choosing,
    learning: Learning,
    testing: Testing,
    seed: int,
) -> Result:
    is_paper = testing.protocol == "paper"
    if sum(map(bool, (testing.folds, testing.shots, is_paper))) > 1:
        raise InputError("Choose one of --folds, --shots and --protocol paper.")
    if is_paper and (choosing != Choosing() or testing.weights is False or not testing.checks):
        raise InputError("The paper's protocol has its own conditions. Leave out the options that choose paraphrases.")
    if not is_paper and testing.svm_order != 1:
        raise InputError("--svm-order goes with --protocol paper.")
    scope, data = _scope(learning, testing.unscored_label), open_dataset(context, subset, how=judging)
    study, language = _study(context, data, scope, judging), data.corpus.language
    chosen = choose_features(learning.features, language, judging.embedding_model)
    if is_paper:
        offered = available_features(language, judging.embedding_model, testing.svm_order)
        result = reproduce(study, list(offered.values())[: list(offered).index(chosen.name) + 1], seed, testing.extras)
    else:
        weighted = exports_weights(data) if testing.weights is None else testing.weights
        expansion = Expansion("checked" if testing.checks else "all", weighted, choosing=choosing)
        design = Design(testing.folds, testing.shots, testing.samples, seed)
        result = compare(study, chosen, expansion, design, testing.extras, testing.extras)
    return _save(context, data, result, judging, choosing)


def try_default_experiment(
    context: Context, judged: Judged, judging: Judging, expansion: Expansion, seed: int
) -> Result | str:
    """The saved result, or why the corpus cannot have one."""
    data = judged.data
    if not len(data):
        return "There are no paraphrases to test."
    try:
        study = _study(context, data, Scope(), judging, judged)
        design = Design(folds=5 if len(study.task.test) < FEWEST_UTTERANCES else None, seed=seed)
        result = compare(study, choose_features(None, data.corpus.language, judging.embedding_model), expansion, design)
    except (TooLittleData, UnfinishedCrawl) as error:
        return str(error)
    return _save(context, data, result, judging, expansion.choosing)


def train(
    context: Context, path: Path, subset: Subset, judging: Judging, learning: Learning, seed: int
) -> training.Training:
    scope, data = _scope(learning), open_dataset(context, subset, needs_paraphrases=False, how=judging)
    check_target(context.store, path)
    if path.exists():
        Model.check_replaceable(path)
    language, model = data.corpus.language, judging.embedding_model
    offered = available_features(language, model).values()
    candidates = [choose_features(learning.features, language, model)] if learning.features else list(offered)
    trained = training.train(_study(context, data, scope, judging), candidates, seed)
    trained.model.save(path)
    return trained
