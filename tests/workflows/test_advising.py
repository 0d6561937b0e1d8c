"""`advise` buys a pilot and recommends routes."""

import shlex

import pytest

from tests.project import EXAMPLE, NO_JUDGE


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
