"""A second `run` after one utterance was added, beside the first: python -m benchmarks.rerun_speed [COUNT [ENGINE]].

The default engine is the loopback service, without the judge, which would reject all that it makes. That is the
hardest case, since it leaves the first run with next to nothing that a second can be spared.
"""

import random
import sys

from benchmarks.loopback import workplace
from benchmarks.support import intents, write_csv

ON_LOOPBACK = ["--engine", "google", "--pivot", "de", "--max-cost", 10**6, "--no-judge", "--keep", "varied"]


def main(count=5000, engine=None):
    rows = random.Random(1).sample(sorted(set(intents("banking77", "train"))), int(count) + 1)
    timings = []
    with workplace(0) as place:
        for own in (rows[:-1], rows):
            path = write_csv(place.folder / "queries.csv", ["text", "label"], own)
            timings.append(done := place("run", path, "--json", *(["--engine", engine] if engine else ON_LOOPBACK)))
            print(f"run, {len(own):,} queries: {done}, {done.json['kept']:,} rows added", flush=True)
    share = timings[1].processor_seconds / timings[0].processor_seconds
    print(f"  The second took {share:.0%} of the first's processor time")


if __name__ == "__main__":
    main(*sys.argv[1:])
