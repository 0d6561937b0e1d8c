"""The Python API."""

import asyncio
import doctest
import inspect
import io
import pickle
import signal
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import parapivot
from parapivot import AugmentedClassifier, Project, augment
from tests.project import UNJUDGED, sentences, wait_until

VIA = {"engine": "google", "pivot": ["de"], "max_cost": 1}
UNJUDGED_IN_PYTHON = {"judge": False, "keep": "varied"}
TEXTS = [*(f"please send parcel number {n}" for n in range(15)), *(f"I want to close account {n}" for n in range(15))]
LABELS = [3] * 15 + [7] * 15


@pytest.fixture
def google(project):
    service = project.serve("google")

    def reword(text, source, _):
        return (
            f"{text} ёж"
            if source == "en"
            else text.removesuffix(" ёж").replace("please", "could you").replace("want", "would like")
        )

    service.translate = reword
    return service


class Recorder(ClassifierMixin, BaseEstimator):
    def fit(self, texts, labels, sample_weight=None):
        self.texts_, self.labels_, self.weights_, self.classes_ = texts, labels, sample_weight, np.unique(labels)
        return self

    def predict(self, texts):
        return np.full(len(texts), self.classes_[0])


def test_augment_gives_what_an_export_holds_and_leaves_only_hops(either, google, capfd):
    frame = pandas.DataFrame({"text": ["I want to fly to [Oslo](city)", "", "42"], "label": [5, 5, 6]}, index=[9, 4, 2])
    rows = augment(frame.text, frame.label, **VIA)
    assert [(row.text, row.labels, row.source, row.route, row.position) for row in rows] == [
        ("I want to fly to Oslo", (5,), None, None, 0),
        ("I would like to fly to Oslo", (5,), "I want to fly to Oslo", "google:de:google", 0),
        ("", (5,), None, None, 1),
        ("42", (6,), None, None, 2),
    ]
    assert [rows[1].text[each.start : each.end] for each in rows[1].entities] == ["Oslo"]
    assert list(pandas.DataFrame(rows).text) == [row.text for row in rows]
    assert capfd.readouterr() == ("", "")
    assert augment(frame.text, frame.label, **VIA) == rows and len(google.served) == 2
    assert either.sql("SELECT (SELECT count(*) FROM corpora), (SELECT count(*) FROM hops)") == [(0, 2)]


def test_labels_go_straight_into_fit_and_dropped_rows_say_why(google):
    texts = ["please send parcel 1", "I want to close account 2", "hello there"]
    rows = augment(texts, [3, 7, 7], **VIA, **UNJUDGED_IN_PYTHON)
    frame = pandas.DataFrame(rows)
    model = make_pipeline(TfidfVectorizer(), LinearSVC()).fit(frame.text, frame.label)
    assert len(frame) == 5 and model.predict(["could you send it"]).tolist() == [3]
    [dropped] = pandas.DataFrame(rows.dropped).itertuples()
    assert (dropped.text, dropped.verdict, dropped.position) == ("hello there", "copy", 2)
    assert "same words" in dropped.reason
    assert pickle.loads(saved := pickle.dumps(rows)) == rows and b"same words" not in saved
    assert [row.label for row in augment(texts, [[1, 2], None, ["a"]], per_utterance=0)] == [None, None, "a"]


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (["one text"], VIA, parapivot.InputError, "must be a list"),
        ([pandas.DataFrame({"text": ["a"]})], VIA, parapivot.InputError, "one column"),
        ([["a", float("nan")]], VIA, parapivot.InputError, "number 2"),
        ([TEXTS, [1]], VIA, parapivot.InputError, "one for each"),
        ([TEXTS], VIA | {"per_utterance": -1}, parapivot.InputError, "per_utterance"),
        ([TEXTS], VIA | {"max_cost": None}, parapivot.ConsentNeeded, "max_cost="),
        ([TEXTS], VIA | {"max_cost": 0}, parapivot.UnfinishedCrawl, "raise max_cost="),
        ([TEXTS], {"engines": "google"}, TypeError, "engines"),
    ],
)
def test_a_wrong_call_raises_and_spends_nothing(google, arguments, options, error, message):
    with pytest.raises(error, match=message) as raised:
        augment(*arguments, **options)
    assert not google.served and str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_it_works_inside_a_running_event_loop_and_reports_progress(google):
    reports = []

    async def cell():
        return augment(TEXTS, LABELS, **VIA, **UNJUDGED_IN_PYTHON, progress=lambda *report: reports.append(report))

    assert len(asyncio.run(cell())) == 60 and ("google", 60, 60) in reports


def test_a_bar_is_drawn_on_a_terminal_when_asked_for(google, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    augment(TEXTS, LABELS, **VIA, progress=True)
    assert "google |" in terminal.getvalue() and "60 of 60" in terminal.getvalue()


def test_an_interrupted_script_stores_what_is_in_flight(project):
    google = project.serve("google", latency=0.5, texts_per_request=10)
    project.write("analysis.py", f"import parapivot\nparapivot.augment({sentences(300)}, **{VIA})")

    def listen():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [sys.executable, "analysis.py"], stderr=subprocess.PIPE, text=True, preexec_fn=listen
    ) as process:
        wait_until(lambda: len(google.served) > 2)
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.communicate(timeout=60)[1]
    assert project.sql("SELECT count(*) FROM hops") == [(len(google.hops()),)] and len(google.hops()) < 100


