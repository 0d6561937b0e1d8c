"""Giving no label, and counting the messages that should get none. The examples are model-written."""

import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, matthews_corrcoef
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import parapivot
from parapivot.analysis.experiments.folds import own_split
from parapivot.analysis.experiments.study import Study
from parapivot.analysis.experiments.threshold import Evidence, choose_threshold
from parapivot.analysis.experiments.verdict import advise
from parapivot.analysis.finding.doubts import denies_its_label, stands_apart
from parapivot.analysis.finding.labelling import unit
from parapivot.store.analysis.decisions import Decision, save_decisions
from tests.examples import ROWS
from tests.made_up import made_up_word
from tests.project import EXAMPLE, NO_JUDGE, ROOT, UNJUDGED
from tests.tasks import task_of

STRAYS = ["what is the capital of France", "play some jazz", "how long do I boil an egg", "who won the match", "qzx"]
PARCEL = "where has my parcel got to"


def topics(count, seed):
    """Texts of three words from one of four topics. No label covers the last topic."""
    vocabulary, generator = random.Random(0), random.Random(seed)
    words = [[made_up_word(vocabulary) for _ in range(12)] for _ in range(4)]
    return [[" ".join(generator.sample(own, 3)) for _ in range(count)] for own in words]


def import_test(project, rows, corpus, *options):
    project("import", project.write_csv("test.csv", rows), "--corpus", corpus, "--split", "test", *options)


@pytest.mark.parametrize("features", ["words", "full"])
def test_a_model_refuses_what_fits_no_label_without_having_seen_such_a_text(project, features):
    project("import", EXAMPLE)
    threshold = project.json("train", "m", "--features", features, *NO_JUDGE)["threshold"]
    texts = [PARCEL, *STRAYS[1::3], "", "  "] + STRAYS * (features == "full")
    options = [each for text in texts for each in ("--text", text)]
    first, *others = project.json("predict", "m", *options)["rows"]
    assert first["labels"] == ["track_order"] and first["confidence"] > threshold > 0
    assert all(row["labels"] == [] and row["confidence"] < threshold for row in others)
    assert "(no label)" in project("predict", "m", "qzx").stdout
    always = project.json("predict", "m", *options, "--threshold", 0)["rows"]
    assert [bool(row["labels"]) for row in always] == [bool(text.strip()) for text in texts]

    model = parapivot.load_model("m")
    assert model.predict([PARCEL, "qzx", None]) == ["track_order", None, None]
    assert model.predict([PARCEL], threshold=1) == [None] and model.predict([]) == []
    chances = model.predict_proba(texts)
    assert chances.sum(axis=1) == pytest.approx(1) and model.labels[chances[0].argmax()] == "track_order"
    with pytest.raises(parapivot.InputError, match="from 0 to 1"):
        model.predict(texts, threshold=50)


def test_the_test_set_is_counted_and_has_no_say_in_the_threshold(project):
    project("import", project.write_csv("train.csv", ROWS[::2]))
    command = ["train", "m", "--features", "ngrams", *NO_JUDGE]
    alone = project.json(*command)["threshold"]
    test = ROWS[1::2] + [(text, "other") for text in STRAYS]
    import_test(project, test, "train", "--out-of-scope", "other")
    trained, model = project.json(*command), parapivot.load_model("m")
    assert trained["threshold"] == alone and "other" not in model.labels
    texts, truth = zip(*test, strict=True)
    given, counted = [label or "other" for label in model.predict(texts)], trained["test"]["out_of_scope"]
    assert counted["matthews_correlation"] == pytest.approx(matthews_corrcoef(truth, given))
    assert counted["recall"] == given[-5:].count("other") / 5 > 0
    assert counted["in_scope_accuracy"] == accuracy_score(truth[:-5], model.predict(texts[:-5], threshold=0))
    assert trained["test"]["micro_f1"] == pytest.approx(accuracy_score(truth, given))
    said = project(*command, "--threshold", 0).output
    assert parapivot.load_model("m").threshold == 0 and "0% get no answer" in said and "ngrams:none" not in said


