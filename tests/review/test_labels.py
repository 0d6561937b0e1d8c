"""Giving another label to a found text, an original or a topic. The examples are model-written."""

import pytest
from playwright.sync_api import expect

import parapivot
from parapivot.analysis.choosing.checked import check
from parapivot.analysis.choosing.decided import with_decisions
from parapivot.analysis.choosing.labelled import with_labels
from parapivot.analysis.experiments.expansion import Expander, Expansion
from parapivot.analysis.experiments.folds import Fold
from parapivot.analysis.experiments.model import Model
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.analysis.decisions import (
    Decision,
    out_of_scope_texts,
    read_decisions,
    save_decisions,
    settled_originals,
)
from parapivot.store.corpora import choose_corpus
from parapivot.text.wording import plain_form
from tests.examples import HUMAN, LOST, ROWS, TRIPS
from tests.project import NO_JUDGE, UNJUDGED
from tests.review.pages import open_page, settled, start_review
from tests.review.sheets import read_sheet, save_sheet

DISHES = ("a large pizza", "two pizzas", "a pepperoni pizza", "a vegetarian pizza", "a pizza with ham", "a small pizza")
PIZZAS = [f"{opening} {dish} for dinner" for opening in ("I am hungry for", "Bake me") for dish in DISHES]
GONE, DESK = "My card has been lost", "Put me through to the desk"
HEADER = ["utterance", "paraphrase", "decision", "edited", "label", "new label"]


def corpus_of(project):
    with project.store().reading() as connection:
        return project.store(), choose_corpus(connection, None)


def labels_in_export(project):
    project("export", "out.jsonl", "--flat", *UNJUDGED)
    return {row["text"]: row["labels"][0] for row in project.read_lines("out.jsonl")}


def apply(project, *rows):
    save_sheet(project.folder / "sheet.csv", [HEADER, *rows])
    return "review", "--apply", "sheet.csv"


def test_a_suspect_a_found_text_and_a_topic_in_the_sheet_and_on_the_page(project, browser):
    misfiled, right, wrong = "I forgot my password and need to reset it", "reset_password", "track_order"
    train = [(misfiled, wrong), *(row for at, row in enumerate(ROWS) if at % 4), ("Tell me a joke", "out_of_scope")]
    project("import", project.write_csv("train.csv", train))
    logs = project.write("logs.txt", "".join(f"{text}\n" for text in (*(text for text, _ in ROWS[4::4]), *PIZZAS)))
    project("import", logs, "--corpus", "train", "--split", "unlabelled")
    project("review", "--out", "sheet.csv", *UNJUDGED)
    header, *rows = read_sheet(project.folder / "sheet.csv")
    suspect = next(row for row in rows if row[:2] == [misfiled, ""])
    topic = next(row for row in rows if row[0].startswith("Topic") and "pizza" in row[0] and not row[1])
    first, *others = [row for row in rows if row[0] == topic[0] and row[1]]
    found = next(
        row
        for row in rows
        if row[-3:-1] == ["found texts", "kept"] and row[4] not in ("", wrong) and row[0] != misfiled
    )
    assert f"belongs to {right}" in suspect[-1] and len(others) > 5
    suspect[5], topic[5], first[2], found[5] = right.upper(), "order_food", "Out of scope", wrong
    save_sheet(project.folder / "sheet.csv", [header, *reversed(rows)])
    assert project.json("review", "--apply", "sheet.csv")["counts"] == {"label": len(others) + 2, "out_of_scope": 1}
    assert list(project.json("review", "--apply", "sheet.csv")["counts"]) == ["unchanged"]
    expected = {misfiled: right, found[1]: wrong, first[1]: "out_of_scope"} | {row[1]: "order_food" for row in others}
    assert labels_in_export(project).items() >= expected.items()
    assert settled_originals(*corpus_of(project)) == {misfiled} and out_of_scope_texts(*corpus_of(project)) == [
        first[1]
    ]

    project(*apply(project, *([*row[:2], "undo"] for row in (suspect, topic, first, *others))))
    page = open_page(project, browser, start_review(project, "--export-to", "page.csv")[1])
    page.locator(".head", has_text=misfiled).focus()
    page.keyboard.type("l\n")
    expect(page.locator(".head", has_text=misfiled)).to_contain_text(f"Now under {right}")
    page.get_by_label("Kind").select_option("topics")
    card = settled(page).locator("section", has_text="Topic: ").filter(has_text="pizza")
    card.locator(".candidate").first.get_by_role("button", name="Reject").click()
    card.locator(".head").get_by_role("button", name="Label…").click()
    page.keyboard.type("food\nm")
    expect(card.locator(".candidate", has_text="In the exportNow under food")).to_have_count(len(others))
    page.keyboard.press("x")
    expect(page.locator("#message")).to_contain_text("Originals under another label, as decided in review: 1")
    assert project.read("page.csv").count(b",food,") == len(others)
    page.keyboard.press("u")
    expect(card.locator(".candidate[data-state=out]")).to_have_count(len(others) + 1)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([LOST, GONE, "", "", "", "agnet"], 'There is no label "agnet"'),
        ([LOST, GONE, "reject", "", "", "agent"], "Clear one of the two"),
        ([LOST, GONE, "label"], "nothing under `new label`"),
        ([LOST, "", "reject"], "An original can be confirmed"),
        ([LOST, "", "", HUMAN.upper()], "Your file has that text already, under agent"),
        (["Topic 1: pizza", "never logged", "out of scope"], "is not in the logs"),
        (["Topic 1: pizza", "", "out of scope"], "none is left there"),
    ],
)
def test_a_sheet_names_what_it_cannot_do(project, row, message):
    project.add_trips(TRIPS)
    assert message in project.refuses(*apply(project, row))


