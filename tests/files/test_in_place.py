"""Writing over a person's own files changes only the rows that were generated. The examples are model-written."""

import json
import shutil
import zlib
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart

from parapivot.analysis.choosing.checked import check
from parapivot.analysis.choosing.exporting import choose_for_export, drop_unfit, holds_export
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.json.dialects import DOCUMENTS
from parapivot.files.formats.registry import read_file
from parapivot.files.formats.replacing import Replacement
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.analysis.decisions import Decision, save_decisions
from parapivot.store.corpora import choose_corpus
from tests.project import UNJUDGED

LOST, HUMAN = "I have lost my card", "I want to talk to a human"
DELETED, REWORDED, RELABELLED, UNTOUCHED = (
    "I lost my card",
    "I have misplaced my card",
    "My card has been lost",
    "I would like to talk to a human",
)
TRIPS = [
    (LOST, "", "de", DELETED),
    (LOST, "", "it", REWORDED),
    (LOST, "", "es", RELABELLED),
    (HUMAN, "", "de", UNTOUCHED),
]
NLU = f"""version: "3.1"
nlu:
  - intent:   lost  # as typed
    examples: |
      - {LOST}

  - intent: agent
    examples: |
      - {HUMAN}
# The end
"""
FILES = {
    "nlu.yml": NLU,
    "nlu.csv": f"text,label\n{LOST},lost\n{HUMAN},agent\n",
    "nlu.jsonl": "".join(json.dumps({"text": t, "label": n}) + "\n" for t, n in ((LOST, "lost"), (HUMAN, "agent"))),
    "nlu.md": f"## intent:lost\n- {LOST}\n## intent:agent\n- {HUMAN}\n",
}


def start(project, name, content=None, trips=TRIPS):
    path = project.write(f"data/{name}", content or FILES[name])
    project("import", "data")
    project.add_trips(trips, "--corpus", "data")
    project("export", "data", "--force", *UNJUDGED)
    return path


def rows(path):
    return {(each.text, *each.labels) for each in read_file(path, ReadOptions(skip_generated=False)).utterances}


def snapshot(folder="data"):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def without(path, text):
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(line for line in lines if text not in line))
    return next(line for line in lines if text in line)


def clone(project):
    """Only what people commit comes along."""
    shutil.copytree("data", project.folder / "clone/data")
    project.folder /= "clone"
    project.monkeypatch.chdir(project.folder)
    project.monkeypatch.delenv("PARAPIVOT_DB", raising=False)


def decisions(project):
    return sorted(project.sql("SELECT decision, text FROM decisions JOIN texts ON texts.id = paraphrase_id"))


@pytest.mark.parametrize("name", FILES)
def test_changes_to_generated_rows_are_decisions_here_and_in_a_fresh_clone(project, name):
    path = start(project, name)
    line = without(path, RELABELLED)
    text = path.read_text().replace("misplaced", "mislaid")
    if name in ("nlu.yml", "nlu.md"):
        text = text.replace(f"- {HUMAN}\n", f"- {HUMAN}\n{line}")
    else:
        text += line.replace(",lost,", ",agent,").replace('"lost"', '"agent"')
    path.write_text(text)
    without(path, DELETED)
    expected = {(LOST, "lost"), ("I have mislaid my card", "lost"), (HUMAN, "agent")}
    expected |= {(RELABELLED, "agent"), (UNTOUCHED, "agent")}
    assert rows(path) == expected

    project("export", "data", "--force", *UNJUDGED)
    assert rows(path) == expected and DELETED.encode() not in b"".join(snapshot().values())
    assert decisions(project) == [("edit", REWORDED), ("own", RELABELLED), ("reject", DELETED), ("reject", RELABELLED)]
    before = snapshot()
    project("export", "data", "--force", *UNJUDGED)
    assert snapshot() == before

    clone(project)
    assert project.json("import", "data")["train"] == 2
    project("export", "data", "--force", *UNJUDGED)
    project.add_trips(TRIPS, "--corpus", "data")
    project("export", "data", "--force", *UNJUDGED)
    assert rows(Path("data", name)) == expected and project.json("import", "data")["train"] == 2