@pytest.mark.parametrize("commit", ["352d4b4", "a404435"])
def test_a_released_model_still_labels_every_text(commit):
    model = parapivot.load_model(ROOT / f"tests/released/{commit}.model")
    assert all(model.predict([*STRAYS, ""])) and model.predict(["qzx"], threshold=0.99) == [None]


@pytest.mark.parametrize("is_poisoned", [False, True])
def test_rows_that_make_a_model_answer_what_it_should_not_are_a_loss(project, is_poisoned):
    own, added, tested = topics(15, 1), topics(15, 2), topics(60, 3)
    project.add_trips(
        [
            (text, "abc"[label], "de", added[3 if is_poisoned and label == 0 else label][index])
            for label in range(3)
            for index, text in enumerate(own[label])
        ]
    )
    test = [(text, "abc"[label]) for label in range(3) for text in tested[label][:15]]
    import_test(project, test + [(text, "NO_NODES_DETECTED") for text in tested[3]], "trips")
    result = project.json("experiment", "--features", "words", "--no-checks", "--no-extras", *UNJUDGED)
    counted = result["rows"][1]["out_of_scope"]
    assert counted["without"]["recall"] == 1 and "out-of-scope test messages" in result["verdict"]
    assert (result["outcome"] == "hurts") == (counted["recall_gain_high"] < 0) == is_poisoned
    curve = [point for point in result["findings"]["answer_curves"] if point["condition"] == "paraphrases"]
    assert curve[0]["right"] + curve[0]["wrong"] == pytest.approx(1) and curve[-1]["wrong"] == 0
    if not is_poisoned:
        project("experiment", "--features", "words", "--no-extras", *UNJUDGED)
        project("experiment", "--features", "words", "--no-extras", "--threshold", 0, *UNJUDGED)
        assert "answers 0% with" in project.json("report", "r.html", "--plots", "plots", *UNJUDGED)["verdict"]
        assert b"Right and wrong answers" in project.read("r.html") and project.read("plots/answers.png")


def test_a_gain_in_macro_f1_does_not_hide_more_wrong_answers():
    without = {"right": 0.3, "wrong": 0.2, "recall": 0.8}
    counted = {"messages": 500, "right": 0.32, "wrong": 0.3, "recall": 0.6, "recall_gain_high": -0.1}
    row = {"gain": 0.03, "gain_low": 0.01, "gain_high": 0.05, "out_of_scope": counted | {"without": without}}
    assert advise("words", row)["action"] == "keep original"
    row["out_of_scope"]["right"] = 0.45
    assert advise("words", row)["action"] == "train"


def test_any_out_of_scope_label_and_no_label_are_the_same_answer(project):
    own = topics(12, 1)
    labels = ["a", "b", "out_of_scope", "nlu_fallback"]
    project.add_trips([(text, labels[at], "de", f"{text} too") for at in range(4) for text in own[at]])
    rows = project.json("experiment", "--features", "words", "--no-checks", "--no-extras", *UNJUDGED)["rows"]
    assert len(rows[0]["f1_by_label"]) == 3 and rows[0]["out_of_scope"]["recall"] == 1


def test_texts_that_people_called_out_of_scope_raise_the_threshold_unless_they_are_tested(project):
    generator = np.random.default_rng(0)
    right, wrong, imitated = (generator.normal(mean, 0.05, 200) for mean in (0.8, 0.3, 0.2))
    before, after = (choose_threshold([Evidence(right, wrong, imitated, np.full(n, 0.52))]) for n in (0, 30))
    assert 0.3 < before < after <= 0.6

    project("import", EXAMPLE)
    import_test(project, [(STRAYS[0], "oos")], "intents")
    task = task_of(project)
    study = Study(task, pytest.fail, out_of_scope_texts=[STRAYS[0].upper(), f"hi {STRAYS[0]}", STRAYS[1]])
    assert [list(study._texts)[place] for place in study.out_of_scope_places(own_split(task, 0))] == [STRAYS[1]]


