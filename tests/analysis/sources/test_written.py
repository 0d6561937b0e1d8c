"""New examples for a label, and labels' names. The stand-in echoes the example that it is shown."""

import csv
import random
from collections import Counter
from dataclasses import replace

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import parapivot
from parapivot.analysis.choosing.checked import check
from parapivot.analysis.choosing.decided import with_decisions
from parapivot.analysis.experiments.expansion import Expander, Expansion
from parapivot.analysis.experiments.folds import cross_validation
from parapivot.analysis.judging.belonging import fault_of
from parapivot.analysis.sources.base import Scene
from parapivot.analysis.sources.supplying import open_suppliers
from parapivot.store.analysis.decisions import Decision, read_decisions, save_decisions
from tests.examples import ROWS
from tests.project import NO_JUDGE
from tests.tasks import task_of

WRITE = ("--engine", "openai", "--pivot", "written")


def of_label(label, count=None):
    return [row for row in ROWS if row[1] == label][:count]


def written(project):
    return project.sql("SELECT utterance, labels, paraphrase FROM paraphrases WHERE pivot = 'written'")


def exported(project, pivot, *options):
    project("export", "out.jsonl", *NO_JUDGE, *options)
    return [row for row in project.read_lines("out.jsonl") if f":{pivot}:" in (row["route"] or "")]


def test_thin_labels_get_most_and_full_or_out_of_scope_ones_get_none(either):
    chat = either.serve("openai")
    full = [(f"send parcel {number} back", "full") for number in range(30)]
    rows = [*of_label("cancel_order", 3), *of_label("track_order"), *full, ("sing a song", "out_of_scope")]
    either("import", either.write_csv("a.csv", rows))
    texts = either.sql("SELECT count(*) FROM texts")
    planned = either.json("crawl", *WRITE, "--dry-run")["rows"][0]["hops"]
    assert not chat.briefs and either.sql("SELECT count(*) FROM texts") == texts
    either("crawl", *WRITE)
    counts = Counter(labels for _, labels, _ in written(either))
    assert len(chat.briefs) == planned and len(counts) == 2
    assert counts['["cancel_order"]'] > counts['["track_order"]'] > 10
    assert all(text.startswith(utterance) for utterance, _, text in written(either))
    assert any('"cancel order"' in request for request, _ in chat.briefs)
    either("remove", "a", "--yes")
    assert either.sql("SELECT count(*) FROM texts") == [(0,)]


def test_an_edit_is_paid_for_alone_and_a_relabelled_example_loses_its_texts(project):
    chat = project.serve("openai")
    project("import", project.write_csv("a.csv", ROWS))
    project("crawl", *WRITE)
    paid, (first, second) = len(chat.briefs), [example for _, example in chat.briefs[:2]]
    project("crawl")
    assert len(chat.briefs) == paid
    edited = [(f"{text} again" if text == first else text, label) for text, label in ROWS]
    project("import", project.write_csv("a.csv", edited))
    project("crawl")
    assert len(chat.briefs) == paid + 1
    project("import", project.write_csv("a.csv", [(text, "new" if text == second else own) for text, own in edited]))
    assert second not in {utterance for utterance, _, _ in written(project)}


