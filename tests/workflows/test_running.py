"""What `run` does between its steps."""

from tests.analysis.audit.test_audit import ROWS, STRAY
from tests.project import UNJUDGED


def test_a_clear_suspect_is_neither_bought_nor_multiplied_until_its_label_is_mended(project):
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
