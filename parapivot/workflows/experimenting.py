"""Testing whether paraphrases help, and training a classifier to keep."""

from pathlib import Path

from parapivot.analysis.experiments import training
from parapivot.analysis.experiments.comparison import Design, compare
from parapivot.analysis.experiments.features import available_features, choose_features
from parapivot.analysis.experiments.model import Model
from parapivot.analysis.experiments.paper import reproduce
from parapivot.analysis.experiments.results import Result, save_result
from parapivot.analysis.experiments.study import Expansion, Study
from parapivot.analysis.experiments.task import FEWEST_UTTERANCES, Scope, make_task
from parapivot.analysis.judging import Judged
from parapivot.analysis.store.dataset import Dataset
from parapivot.analysis.targets import check_target
from parapivot.crawler.errors import InputError, TooLittleData, UnfinishedCrawl
from parapivot.crawler.text.amounts import plural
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
            f"The crawl is unfinished, with {plural(left, 'paraphrase')} to go, so a figure would mislead. Finish it "
            "with `parapivot crawl`, or choose finished routes with --pivot, --engine or --route."
        )
    return Study(task, lambda: judged or judge_dataset(context, data, judging), context.progress)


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
    if is_paper and (choosing != Choosing() or not testing.weights or not testing.checks):
        raise InputError("The paper's protocol has its own conditions. Leave out the options that choose paraphrases.")
    if not is_paper and testing.svm_order != 1:
        raise InputError("--svm-order goes with --protocol paper.")
    scope, data = _scope(learning, testing.unscored_label), open_dataset(context, subset)
    study, language = _study(context, data, scope, judging), data.corpus.language
    chosen = choose_features(learning.features, language, judging.embedding_model)
    if is_paper:
        offered = available_features(language, judging.embedding_model, testing.svm_order)
        result = reproduce(study, list(offered.values())[: list(offered).index(chosen.name) + 1], seed, testing.extras)
    else:
        expansion = Expansion("checked" if testing.checks else "all", testing.weights, **vars(choosing))
        design = Design(testing.folds, testing.shots, testing.samples, seed)
        result = compare(study, chosen, expansion, design, curves=testing.extras)
    save_result(data, result)
    return result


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
    save_result(data, result)
    return result


def train(
    context: Context, path: Path, subset: Subset, judging: Judging, learning: Learning, seed: int
) -> training.Training:
    scope, data = _scope(learning), open_dataset(context, subset, needs_paraphrases=False)
    check_target(context.store, path)
    if path.exists():
        Model.check_replaceable(path)
    language, model = data.corpus.language, judging.embedding_model
    offered = available_features(language, model).values()
    candidates = [choose_features(learning.features, language, model)] if learning.features else list(offered)
    trained = training.train(_study(context, data, scope, judging), candidates, seed)
    trained.model.save(path)
    return trained