def test_a_chat_engine_rewords_and_writes_unless_one_is_turned_off(project):
    project.serve("openai")
    project.write_csv("a.csv", ROWS[::6])
    for without, pivots in (("written,name", {"direct"}), ("direct", {"written", "name"})):
        project("run", "a.csv", "--engine", "openai", "--without", without, *NO_JUDGE, "--out", without)
        with (project.folder / without / "augmented.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        assert {row["route"].split(":")[1] for row in rows if row["route"]} <= pivots
        assert {row["pivot"] for row in project.json("rank", "--without", without)["rows"]} == pivots
        assert sum(float(row["weight"]) for row in rows) == pytest.approx(len(ROWS[::6]), abs=0.01)


def test_no_fold_trains_on_a_text_that_was_written_from_what_it_tests(project):
    project.serve("openai")
    project("import", project.write_csv("a.csv", ROWS))
    project("crawl", *WRITE)
    task = task_of(project)
    data = task.data
    suppliers = open_suppliers(Scene(data.store, data.corpus, data.utterances, None, lambda *_: None))
    expander, seen = Expander(data, lambda: check(data), suppliers), 0
    for seed in range(2):
        for fold in cross_validation(task, task.train, 3, 1, seed):
            tested = tuple(data.utterances[at].text + ", wording" for at in fold.test)
            for kind in ("checked", "all"):
                texts = [each.text for own in expander.texts(fold, Expansion(kind)).values() for each in own]
                assert not any(text.startswith(tested) for text in texts)
                seen += len(texts)
    assert seen > 200


def test_echoes_cannot_teach_random_labels(project):
    project.serve("openai")
    generator = random.Random(0)
    texts, labels = [text for text, _ in ROWS], [generator.choice("abcde") for _ in ROWS]
    project("import", project.write_csv("a.csv", zip(texts, labels, strict=True)))
    project("crawl", *WRITE)
    for design in (("--folds", 4), ("--shots", 8, "--samples", 2)):
        rows = project.json("experiment", *design, "--no-checks", "--no-extras", "--features", "words")["rows"]
        assert max(row["micro_f1"] for row in rows) < 0.4
    for train, test in KFold(2).split(texts):
        model = parapivot.AugmentedClassifier(
            make_pipeline(TfidfVectorizer(), LinearSVC()), engine="openai", pivot="written"
        ).fit([texts[at] for at in train], [labels[at] for at in train])
        assert not any(row.text.startswith(tuple(texts[at] + ", wording" for at in test)) for row in model.rows_)


def test_a_written_text_is_exported_only_if_it_fits_its_label_and_its_entities_are_sure(project):
    chat = project.serve("openai")
    listed = {
        "Cancel my order": [
            "Please stop my order from being sent",
            "Where is my parcel right now?",
            "Cancel my Oslo order",
        ],
        "Deliver it to XYZ": ["Please deliver it to XYZ", "Deliver it to Narnia"],
    }
    chat.translate = lambda text, *_: "\n".join(f'{at}. "{each}"' for at, each in enumerate(listed.get(text, ["?"]), 2))
    examples = {
        "cancel_order": ["Cancel my order", "I want to stop my order"],
        "track_order": ["Where is my parcel", "Has my package left yet, please"],
        "deliver": ["Deliver it to [Oslo](city)"],
    }
    lines = (
        f"- intent: {key}\n  examples: |\n" + "".join(f"    - {t}\n" for t in own) for key, own in examples.items()
    )
    project("import", project.write("nlu.yml", "nlu:\n" + "".join(lines)))
    project("crawl", *WRITE)
    rows = {row["text"]: row["entities"] for row in exported(project, "written")}
    assert rows == {
        "Please stop my order from being sent": [],
        "Please deliver it to Oslo": [{"start": 21, "end": 25, "entity": "city"}],
    }
    assert not any("Oslo" in example for _, example in chat.briefs)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Can you tell me where my parcel is?", None),
        ("Where is order [Order Number]?", "made_up"),
        ("Call me on 555-123-4567 about my parcel", "made_up"),
        ("Write to jo@example.com about my parcel", "made_up"),
        ("How can I help you with your parcel?", "swapped_speaker"),
        ("My intent is to find my parcel", "unknown_tokens"),
        ("Where is my parcel my parcel my parcel", "loop"),
    ],
)
def test_what_no_user_would_type_is_a_fault(text, fault):
    assert fault_of(text, "Where is my parcel", "en") == fault


def test_a_name_is_an_example_where_it_is_ordinary_and_describes_its_label(project, no_experiment):
    renamed = {"track_order": "trk_ord_02", "cancel_order": "faq_CancelOrder", "reset_password": "green_apples"}
    project.write_csv("a.csv", [(text, renamed.get(label, label)) for text, label in ROWS])
    project("import", "a.csv")
    assert not exported(project, "name")
    names = {row["labels"][0]: row["text"] for row in exported(project, "name", "--pivot", "name")}
    assert names["faq_CancelOrder"] == "cancel order" and not {"trk_ord_02", "green_apples"} & set(names)
    assert not exported(project, "name")
    project("run", "a.csv", "--engine", "none")
    assert len(exported(project, "name")) == len(names)
    project("crawl", "--forget", "--pivot", "name")
    assert not exported(project, "name")
    project("crawl", "--pivot", "name")
    assert len(exported(project, "name")) == len(names)


