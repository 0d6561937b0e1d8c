"""Folds, scores, verdicts and trained models. The corpora are made up."""

import csv
import json
import random
import re
import shlex
import zipfile

import numpy as np
import pytest
from markupsafe import escape
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from parapivot.analysis.experiments import comparison, folds, logistic
from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.features import choose_features, ignoring
from parapivot.analysis.experiments.results import judge_gain
from parapivot.analysis.experiments.scoring import Scorer
from parapivot.analysis.experiments.study import Condition, Study
from parapivot.analysis.experiments.task import Scope, make_task
from parapivot.analysis.experiments.verdict import advise
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.corpora import choose_corpus
from tests.plain_pipeline import plain_pipeline
from tests.project import EXAMPLE, NO_JUDGE, UNJUDGED

TOWNS = "Rome Paris Oslo Lima Cairo Delhi Bern Riga Quito Seoul Tokyo Accra".split()  # noqa: SIM905
WORDS = choose_features("words", "en", None)


def made_up_word(generator):
    return "".join(generator.choices("bcdfghklmnprstvaeiou", k=7))


def random_labels(count=300):
    generator, trips = random.Random(0), []
    with EXAMPLE.open(encoding="utf-8") as file:
        vocabulary = sorted({word for row in csv.DictReader(file) for word in row["text"].split() if word.isalpha()})
    for index in range(count):
        text, label = " ".join(generator.sample(vocabulary, 7)), "abc"[index % 3]
        trips += [
            (text, label, pivot, f"{text} {ending}")
            for pivot, ending in (("de", "today"), ("fr", "please do"), ("zh", "you see"))
        ]
    return trips


def synonyms(misleading=False):
    """Each label has 40 words, and each utterance one of them. Paraphrases use others of its label, or of the next."""
    generator = random.Random(0)
    words = [[made_up_word(generator) for _ in range(40)] for _ in range(3)]
    return [
        (
            f"item{index} {words[index % 3][index // 3 % 40]}",
            "abc"[index % 3],
            pivot,
            " ".join(generator.sample(words[(index + misleading) % 3], 4)),
        )
        for index in range(150)
        for pivot in ("de", "fr", "zh")
    ]


def task_of(project, **scope):
    store = project.store()
    with store.reading() as connection:
        return make_task(load_dataset(store, choose_corpus(connection, None)), Scope(**scope))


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


@pytest.mark.parametrize(
    ("misleading", "verdict"), [(False, ": train on the augmented file."), (True, ": keep your original.")]
)
def test_the_command_ends_with_a_plain_verdict_that_is_saved_and_repeatable(either, misleading, verdict):
    either.add_trips(synonyms(misleading))
    command = ["experiment", *UNJUDGED, "--features", "ngrams", "--no-checks"]
    output = either(*command).stdout
    assert verdict in output.splitlines()[-1]
    assert either(*command).stdout == output != either(*command, "--seed", 1).stdout
    assert either.sql("SELECT verdict FROM experiments ORDER BY id")[0] == (output.splitlines()[-1],)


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
    from parapivot.analysis.choosing.checked import check

    with EXAMPLE.open(encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    project.add_trips([(text, label, "de", f"{text} And a refund.") for text, label in rows])
    task = task_of(project)
    fold = folds.cross_validation(task, task.train, 2, 1, seed=0)[0]
    before = Study(task, lambda: check(task.data)).training_rows(fold, Expansion("checked"))
    project.add_trips(
        [
            (text, "refund_status" if p in fold.test else label, "de", f"{text} And a refund.")
            for p, (text, label) in enumerate(rows)
        ]
    )
    changed = task_of(project)
    assert changed.truth.sum(axis=0).max() > 50 and len(fold.train) < len(before) < 2 * len(fold.train)
    assert Study(changed, lambda: check(changed.data)).training_rows(fold, Expansion("checked")) == before


def test_the_papers_grid_equals_a_plain_pipelines(project):
    def padded(text):
        """Texts of one length make the labels' scores tie exactly, and rounding would pick the winner."""
        generator = random.Random(text)
        return " ".join([text, *generator.sample([f"filler{n}" for n in range(30)], generator.randint(1, 6))])

    project.add_trips([(padded(text), *rest) for text, *rest in synonyms()])
    result = project.json("experiment", "--protocol", "paper", "--features", "ngrams", *NO_JUDGE)
    ours = {row["condition"]: row["macro_f1"] for row in result["rows"]}
    theirs = plain_pipeline(task_of(project))
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=0.005)
    assert {
        "oversampled",
        "pivot:zh",
        "engines:mt:mt",
        "all",
        "family:Romance",
        "combination",
        "ngrams:weighted",
    } <= set(ours)
    assert ours["all"] > ours["pivot:de"] > ours["none"]
    assert set(result["findings"]["best_pivot_by_label"]) == {"a", "b", "c"}
    assert {point["size"] for point in result["curves"]} == {10}


