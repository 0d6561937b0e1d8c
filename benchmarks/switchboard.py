"""The first paper's Switchboard round trips, converted for `import-paraphrases`.

python -m benchmarks.switchboard OUT.csv [mixed]
"""

import sys
from pathlib import Path

from benchmarks.support import data_folder, parapivot, work_folder
from tests.switchboard import convert

LABELS = ["--exclude-label", "sd,bf"]


def stored():
    """The path of a store that holds the 27 routes."""
    db = work_folder() / "switchboard.db"
    parapivot("import-paraphrases", convert(data_folder(), work_folder() / "switchboard.csv"), "--db", db)
    return db


if __name__ == "__main__":
    convert(data_folder(), Path(sys.argv[1]), mixed=sys.argv[2:] == ["mixed"])