def test_a_moved_text_keeps_its_edit_and_stands_under_one_label(project):
    project.add_trips([*TRIPS, (HUMAN, "agent", "fr", GONE)])
    api = parapivot.Project()
    api.decide(LOST, "I lost my card", "edit", "My card went away")
    project(*apply(project, [LOST, "I lost my card", "new label", "", "", "gone"], [LOST, GONE, "keep"]))
    assert "accepted already, under lost" in project.refuses(*apply(project, [HUMAN, GONE, "", "", "", "gone"]))
    assert labels_in_export(project)["My card went away"] == "gone"
    for decision in ("reject", "keep"):
        api.decide(LOST, "I lost my card", decision)
    labels = labels_in_export(project)
    assert labels["My card went away"] == "lost" and "I lost my card" not in labels


def test_a_kept_text_that_is_no_paraphrase_stays_under_its_label_when_its_utterance_leaves(project):
    project.add_trips(TRIPS)
    save_decisions(project.store(), [Decision(LOST, "cant find my card", "keep", entities=())])
    for _ in range(2):
        project(*apply(project, [LOST, "", "", "", "lost", "agent"], [LOST, "cant find my card", "keep", "", "lost"]))
        labels = labels_in_export(project)
        assert (labels[LOST], labels["cant find my card"]) == ("agent", "lost")


def test_a_fold_sees_a_moved_text_only_with_the_utterance_that_it_came_from_and_never_a_test_text(project):
    project.add_trips([*TRIPS, (DESK, "agent", "de", "Put me through"), ("Hi, my card has been lost", "x", "de", "Hi")])
    project(*apply(project, [LOST, GONE, "", "", "", "agent"]))
    data = with_labels(load_dataset(*corpus_of(project)))
    expander = Expander(data, lambda: with_decisions(check(data), read_decisions(*corpus_of(project))), {})

    def labels_of_it(*tested):
        test = [at for at, each in enumerate(data.utterances) if each.text in tested]
        train = [at for at in range(len(data.utterances)) if at not in test]
        fold = Fold(0, train, test, frozenset(map(plain_form, tested)))
        return [
            data.utterances[at].labels
            for kind in ("checked", "all")
            for at, own in expander.texts(fold, Expansion(kind)).items()
            if GONE in [each.text for each in own]
        ]

    assert labels_of_it() == [("agent",)] * 2
    assert labels_of_it(LOST) == labels_of_it("Hi, my card has been lost") == []


def test_an_original_is_settled_only_while_its_file_says_what_was_reviewed(project):
    project("import", path := project.write_csv("train.csv", [(LOST, "lost"), (HUMAN, "agent"), (HUMAN, "lost")]))
    assert "several labels" in project.refuses(*apply(project, [HUMAN, "", "out of scope"]))
    project(*apply(project, [LOST, "", "out of scope"], [HUMAN, "", "", "", "lost", "agent"]))
    project("export", "out.csv", *UNJUDGED)
    assert [row[:2] for row in read_sheet(project.folder / "out.csv")[1:]] == [[HUMAN, "agent"]] * 2
    assert settled_originals(*corpus_of(project)) == {LOST, HUMAN} and out_of_scope_texts(*corpus_of(project)) == [LOST]
    project("import", project.write_csv(path.name, [(LOST, "card"), (HUMAN, "agent")]))
    assert settled_originals(*corpus_of(project)) == {HUMAN} and not out_of_scope_texts(*corpus_of(project))
    assert labels_in_export(project)[LOST] == "card"


def test_a_trained_model_has_the_labels_that_people_gave(project):
    (misfiled, right), api = ROWS[0], parapivot.Project()
    project("import", project.write_csv("train.csv", [(misfiled, "mistake"), *ROWS[1:]]))
    api.decide(misfiled, "", "label", label=right)
    project(*apply(project, *([ROWS[1][0], "", "new label", text, "", "food"] for text in PIZZAS)))
    project("train", "model", "--features", "words", *NO_JUDGE)
    assert set(Model.load(project.folder / "model").labels) == {label for _, label in ROWS} | {"food"}