def test_f1_equals_scikit_learns_and_ties_or_a_few_lucky_utterances_are_no_verdict(project):
    generator = np.random.default_rng(0)
    labels = ["a", "b", '["a", "c"]', "d"]
    project("import", project.write_csv("u.csv", [(f"text {index}", labels[index % 4]) for index in range(200)]))
    task = task_of(project, unscored=("d",))
    scorer = Scorer(task, [folds.Fold(0, [], task.train)], seed=0)
    predicted = task.truth ^ (generator.random(task.truth.shape) < 0.2)
    scores = scorer.scores([predicted])
    for average in ("macro", "micro"):
        assert scores[f"{average}_f1"] == pytest.approx(f1_score(task.truth[:, :3], predicted[:, :3], average=average))

    def outcome(mended):
        better, wrong = predicted.copy(), np.flatnonzero((predicted != task.truth)[:, :3].any(axis=1))[:mended]
        better[wrong] = task.truth[wrong]
        conditions = [Condition("a", WORDS), Condition("b", WORDS, baseline="a")]
        return judge_gain(scorer.table(conditions, {"a": [predicted], "b": [better]})[1])[0]

    assert list(map(outcome, (0, 4, 20))) == ["cannot tell", "cannot tell", "helps"]


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("most_rows", [1000, 0])
def test_logistic_regression_equals_scikit_learns(monkeypatch, most_rows, multilabel):
    monkeypatch.setattr(logistic, "_MOST_ROWS_IN_A_KERNEL", most_rows)
    generator = np.random.default_rng(0)
    ngrams, vectors = sparse.random(200, 300, 0.02, "csr", np.float32, rng=0), generator.normal(size=(200, 8)) / 3
    labels, weights = generator.integers(3, size=200), 10 * generator.random(200) + 1
    targets, together = np.eye(3, dtype=bool)[labels], np.hstack([ngrams.toarray(), vectors, np.ones((200, 1))])
    theirs = LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=1000)
    expected = [theirs.fit(together, y, sample_weight=weights).coef_ for y in (targets.T if multilabel else [labels])]
    *ours, has_converged = logistic.fit_logistic(ngrams, vectors, targets, weights, multilabel)
    assert has_converged
    assert np.vstack(ours) == pytest.approx(np.vstack(expected).T, abs=0.05)


def test_a_solver_that_stops_short_says_so(project, monkeypatch):
    monkeypatch.setattr(logistic, "_MOST_STEPS", 1)
    project.add_trips(synonyms())
    notes = project.json("experiment", "--features", "ngrams", "--no-checks", "--no-extras", *UNJUDGED)["notes"]
    assert any("still improving when their training ended" in note for note in notes)


def test_an_ignore_list_drops_whole_words_phrases_and_numbers():
    assert (
        ignoring(["company car", "car", "<number>"])("A Company  car, 60,000 or 10% and a card") == "A , or and a card"
    )


@pytest.mark.parametrize("command", [["experiment", *UNJUDGED], ["train", "m", *NO_JUDGE]], ids=str)
@pytest.mark.parametrize(
    ("labels", "message"), [("ab" * 4, "Too few examples"), ("a" * 30, "needs two"), ([""] * 30, "no labels")]
)
def test_too_little_data_gets_a_message(project, command, labels, message):
    project.add_trips([(f"text {index}", label, "de", f"words {index}") for index, label in enumerate(labels)])
    assert message in project.refuses(*command)


def test_a_half_finished_crawl_gets_a_message_and_finished_routes_can_be_chosen(project):
    project.serve("google")
    project("import", EXAMPLE)
    project.crawl()
    project("crawl", "--engine", "google", "--pivot", "fr", "--max-cost", 0.25, code=1)
    assert "crawl is unfinished" in project.refuses("experiment", *UNJUDGED, code=1)
    assert project.json("experiment", "--pivot", "de", "--no-extras", *UNJUDGED)["settings"]["routes"] == [
        "google:de:google"
    ]