def test_review_can_overrule_a_deletion_and_the_file_can_overrule_review(project):
    path = start(project, "nlu.jsonl", trips=TRIPS[:2])
    for _ in range(2):
        without(path, DELETED)
        project("export", "data", "--force", *UNJUDGED)
        assert decisions(project) == [("reject", DELETED)] and (DELETED, "lost") not in rows(path)
        save_decisions(project.store(), [Decision(LOST, DELETED, "keep")])
        project("import", "data")
        project("export", "data", "--force", *UNJUDGED)
        assert (DELETED, "lost") in rows(path)


def test_a_renamed_intent_and_a_restored_file_reject_nothing(project):
    many = [
        (LOST, "", "de", f"I lost my {word} card")
        for word in (
            "bank",
            "own",
            "debit",
            "credit",
            "plastic",
            "payment",
            "cash",
            "new",
            "old",
            "main",
            "usual",
            "only",
        )
    ]
    path = start(project, "nlu.jsonl", trips=many)
    kept = project.json("export", "data", "--force", "--per-utterance", 12, *UNJUDGED)["kept"]
    path.write_text(path.read_text().replace('"lost"', '"missing"'))
    assert project.json("export", "data", "--force", "--per-utterance", 12, *UNJUDGED)["kept"] == kept >= 10
    path.write_text(FILES["nlu.jsonl"])
    assert "fresh start" in project("import", "data").stderr and not decisions(project)


def test_a_folder_is_written_from_what_is_on_the_disk_now(project):
    path = start(project, "nlu.yml")
    assert path.read_text().startswith(NLU.removesuffix("# The end\n")) and path.read_text().endswith("# The end\n")
    added = "  # After a generated block\n  - intent: bye\n    examples: |\n      - so long\n"
    real = project.write("elsewhere/real.yml", edited := path.read_text().replace("# The end\n", added))
    real.chmod(0o600), path.unlink(), Path("data/renamed.yml").symlink_to(real)
    project("export", "data", "--force", *UNJUDGED)
    assert real.read_text() == edited and real.stat().st_mode & 0o777 == 0o600
    assert Path("data/renamed.yml").is_symlink() and not decisions(project)
    assert sorted(snapshot()) == ["data/renamed.yml", "data/renamed.yml.sources"]

    project("export", "data/flat.csv", *UNJUDGED)
    project.write("data/more.yml", "nlu:\n- intent: hi\n  examples: |\n    - good morning\n")
    assert project.json("export", "copy", *UNJUDGED)["originals"] == 4 and Path("copy/more.yml").exists()


def test_a_renamed_file_without_marks_of_its_own_is_still_known(project):
    path = start(project, "nlu.jsonl")
    path = path.rename("data/other.jsonl")
    without(path, DELETED)
    assert project.json("export", "data", "--force", *UNJUDGED)["originals"] == 2
    assert decisions(project) == [("reject", DELETED)]
    assert sorted(snapshot()) == ["data/other.jsonl", "data/other.jsonl.sources"]


@pytest.mark.parametrize(("imported", "target"), [("data", "data"), ("data/a.md", "data"), ("data/a.md", "data/b.md")])
def test_a_file_that_was_only_renamed_does_not_come_back(project, imported, target):
    path = project.write("data/a.md", FILES["nlu.md"])
    project("import", imported, "--corpus", "data")
    project.add_trips(TRIPS, "--corpus", "data")
    project("export", path, "--force", *UNJUDGED)
    before = snapshot()
    path.rename("data/b.md")
    project("export", target, "--force", *UNJUDGED)
    assert snapshot() == {name.replace("a.md", "b.md"): content for name, content in before.items()}


def test_test_and_validation_rows_stay_in_place_and_out_of_a_copy(project):
    own = [f"{LOST},lost,train", "hello,hi,train", "Hello!,hi,test", "good day,hi,dev"]
    path = start(project, "a.csv", "\n".join(["text,label,split", *own, ""]), TRIPS[:1])
    assert [line.rsplit(",", 3)[0] for line in path.read_text().splitlines()[1:] if DELETED not in line] == own
    assert project.json("export", "copy.csv", *UNJUDGED)["also_in_test"] == 1
    assert rows(Path("copy.csv")) == {(LOST, "lost"), (DELETED, "lost")}
    assert "would replace its own rows" in project.refuses("export", path, "--flat", "--force", *UNJUDGED)