def test_no_test_fold_reaches_training_and_each_text_is_translated_once(google):
    def leaks(model, fitted_on):
        folds = cross_validate(
            model, TEXTS, LABELS, cv=KFold(5, shuffle=True, random_state=0), return_estimator=True, return_indices=True
        )
        assert all(len(fitted_on(each)) == 48 for each in folds["estimator"])
        return sum(
            text.split()[-2:] == TEXTS[position].split()[-2:]
            for fitted, tested in zip(folds["estimator"], folds["indices"]["test"], strict=True)
            for text in fitted_on(fitted)
            for position in tested
        )

    model = AugmentedClassifier(Recorder(), **VIA, **UNJUDGED_IN_PYTHON)
    assert leaks(model, lambda fitted: fitted.estimator_.texts_) == 0
    assert Counter(google.hops().values()) == {1: 60}
    # The usual mistake, planted: paraphrases of all the texts, made before the folds.
    beforehand = [row.text for row in augment(TEXTS, LABELS, **VIA, **UNJUDGED_IN_PYTHON) if row.source]
    assert leaks(model, lambda fitted: [*fitted.estimator_.texts_[:36:2], *beforehand]) > 0


def test_workers_share_the_store_and_still_translate_each_text_once(project, google):
    places = {"db": project.folder / "shared.db", "config": project.folder / "parapivot.toml"}
    model = AugmentedClassifier(make_pipeline(TfidfVectorizer(), LinearSVC()), **VIA, **UNJUDGED_IN_PYTHON, **places)
    assert cross_val_score(model, TEXTS, LABELS, cv=3, n_jobs=2, error_score="raise").tolist() == [1, 1, 1]
    assert Counter(google.hops().values()) == {1: 60}


def test_the_estimator_clones_pickles_and_is_searched(google):
    model = AugmentedClassifier(make_pipeline(TfidfVectorizer(), LinearSVC()), **VIA, **UNJUDGED_IN_PYTHON)
    assert is_classifier(model) and clone(model).pivot == ["de"]
    assert hasattr(model, "decision_function") and hasattr(model, "predict_proba")
    grid = {"per_utterance": [0, 1], "estimator__linearsvc__C": [1, 10]}
    best = GridSearchCV(model, grid, cv=2, error_score="raise").fit(pandas.Series(TEXTS), LABELS).best_estimator_
    assert pickle.loads(pickle.dumps(best)).predict(["close my account"]).tolist() == [7]
    assert best.classes_.tolist() == [3, 7]


def test_weights_reach_a_final_step_that_takes_them(google):
    fitted = AugmentedClassifier(make_pipeline(make_pipeline(Recorder())), **VIA, **UNJUDGED_IN_PYTHON).fit(
        TEXTS, LABELS, [2] * 30
    )
    assert fitted.estimator_[-1][-1].weights_.tolist() == [2 * row.weight for row in fitted.rows_]
    assert (
        AugmentedClassifier(Recorder(), weights=False, **VIA, **UNJUDGED_IN_PYTHON)
        .fit(TEXTS, LABELS)
        .estimator_.weights_
        is None
    )
    several = np.eye(2, dtype=int)[[0] * 15 + [1] * 15]
    unweighted = AugmentedClassifier(
        make_pipeline(TfidfVectorizer(), KNeighborsClassifier()), **VIA, **UNJUDGED_IN_PYTHON
    ).fit(TEXTS, several)
    assert unweighted.predict(["close my account"]).tolist() == [[0, 1]]


def test_a_project_does_what_the_commands_do_with_the_same_guards(project, google, capfd):
    with Project() as own:
        assert own.import_files(project.write_csv("u.csv", zip(TEXTS, LABELS, strict=True))).totals["added"] == 30
        assert own.plan(engine="google", pivot="de").cost > 0 and not google.served
        with pytest.raises(parapivot.UnfinishedCrawl):
            own.crawl(**VIA | {"max_cost": 0.01})
        with pytest.raises(parapivot.UnfinishedCrawl, match="would mislead"):
            own.experiment()
        assert own.crawl(max_cost=1).done == 30 and own.status().spent > 0
        assert (
            own.export("a.csv", **UNJUDGED_IN_PYTHON).kept == 30
            and own.show(1, **UNJUDGED_IN_PYTHON).rows[0]["verdict"] == "kept"
        )
        assert own.advise().rows[0]["route"] == "google:de:google"
        assert own.experiment(features="words", extras=False).verdict == own.report("r.html").verdict
        own.train("m.model", features="words")
        assert parapivot.load_model("m.model").predict(pandas.Series(["close account"])) == ["7"]
        assert capfd.readouterr() == ("", "")
        assert own.rank().rows == project.json("rank")["rows"]
        project("export", "b.csv", *UNJUDGED)
        assert project.read("a.csv") == project.read("b.csv")
        assert len(own.forget(pivot="de")) == 1 and own.discard("google", yes=True).hops == 60
        with pytest.raises(parapivot.ConsentNeeded, match="yes=True"):
            own.remove("u")
        own.remove("u", yes=True)
        assert own.sql("SELECT count(*) AS remaining FROM texts") == [{"remaining": 0}]


def test_paraphrase_takes_several_texts_or_lines(project, google):
    options = ["--engine", "google", "--pivot", "de", "--max-cost", 1]
    printed = project("paraphrase", *UNJUDGED, *TEXTS[:2], *options).stdout
    assert printed.splitlines()[::3] == TEXTS[:2] and printed.count("kept") == 2
    assert project("paraphrase", *UNJUDGED, *options, typed=f"{TEXTS[0]}\r\n\n{TEXTS[1]}").stdout == printed


def test_the_import_loads_no_library_and_every_public_name_has_an_example():
    script = "import sys, parapivot; assert not {'numpy', 'sqlalchemy', 'typer', 'crawler'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
    methods = [each for name, each in inspect.getmembers(Project, inspect.isfunction) if not name.startswith("_")]
    for each in (augment, parapivot.load_model, AugmentedClassifier, Project, *methods):
        assert doctest.DocTestParser().get_examples(each.__doc__), each