def test_smollm_writes_in_english_alone_and_flan_t5_writes_no_german(project):
    project.configure("smollm", model="HuggingFaceTB/SmolLM2-135M-Instruct")
    project("import", project.write_csv("a.csv", [*of_label("cancel_order", 2), *of_label("track_order", 2)]))
    project("crawl", "--pivot", "written")
    assert len({text for _, _, text in written(project)}) > 8
    project("import", project.write_csv("de.csv", [("Wo ist mein Paket?", "paket")]), "--language", "de")
    for engine in ("smollm", "flan-t5"):
        assert "smollm3" in project.refuses("crawl", "--corpus", "de", "--engine", engine)


def test_texts_that_were_written_for_a_label_do_not_follow_their_example_to_another(project):
    chat = project.serve("openai")
    project("import", project.write_csv("a.csv", ROWS))
    project("crawl", *WRITE)
    example = exported(project, "written")[0]["source"]
    moved = Decision(example, "", "label", labels=("other",), was=(dict(ROWS)[example],))
    save_decisions(project.store(), [moved], task_of(project).data.corpus)
    assert example not in {row["source"] for row in exported(project, "written")}
    chat.briefs.clear()
    project("crawl")
    assert example not in {shown for _, shown in chat.briefs}


def test_augment_takes_more_values(project):
    project.write("values.yml", "city: [Lisbon, Madrid]")
    rows = parapivot.augment(["fly to [Oslo](city)"], ["fly"], engine="none", values="values.yml")
    assert {row.text for row in rows} == {"fly to Oslo", "fly to Lisbon", "fly to Madrid"}


@pytest.mark.parametrize("change", ["its utterance", "both rows", "the whole label"])
def test_a_kept_text_stays_under_its_label_when_the_file_relabels_only_its_utterance(project, change):
    project.serve("openai")
    path = project.write_csv("a.csv", [*of_label("cancel_order", 3), *of_label("track_order", 3)])
    project("import", path)
    project("crawl", *WRITE)
    row = next(row for row in exported(project, "written") if row["labels"] == ["cancel_order"])
    save_decisions(project.store(), [Decision(row["source"], row["text"], "keep", entities=())])
    project("export", path, "--force", *NO_JUDGE)
    moving = {"its utterance": [row["source"]], "both rows": [row["source"], row["text"]]}.get(change)
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    rows = [(text, "track_order" if not moving or text in moving else own, *rest) for text, own, *rest in rows]
    project.write_csv("a.csv", rows, header)
    project("export", "out.jsonl", *NO_JUDGE)
    labels = [each["labels"] for each in project.read_lines("out.jsonl") if each["text"] == row["text"]]
    assert labels == [["cancel_order" if change == "its utterance" else "track_order"]]


def test_the_papers_protocol_takes_no_written_text_for_a_translation(project):
    project.serve("openai")
    project("import", project.write_csv("a.csv", ROWS[::3]))
    project("crawl", "--engine", "openai", "--pivot", "written,direct,de")
    paper = ("experiment", "--protocol", "paper", "--no-extras", "--features", "words")
    assert "written" not in project(*paper).output
    shown = project(*paper, "--pivot", "written,direct,de").output
    assert "the written examples too" in shown and "through written" not in shown
    assert "BLEU and macro F1, 3 pivots" not in shown


def test_keeping_editing_or_moving_a_written_text_shows_it_to_no_fold_that_tests_its_example(project):
    project.serve("openai")
    project("import", project.write_csv("a.csv", ROWS[::3]))
    project("crawl", *WRITE)
    made = {utterance: text for utterance, _, text in written(project)}
    kinds = [{"decision": "keep"}, {"decision": "edit", "edited": ""}, {"decision": "label", "labels": ROWS[0][1:]}]
    decisions = [Decision(*pair, entities=(), **kinds[at % 3]) for at, pair in enumerate(made.items())]
    decisions = [replace(each, edited=f"{each.paraphrase} ok") if each.edited == "" else each for each in decisions]
    task = task_of(project)
    data = task.data
    save_decisions(data.store, decisions, data.corpus)
    suppliers = open_suppliers(Scene(data.store, data.corpus, data.utterances, None, lambda *_: None))
    expander = Expander(data, lambda: with_decisions(check(data), read_decisions(data.store, data.corpus)), suppliers)
    for fold in cross_validation(task, task.train, 3, 1, 0):
        tested = tuple(data.utterances[at].text + ", wording" for at in fold.test)
        for kind in ("checked", "all"):
            texts = [each.text for own in expander.texts(fold, Expansion(kind)).values() for each in own]
            assert any(text.endswith(" ok") for text in texts) and not any(text.startswith(tested) for text in texts)
