"""What `run` does between its steps."""

from tests.examples import FEW_ROWS, ROWS, STRAY
from tests.project import UNJUDGED


def test_a_clear_suspect_is_neither_bought_nor_multiplied_until_its_label_is_mended(project, no_experiment):
    google = project.serve("google")
    run = ("run", "a.csv", "--engine", "google", "--pivot", "de", "--max-cost", 1, *UNJUDGED)

    def was_sent():
        return any(STRAY in hop for hop in google.hops())

    project.write_csv("a.csv", [*ROWS, (STRAY, "track_order")])
    assert "may have the wrong label" in project(*run).stdout and not was_sent()
    project.add_trips([(STRAY, "track_order", "fr", "I forgot my password and must set a new one")], "--corpus", "a")
    assert [row["verdict"] for row in project.json("show", STRAY, *UNJUDGED)["rows"]] == ["doubted_label"]
    project.write_csv("a.csv", [*ROWS, (STRAY, "reset_password")])
    project(*run)
    assert was_sent()


def test_run_tests_the_file_as_it_will_be_used_and_says_what_to_do_for_each_kind_of_model(project):
    project.serve("google")
    blocks = "".join(f"- intent: {label}\n  examples: |\n    - {text}\n" for text, label in FEW_ROWS)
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
