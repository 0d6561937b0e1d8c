"""The default experiment: do the added rows that an export would hold help a classifier?"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from parapivot.analysis.experiments import folds as splitting
from parapivot.analysis.experiments.answering import answer
from parapivot.analysis.experiments.benchmarked import MOST_EXAMPLES_A_LABEL, describe_benchmark
from parapivot.analysis.experiments.curves import curve_point, learning_curves
from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.features import ByCentres, Features, available_features
from parapivot.analysis.experiments.folds import Fold, enough_of
from parapivot.analysis.experiments.out_of_scope import count_answers
from parapivot.analysis.experiments.recipes import choose_recipes, routes_by_source
from parapivot.analysis.experiments.results import Result, describe_settings, judge_gain
from parapivot.analysis.experiments.scoring import Scorer
from parapivot.analysis.experiments.slots import compare_taggers
from parapivot.analysis.experiments.study import Condition, Study
from parapivot.analysis.experiments.task import FEWEST_UTTERANCES, Task
from parapivot.analysis.experiments.verdict import ModelKind, advise
from parapivot.analysis.sources import source_of
from parapivot.analysis.sources.base import Source
from parapivot.basics.errors import TooLittleData
from parapivot.basics.records import Row

# Small corpora are cheap to run again, and their folds vary the most.
_REPEATED_BELOW = 1000
MOST_LABELS_TO_FIT = 500


@dataclass(frozen=True)
class Design:
    # Asking for folds means cross-validation even where the corpus has a test split.
    folds: int | None = None
    shots: int | None = None
    samples: int = 5
    seed: int = 0


def make_folds(task: Task, design: Design) -> tuple[list[Fold], str]:
    """Returns the folds, and says in words what they are."""
    if design.shots:
        tested = "the test split" if task.test else "a held-out third"
        method = f"{design.samples} samples of up to {design.shots} utterances per label, tested on {tested}"
        return splitting.few_shot(task, design.shots, design.samples, design.seed), method
    if task.test and not design.folds:
        if len(task.test) < FEWEST_UTTERANCES:
            raise TooLittleData(f"Too few examples: {len(task.test)} test utterances. Cross-validate with --folds 5.")
        return [splitting.own_split(task, design.seed)], f"the corpus's own {len(task.test):,} test utterances"
    count, repeats = design.folds or 5, 3 if len(task.train) < _REPEATED_BELOW else 1
    method = f"{count}-fold cross-validation on {len(task.train):,} utterances" + f", {repeats} times" * (repeats > 1)
    return splitting.cross_validation(task, task.train, count, repeats, design.seed), method


def compare(
    study: Study, features: Features, expansion: Expansion, design: Design, curves: bool = True, recipes: bool = True
) -> Result:
    task = study.task
    folds, method = make_folds(task, design)
    notes = _check_folds(task, folds)
    words = available_features(task.data.corpus.language, None)["words"]
    if len(task.labels) > MOST_LABELS_TO_FIT:
        words, features = ByCentres(**vars(words)), ByCentres(**vars(features))
    kinds: dict[ModelKind, Features] = {"words": words, "embeddings" if features.models else "words": features}
    beside = [Condition("words:none", words), Condition("words:paraphrases", words, expansion, "words:none")]
    main = [Condition("none", features), Condition("paraphrases", features, expansion, "none")]
    conditions = main if features == words else [*beside, *main]
    answered = iter(answer(study, [(condition, fold) for condition in conditions for fold in folds], design.seed))
    answers = {condition.name: [next(answered) for _ in folds] for condition in conditions}
    given = {name: [each.given for each in own] for name, own in answers.items()}
    rows = Scorer(task, folds, design.seed).table(conditions, given)
    answer_curves = count_answers(task, folds, answers, rows, design.seed)
    is_export, bests = expansion.source == "checked", list[Row | None]([None] * len(kinds))
    if is_export and recipes:
        bests = choose_recipes(study, list(kinds.values()), expansion, folds, design.seed)
    size = round(sum(len(fold.train) for fold in folds) / len(folds))
    is_like_benchmarks = is_export and size <= MOST_EXAMPLES_A_LABEL * len(task.labels)
    sources = _sources_in_use(study, expansion, folds[0]) if is_like_benchmarks else []

    def advice_for(kind: ModelKind, row: Row, best: Row | None, used: Sequence[Fold] = folds) -> Row:
        # With few shots, much of the interval comes from the samples, and a larger test would not narrow that.
        tested = 0 if design.shots else len({position for fold in used for position in fold.test})
        return advise(kind, row, best, tested, describe_benchmark(kind, sources))

    advice = list(map(advice_for, kinds, rows[1::2][-len(kinds) :], bests))
    if is_export and (tagged := compare_taggers(study, expansion, folds, design.seed)):
        scores = {name: tagged[name] for name in ("without", "with")}
        advice.append(advice_for("slots", tagged, None, enough_of(folds)) | scores)
    points = []
    if curves:
        sizes = [size // part for part in (8, 4, 2) if size // part >= 10]
        points = learning_curves(study, main, enough_of(folds), sizes, design.seed)
        points += [curve_point(row["condition"], size, row) for row in rows[-2:]]
    notes += _notes_on(task, design, folds)
    settings = describe_settings(
        task,
        design.seed,
        protocol="standard",
        design=asdict(design),
        features=asdict(features),
        expansion={name: value for name, value in vars(expansion).items() if name != "choosing"}
        | asdict(expansion.choosing),
    )
    verdict, method = " ".join(each["sentence"] for each in advice), f"{method}; {_describe(expansion)}"
    outcome, _ = judge_gain(rows[-1])
    findings = {"answer_curves": answer_curves} if answer_curves else {}
    return Result(
        rows, outcome, verdict, "paraphrases", method, settings, [*study.notes, *notes], points, findings, advice
    )


def _sources_in_use(study: Study, expansion: Expansion, fold: Fold) -> list[Source]:
    """A source whose every candidate is left out must not get the credit for its benchmark."""
    routes = study.task.data.routes
    return [
        source_of(routes[min(own)])
        for own in routes_by_source(routes).values()
        if any(study.expander.texts(fold, replace(expansion, routes=own)).values())
    ]


def _notes_on(task: Task, design: Design, folds: list[Fold]) -> list[str]:
    if design.shots:
        return ["One sample cannot show how much samples vary, so it gives no verdict. Raise --samples."] * (
            design.samples == 1
        )
    left_out = max(
        len(task.train) - (0 if fold.test == task.test else len(fold.test)) - len(fold.train) for fold in folds
    )
    return [f"Training utterances left out of a fold for equalling a test text: up to {left_out:,}."] * bool(left_out)


def _describe(expansion: Expansion) -> str:
    how = expansion.choosing
    checked = f"the rows of an export with --per-utterance {how.per_utterance} and --keep {how.keep}"
    checked += ", balanced" * how.balance
    checked = "the rows that people accepted" if how.reviewed else checked
    which = checked if expansion.source == "checked" else "every candidate, unchecked"
    return which + (", weighted" if expansion.weighted else ", unweighted")


def _check_folds(task: Task, folds: list[Fold]) -> list[str]:
    # Giving no label takes no training example.
    in_scope = [[position for position in fold.test if not task.is_out_of_scope[position]] for fold in folds]
    if not any(in_scope):
        raise TooLittleData(
            "Every test utterance is out of scope, so a model that never answers would look perfect. "
            "Add test utterances that have intents, or cross-validate with --folds 5."
        )
    unlearnable = sum(
        (~(task.truth[tested] & task.truth[fold.train].any(axis=0)).any(axis=1)).sum()
        for fold, tested in zip(folds, in_scope, strict=True)
    )
    share = unlearnable / sum(map(len, in_scope))
    if share > 0.5:
        raise TooLittleData(
            f"{share:.0%} of the tested utterances have labels that their training side lacks. "
            "Check that the labels are spelt alike, and that no label lies within one dialogue."
        )
    notes = [f"Tested utterances whose labels their training side lacks: {share:.1%}."] if unlearnable else []
    units = len({task.unit(position) for fold in folds for position in fold.test})
    if units < FEWEST_UTTERANCES:
        notes.append(f"Dialogues or distinct texts tested: only {units}, which widens the intervals.")
    return notes