def test_a_project_in_two_languages_keeps_every_row_in_a_copy(project):
    examples = [(LOST, "en-us", "Train"), ("Karte verloren", "de-de", "Train"), ("card gone", "en-gb", "Test")]
    items = [{"text": text, "language": tag, "intent": "lost", "dataset": split} for text, tag, split in examples]
    report = project.json("import", project.write("p.json", json.dumps({"assets": {"utterances": items}})))
    assert (report["train"], report["test"]) == (1, 1)
    project.add_trips(TRIPS[:1])
    project("export", "copy.json", *UNJUDGED)
    written = json.loads(project.read("copy.json"))["assets"]["utterances"]
    assert written == [items[0], items[0] | {"text": DELETED}, *items[1:]]


@pytest.mark.parametrize("lost", ["formulas", "charts"])
def test_a_workbook_that_would_lose_something_is_not_written_in_place(project, lost):
    workbook = openpyxl.Workbook()
    workbook.active.append(["text", "label"]), workbook.active.append([LOST, "lost"])
    workbook.save("b.xlsx")
    project("import", "b.xlsx")
    project.add_trips(TRIPS[:1])
    assert project.json("export", "b.xlsx", "--force", *UNJUDGED)["kept"] == 1
    workbook = openpyxl.load_workbook("b.xlsx")
    sheet = workbook.create_sheet("sums")
    sheet.append(["=1+1"]) if lost == "formulas" else sheet.add_chart(BarChart())
    workbook.save("b.xlsx")
    before = project.read("b.xlsx")
    assert f"would lose its {lost}" in project.refuses("export", "b.xlsx", "--force", *UNJUDGED)
    assert project.read("b.xlsx") == before


@pytest.mark.parametrize("failing", [0, 1, 2])
def test_a_failure_at_any_step_leaves_generated_rows_marked_and_rejects_none(project, failing):
    start(project, "nlu.jsonl", trips=TRIPS[:1])
    project.add_trips(TRIPS[1:], "--corpus", "data")
    finish, steps = Replacement.finish, iter(range(9))

    def finish_or_fail(self):
        if next(steps) == failing:
            self.draft.unlink()
        finish(self)

    project.monkeypatch.setattr(Replacement, "finish", finish_or_fail)
    assert "Cannot write" in project("export", "data", "--force", *UNJUDGED, code=1).stderr
    clone(project)
    assert project.json("import", "data")["train"] == 2
    project.add_trips(TRIPS, "--corpus", "data")
    assert project.json("export", "data", "--force", *UNJUDGED)["kept"] == 4


@pytest.mark.parametrize("name", ["nlu.yml", "nlu.md"])
def test_the_marks_of_version_0_4_are_read(project, name):
    old = [DELETED, REWORDED]
    if name == "nlu.yml":
        sums = " ".join(f"{zlib.crc32(each.encode()):08x}" for each in old)
        block = f'  - intent: lost\n    metadata: {{generated_by: parapivot, checksums: "{sums}"}}\n    examples: |\n'
        project.write("data/nlu.yml", f"{NLU}{block}      - {REWORDED}\n")
    else:
        project.write("data/nlu.md", FILES[name].replace("## intent:agent", f"- {REWORDED}\n## intent:agent"))
        marks = ({"text": each, "weight": 0.125, "source": LOST, "route": "mt:de:mt"} for each in old)
        project.write("data.sources", "".join(json.dumps(each) + "\n" for each in marks))
    assert project.json("import", "data")["train"] == 2
    project.add_trips(TRIPS[:2], "--corpus", "data")
    project("export", "data", "--force", *UNJUDGED)
    assert rows(Path("data", name)) == {(LOST, "lost"), (REWORDED, "lost"), (HUMAN, "agent")}
    assert not Path("data.sources").exists()


def test_a_row_under_a_label_that_no_utterance_has_stays_and_is_never_sent(project):
    path = start(project, "nlu.csv", trips=TRIPS[:1])
    path.write_text(path.read_text().replace(f"{DELETED},lost", f"{DELETED},new"))
    project("export", "data", "--force", *UNJUDGED)
    clone(project)
    google = project.serve("google")
    project("import", "data")
    project.crawl()
    assert {text for source, _, text in google.hops() if source == "en"} == {LOST, HUMAN}
    project("export", "data", "--force", *UNJUDGED)
    assert (DELETED, "new") in rows(Path("data/nlu.csv"))