@pytest.mark.parametrize("seed", range(20))
def test_no_threshold_costs_more_than_a_tenth_of_the_right_answers(seed):
    generator = np.random.default_rng(seed)
    right, *others = (generator.beta(*generator.uniform(0.5, 8, 2), generator.integers(20, 200)) for _ in range(4))
    assert np.sum(right < choose_threshold([Evidence(right, *others)])) <= np.ceil(len(right) / 10)


def test_the_estimator_refuses_only_when_asked_and_takes_labels_in_tuples(project):
    texts, labels = zip(*ROWS, strict=True)
    model = parapivot.AugmentedClassifier(make_pipeline(TfidfVectorizer(), LinearSVC()), per_utterance=0)
    asked = [PARCEL, *STRAYS, ""]
    assert set(model.fit(texts, [(label,) for label in labels]).predict(asked)) <= set(labels)
    assert model.classes_[model.predict_proba(asked)[0].argmax()] == "track_order"
    model.set_params(threshold="auto").fit(texts, labels)
    assert model.predict(asked).tolist() == ["track_order"] + ["out_of_scope"] * 6
    assert model.confidence(asked)[0] > model.threshold_ > 0
    assert model.set_params(threshold=1, fallback=-1).predict([PARCEL]).tolist() == [-1]
    with pytest.raises(parapivot.InputError, match="MultiLabelBinarizer"):
        model.fit(texts, [("a", "b"), *((label,) for label in labels[1:])])

    several = np.array(labels)[:, None] == np.unique(labels)
    model.set_params(estimator=make_pipeline(TfidfVectorizer(), KNeighborsClassifier(1)), threshold="auto")
    assert model.fit(texts, several.astype(int)).predict([texts[0], ""]).sum(axis=1).tolist() == [1, 0]


def test_a_crowd_of_messages_beside_a_label_is_doubted_and_the_labels_own_are_not():
    generator, axes = np.random.default_rng(0), np.eye(64)

    def around(centre, count, spread):
        return unit(centre + generator.normal(0, spread, (count, 64)))

    examples, classes = np.vstack([around(axes[0], 10, 0.05), around(axes[1], 10, 0.05)]), np.repeat([0, 1], 10)
    messages = np.vstack([around(axes[0], 200, 0.05), around(0.7 * axes[0] + 0.7 * axes[2], 200, 0.02)])
    doubted = stands_apart(examples, classes, messages, np.zeros(400, int), np.arange(400), threshold=0.45)
    assert doubted[:200].mean() < 0.05 and doubted[200:].mean() > 0.95
    assert denies_its_label("I am unable to join", ["how do I join"], np.ones(1), "en")
    assert not denies_its_label("I am unable to join", ["how do I join", "I can't join"], np.ones(2), "en")


def test_a_found_text_that_denies_its_label_waits_for_review(project):
    denial = "I do not want to cancel my order"
    project("import", EXAMPLE)
    logs = project.write("logs.txt", f"{denial}\nI really want to cancel my order\n")
    project("import", logs, "--corpus", "intents", "--split", "unlabelled")
    project("review", "--out", "sheet.csv", *UNJUDGED)
    assert denial.encode() in project.read("sheet.csv")
    project("export", "out.csv", *UNJUDGED)
    assert denial.encode() not in project.read("out.csv") and b"really want to cancel" in project.read("out.csv")


def test_a_decision_in_review_moves_the_trained_threshold(project):
    own = topics(15, 1)
    project.add_trips([(text, "abc"[label], "de", f"{text} too") for label in range(3) for text in own[label]])
    command = ["train", "m", "--features", "words", *NO_JUDGE]
    before = project.json(*command)["threshold"]
    # Each shares one word with an example, and so is nearer than the imitations are.
    strays = [(text, f"{text.split()[0]} {other}") for text, other in zip(own[0], own[3], strict=True)]
    data = task_of(project).data
    save_decisions(data.store, [Decision(text, stray, "out_of_scope") for text, stray in strays], data.corpus)
    assert project.json(*command)["threshold"] > before