def test_rare_and_several_labels_are_learnt_and_the_model_holds_no_pickle(project):
    generator = random.Random(0)
    kinds = [("apples", "a"), ("bricks", "b"), ("apples and bricks", '["a", "b"]')]
    trips = [(f"{made_up_word(generator)} {text}", label, "de", f"some {text}") for text, label in kinds * 15]
    project.add_trips([*trips, ("a lone zebra", "rare", "de", "one zebra")])
    assert project.json("experiment", "--no-extras", *UNJUDGED)["rows"][-1]["micro_f1"] > 0.9
    trained = project.json("train", "m.model", "--features", "full", *NO_JUDGE)
    assert {row["condition"] for row in trained["rows"]} == {
        "full:none",
        "full:weighted",
        "full:varied",
        "full:checked",
    }
    assert trained["chosen"] == max(trained["rows"], key=lambda row: row["macro_f1"])["condition"]
    assert all(name.endswith(".npy") for name in zipfile.ZipFile("m.model").namelist())

    for path in project.folder.glob("parapivot.db*"):
        path.unlink()
    project.write("new.txt", "red apples\nbricks and apples\na lone zebra\n")
    assert [row["labels"] for row in project.json("predict", "m.model", "new.txt")["rows"]] == [
        ["a"],
        ["a", "b"],
        ["rare"],
    ]
    [row] = project.json("predict", "m.model", "more bricks")["rows"]
    assert (row["text"], row["labels"]) == ("more bricks", ["b"])
    assert "Cannot read" in project.refuses("predict", "m.model", "missing.csv")
    assert "not a model" in project.refuses("predict", "new.txt", "hello")
    assert not (project.folder / "parapivot.db").exists()


@pytest.mark.parametrize(("misleading", "chosen"), [(False, "words:weighted"), (True, "words:none")])
def test_train_uses_paraphrases_only_if_they_validate(project, misleading, chosen):
    project.add_trips(synonyms(misleading))
    project(
        "import",
        project.write_csv("t.csv", [(f"new {trip[0]}", trip[1]) for trip in synonyms()[::9]]),
        "--corpus",
        "trips",
        "--split",
        "test",
    )
    trained = project.json("train", "m", "--features", "words", *NO_JUDGE)
    assert trained["chosen"] == chosen and trained["test"]["micro_f1"] > 0.9


def test_run_tests_the_file_as_it_will_be_used_and_says_what_to_do_for_each_kind_of_model(project):
    project.serve("google")
    with EXAMPLE.open(encoding="utf-8") as file:
        blocks = "".join(
            f"- intent: {row['label']}\n  examples: |\n    - {row['text']}\n" for row in csv.DictReader(file)
        )
    project.write("nlu.yml", f"nlu:\n{blocks}")
    result = project(
        "run", "nlu.yml", "--engine", "google", "--pivot", "de", "--max-cost", 1, "--per-utterance", 2, *UNJUDGED
    )
    assert all(part in result.stdout for part in ("Should you train on it?", "Words only: ", "Embeddings: "))
    project("experiment", "--per-utterance", 2, "--no-extras", *UNJUDGED)
    settings = "SELECT settings ->> '$.expansion.weighted', settings ->> '$.expansion.per_utterance' FROM experiments"
    assert project.sql(settings) == [(0, 2)] * 2

    project.write("plain.txt", "where is my parcel\n")
    result = project("run", "plain.txt", "--engine", "google", "--pivot", "de", "--max-cost", 1, *UNJUDGED)
    assert "No experiment was run. The corpus plain has no labels" in result.stdout
    assert "No experiment was run" in (project.folder / "parapivot-out/plain/report.html").read_text()


