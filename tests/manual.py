"""The code blocks of the manual, and the commands in them."""

import re
import shlex

from tests.project import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def commands_in(*pages):
    lines = re.findall(r"parapivot (.*)", "".join(block for page in pages for block in blocks(page, "sh")))
    # Further candidates would take a minute, and are left to the benchmarks.
    return [shlex.split(line, comments=True) + ["--candidates", 1] * line.startswith("run ") for line in lines]