def test_weights_sum_to_one_without_the_rows_that_do_not_fit(project):
    project("import", project.write("a.csv", FILES["nlu.csv"].replace(LOST, f"@desk {LOST}")))
    project.add_trips([(f"@desk {LOST}", "", "de", text) for text in (f"{REWORDED} @desk", f"@desk {DELETED}")])
    with project.store().reading() as connection:
        corpus = choose_corpus(connection, "a")
    checked = check(load_dataset(project.store(), corpus), None, lambda *_: None, None)
    selection = choose_for_export(checked)
    assert len(selection.chosen[0]) == 2 and not holds_export(checked, selection, Path("o.csv"))
    project("export", "o.csv", *UNJUDGED)
    assert [line.split(",")[2] for line in Path("o.csv").read_text().splitlines()[1:]] == ["0.75", "0.25", "1"]
    assert holds_export(checked, selection, Path("o.csv"))
    drop_unfit(checked, selection)
    assert sorted(selection.verdicts) == ["kept", "unfit_for_format"]
    selection.chosen[0].clear()
    assert not holds_export(checked, selection, Path("o.csv"))


@pytest.mark.parametrize(
    ("text", "sample"),
    [
        ("¿Dónde está el tren?", "Dónde está el tren"),
        ("गाड़ी कहाँ है।", "गाड़ी कहाँ है"),
        ("電車はどこ。", "電車はどこ"),
        ("at 5", None),
    ],
)
def test_an_alexa_sample_may_be_in_any_script(text, sample):
    if sample:
        assert DOCUMENTS["Alexa"].tidy(text) == sample
    else:
        with pytest.raises(ValueError):
            DOCUMENTS["Alexa"].tidy(text)


def test_an_agent_in_norwegian_is_read(project):
    project.write("agent/intents/takk_usersays_no.json", '[{"data": [{"text": "tusen takk"}]}]')
    assert project.json("import", "agent", "--language", "no")["train"] == 1


def test_a_reworded_row_with_an_entity_holds_in_a_fresh_clone(project):
    nlu = NLU.replace("my card", "my [card](item)")
    path = start(project, "nlu.yml", nlu)
    path.write_text(path.read_text().replace("misplaced", "mislaid"))
    for store in ("parapivot.db", "clone.db"):
        project.monkeypatch.setenv("PARAPIVOT_DB", store)
        project("import", "data")
        project("export", "data", "--force", *UNJUDGED)
        assert "I have mislaid my [card](item)" in path.read_text()


def test_a_rewording_next_to_a_deletion_stays_with_its_own_utterance(project):
    stolen, made = "Somebody stole the wallet", "Somebody has stolen the wallet"
    path = start(
        project, "nlu.yml", NLU.replace(LOST, f"{LOST}\n      - {stolen}"), [TRIPS[0], (stolen, "", "de", made)]
    )
    without(path, DELETED)
    path.write_text(path.read_text().replace(made, "Somebody took the wallet"))
    project("import", "data")
    project("review", "--save", "decisions.jsonl")
    decided = {(each["paraphrase"], each["decision"]) for each in project.read_lines("decisions.jsonl")}
    assert decided == {(DELETED, "reject"), (made, "edit")}


@pytest.mark.parametrize("target", ["data", "data/nlu.yml"])
def test_an_export_loses_no_edit_made_after_the_project_was_moved(project, target):
    start(project, "nlu.yml")
    moved = project.folder / "moved"
    moved.mkdir()
    Path("data").rename(moved / "data")
    project.monkeypatch.setenv("PARAPIVOT_DB", str(Path("parapivot.db").resolve()))
    project.monkeypatch.chdir(moved)
    path = Path("data/nlu.yml")
    path.write_text(path.read_text().replace(f"- {HUMAN}\n", f"- {HUMAN}\n      - Get me an agent\n"))
    assert "new place" in project.refuses("export", target, "--force", *UNJUDGED)
    project("import", "data")
    project("export", target, "--force", *UNJUDGED)
    assert {("Get me an agent", "agent"), (UNTOUCHED, "agent")} <= rows(path)
