"""A model takes a while to load, and that says nothing about its pace."""

import re

from parapivot.progress import Meter


def test_no_time_left_is_given_until_the_pace_is_known(capsys):
    now = [0]
    with Meter(lambda: now[0]) as meter:
        for now[0] in range(190):
            meter("smollm", max((now[0] - 30) // 4, 0), 40)
    lines = capsys.readouterr().err.splitlines()
    assert "smollm: 1 of 40" in lines and not any("0.0/" in line for line in lines)
    promises = [found for line in lines if (found := re.search(r"(\d+) of 40.* about ([\d.]+) (s|min) left", line))]
    errors = [float(each[2]) * (60 if each[3] == "min" else 1) / (4 * (40 - int(each[1]))) - 1 for each in promises]
    assert errors and max(map(abs, errors)) < 0.3
