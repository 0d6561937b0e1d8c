"""What the meter says in a log, by a clock that the test moves."""

import re

import pytest

from parapivot.progress import Meter


@pytest.fixture
def said(capsys):
    def report(*events):
        """Each event is a time, a job's name, how much is done and how much there is."""
        now = [0.0]
        with Meter(lambda: now[0]) as meter:
            for now[0], *progress in events:
                meter(*progress)
        return capsys.readouterr().err.splitlines()

    return report


def test_a_job_that_each_fold_starts_again_does_not_repeat_itself(said):
    lines = said(*((4 * fold + 2 * step, "comparing", 512 * step, 585) for fold in range(22) for step in (0, 1)))
    assert len(lines) == 1 and lines[0].startswith("comparing: 512 of 585")


def test_a_slow_start_is_said_once(said):
    assert said(*((second, "smollm", 0, 100) for second in range(13))) == ["smollm: starting on 100, 2 s so far"]


def test_a_steady_job_gets_a_true_time_left(said):
    lines = said(*((second, "google", second, 110) for second in range(110)))
    estimates = [re.search(r": (\d+) of .* about (\d+) s left", line) for line in lines]
    assert sum(map(bool, estimates)) > 3 and lines[-1].endswith("under a minute left")
    assert all(abs(110 - int(each[1]) - int(each[2])) <= 5 for each in estimates if each)


def test_a_job_that_keeps_growing_promises_no_time(said):
    lines = said(*((second, "judging", 10 * second, 10 * second + 80) for second in range(30)))
    assert len(lines) > 5 and not any("left" in line for line in lines)


def test_a_promise_that_was_not_kept_is_withdrawn(said):
    lines = said(*((second, "training", round(1e6 * (1 - 0.97**second)), 10**6) for second in range(200)))
    assert any(line.endswith("under a minute left") for line in lines) and "minute" not in lines[-1]