def test_the_report_is_self_contained_keeps_text_as_text_and_shows_no_stale_result(either):
    hostile = "<script>alert(1)</script> $x^$"
    either.add_trips(
        [(f"{hostile} {text}", hostile + label, pivot, paraphrase) for text, label, pivot, paraphrase in synonyms()]
    )
    verdict = either.json("experiment", "--features", "ngrams", *UNJUDGED)["verdict"]
    assert either.json("report", "r.html", "--plots", "plots", "--plot-format", "pdf", *UNJUDGED)["verdict"] == verdict
    page = (either.folder / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page
    assert "http" not in re.sub(r'http-equiv|base64,[^"]*', "", page)
    assert page.count('<img src="data:image/svg+xml') == page.count("src=") == 4
    assert page.index(str(escape(verdict))) < page.index("<table")
    assert [path.read_bytes()[:4] for path in (either.folder / "plots").iterdir()] == [b"%PDF"] * 5

    either.add_trips([("one more", "a", "de", "another")], "--corpus", "trips")
    either("report", "r.html", *UNJUDGED)
    assert either.sql("SELECT count(*) FROM experiments") == [(2,)]


def test_advise_pays_for_a_pilot_only_and_its_command_works(project):
    google = project.serve("google")
    endings = {"de": " please", "fr": " please", "zh": " right now", "hu": ""}
    google.translate = lambda text, source, target: (
        f"{text} ёж" if source == "en" else text.removesuffix(" ёж") + endings[source]
    )
    project("import", EXAMPLE)
    command = ["advise", *NO_JUDGE, "--engine", "google", "--pivot", "de,fr,zh,hu", "--pilot", 16]
    assert "--max-cost" in project.refuses(*command)
    advice = project.json(*command, "--max-cost", 1)
    assert len(google.hops()) == 16 * 4 * 2 and project.json("status")["rows"] == []
    assert {row["route"] for row in advice["rows"][:2]} == {"google:zh:google", "google:de:google"}
    assert [row["recommended"] for row in advice["rows"]][2:] == [False, False]
    cost = next(row["cost"] for row in advice["rows"] if row["command"] == advice["command"])
    before = google.billed
    project(*shlex.split(advice["command"])[1:])
    assert (google.billed - before) * 20e-6 == pytest.approx(cost, rel=0.05)  # Return hops are estimated.
    assert set(google.hops().values()) == {1}


@pytest.mark.parametrize(("dialogues", "outcome"), [(2, "cannot tell"), (30, "helps")])
def test_a_test_split_of_few_dialogues_gives_no_verdict(project, dialogues, outcome):
    project.add_trips(synonyms()[:90])
    rows = [
        (f"new {text}", label, f"d{index % dialogues}") for index, (text, label, _, _) in enumerate(synonyms()[90::3])
    ]
    project(
        "import", project.write_csv("t.csv", rows, ("text", "label", "group")), "--corpus", "trips", "--split", "test"
    )
    assert project.json("experiment", "--features", "words", "--no-checks", *UNJUDGED)["outcome"] == outcome

    project("import", project.write_csv("t.csv", [(row[0], row[1].upper()) for row in rows]))
    assert "labels that their training side lacks" in project.refuses("experiment", *UNJUDGED)


@pytest.mark.parametrize(
    ("low", "high", "best_low", "action"),
    [
        (0.01, 0.05, 0, "train"),
        (-0.05, -0.01, 0, "keep original"),
        (-0.01, 0.005, 0, "keep original"),
        (-0.02, 0.04, -0.01, "too little data"),
        (-0.02, 0.04, 0.01, "export again"),
    ],
)
def test_the_interval_decides_what_to_do(low, high, best_low, action):
    row = {"gain": (low + high) / 2, "gain_low": low, "gain_high": high}
    advice = advise("words", row, {"is_tested": False, "gain_low": best_low})
    assert advice["action"] == action and ("should settle it" in advice["sentence"]) == (action == "too little data")


def test_a_slot_tagger_shows_paraphrases_that_damage_the_slots(project):
    generator, trips = random.Random(0), []
    for verb in ("ring", "pay") * 40:
        name, *others = (made_up_word(generator) for _ in range(4))
        # In each, the value has moved to the end, and an unmarked word stands in its place.
        trips += [
            (f"{verb} [{name}](who) now or later", verb, "de", f"{verb} {each} now or later {name}") for each in others
        ]
    project("import", project.write_csv("u.csv", [trip[:2] for trip in trips[::3]]))
    project.add_trips(trips)
    lines = [
        {"utterance": re.sub(r"\[|\]\(who\)", "", text), "paraphrase": other, "decision": "keep"}
        for text, _, _, other in trips
    ]
    project("review", "--load", project.write("kept.jsonl", "\n".join(map(json.dumps, lines))))
    slots = project.json("experiment", "--features", "words", "--no-extras", *UNJUDGED)["advice"][-1]
    assert (slots["kind"], slots["without"]) == ("slots", 1)
    assert slots["with"] < 1 and slots["action"] == "keep original"


def test_the_report_explains_each_reason_and_lists_every_kept_paraphrase(project):
    kept = [(f"I lost my card in {town}", "lost", "de", f"My card was lost in {town}") for town in TOWNS]
    project.add_trips([*kept, (kept[0][0], "lost", "de", "I lost my 2 cards")])
    project("report", "r.html", *UNJUDGED)
    page = re.sub("</?mark>", "", project.read("r.html").decode())
    assert all(paraphrase in page for *_, paraphrase in kept) and "It changes a number" in page and "<img" not in page


def test_very_many_labels_are_told_apart_by_their_centres(project, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_LABELS_TO_FIT", 2)
    project.add_trips(synonyms())
    result = project.json("experiment", "--no-checks", "--no-extras", *UNJUDGED)
    assert all("nearest label's centre" in row["classifier"] for row in result["rows"])
    assert result["rows"][1]["macro_f1"] > 0.9 > result["rows"][0]["macro_f1"]
