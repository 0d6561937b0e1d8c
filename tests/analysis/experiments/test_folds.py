"""Nothing that a fold tests reaches its training. The corpora are made up."""

import pytest

from parapivot.analysis.choosing.checked import check
from parapivot.analysis.experiments import folds
from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.study import Study
from tests.examples import ROWS
from tests.made_up import random_labels
from tests.project import NO_JUDGE, UNJUDGED
from tests.tasks import task_of


def assert_chance(result):
    for row in result["rows"]:
        assert row["micro_f1"] < 1 / 3 + 0.1, row["condition"]


@pytest.mark.parametrize(
    "options", [UNJUDGED, ["--no-checks"], [*UNJUDGED, "--shots", 20], ["--protocol", "paper"]], ids=str
)
def test_random_labels_give_chance_in_every_condition(project, options):
    project.add_trips(random_labels())
    result = project.json("experiment", *NO_JUDGE, *options)
    assert_chance(result)
    assert result["outcome"] == "cannot tell"


def test_a_planted_leak_fails_that_test(project, monkeypatch):
    honest = Study.training_rows

    def with_test_paraphrases(study, fold, expansion):
        leaky = folds.Fold(fold.repeat, fold.train + fold.test, fold.test)
        originals = honest(study, folds.Fold(0, fold.test, []), Expansion())
        return {key: weight for key, weight in honest(study, leaky, expansion).items() if key not in originals}

    monkeypatch.setattr(Study, "training_rows", with_test_paraphrases)
    project.add_trips(random_labels())
    with pytest.raises(AssertionError, match="paraphrases"):
        assert_chance(project.json("experiment", "--no-extras", *UNJUDGED))


def test_folds_keep_groups_and_equal_texts_apart_from_training(project):
    rows = [
        (f"text number {index % 50}" + "!" * (index // 50), "ab"[index % 2], f"d{index // 6}") for index in range(120)
    ]
    project("import", project.write_csv("u.csv", rows, ("text", "label", "dialogue")))
    project.add_trips([("text number 1", "b", "de", f"Text number {index}.") for index in range(2, 50)])
    task = task_of(project)
    study = Study(task, pytest.fail)
    made = folds.cross_validation(task, task.train, 5, 2, seed=0)
    assert sorted(position for fold in made[:5] for position in fold.test) == task.train
    for fold in [*made, *folds.few_shot(task, 5, 3, seed=0)]:
        assert not {rows[p][2] for p in fold.train} & {rows[p][2] for p in fold.test}
        places = study.training_rows(fold, Expansion("all"))
        trained = {list(study._texts)[text].lower().strip(".!") for text, _ in places}
        assert not trained & {rows[p][0].strip("!") for p in fold.test}
    assert all(len(fold.train) == 10 for fold in folds.few_shot(task, 5, 3, seed=0))
    assert all(len(fold.train) == 12 for fold in folds.paper_folds(task, seed=0))


def test_label_aware_checks_see_the_training_fold_alone(project):
    """Changing the test utterances' labels must change nothing that is trained on."""
    project.add_trips([(text, label, "de", f"{text} And a refund.") for text, label in ROWS])
    task = task_of(project)
    fold = folds.cross_validation(task, task.train, 2, 1, seed=0)[0]
    before = Study(task, lambda: check(task.data)).training_rows(fold, Expansion("checked"))
    project.add_trips(
        [
            (text, "refund_status" if p in fold.test else label, "de", f"{text} And a refund.")
            for p, (text, label) in enumerate(ROWS)
        ]
    )
    changed = task_of(project)
    assert changed.truth.sum(axis=0).max() > 50 and len(fold.train) < len(before) < 2 * len(fold.train)
    assert Study(changed, lambda: check(changed.data)).training_rows(fold, Expansion("checked")) == before
