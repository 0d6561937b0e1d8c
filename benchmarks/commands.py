"""Every command on a small and a large input, beside the least that any could take: importing Typer and SQLAlchemy."""

import gzip
import shlex
from pathlib import Path

from benchmarks import switchboard
from benchmarks.loopback import CRAWL, workplace
from benchmarks.support import data_folder, intents, median_of, report, start_up_seconds, write_csv

EXAMPLES = Path(__file__).parent.parent / "examples"
WITH_A_SERVICE = " ".join(map(str, CRAWL[1:]))
COMMANDS = f"""
import utterances.csv
crawl --dry-run {WITH_A_SERVICE}
crawl {WITH_A_SERVICE}
status
engines
sql "SELECT * FROM paraphrases"
run utterances.csv {WITH_A_SERVICE}
advise {WITH_A_SERVICE}
paraphrase "I lost my card" {WITH_A_SERVICE}
import-paraphrases trips.csv --db trips.db
rank --no-meaning --db trips.db
rank --db trips.db
show 1 --db trips.db
export out.csv --db trips.db
experiment --db trips.db
report report.html --db trips.db
train model --features full --db trips.db
predict model utterances.csv
phrases mine source.txt pivot.txt --pivot fr
phrases lookup "a man" parcel
phrases rewrite "A man sends a parcel to a young girl"
phrases rewrite --corpus utterances
phrases export phrases.tsv --min-count 5
phrases evaluate sheet sheet.csv "a man" parcel
smt train source.txt pivot.txt table --target-language fr
smt lm pivot.txt french.arpa --language fr
smt coverage table text.txt
smt expand table text.txt wider
smt lattice table text.txt
smt translate wider text.txt --lm french.arpa
"""


def small_input(folder):
    copies = {"utterances.csv": "intents.csv", "source.txt": "support.en", "pivot.txt": "support.fr"}
    for name, example in (copies | {"text.txt": "requests.en"}).items():
        (folder / name).write_bytes((EXAMPLES / example).read_bytes())
    lines = switchboard.convert(data_folder(), folder / "trips.csv").read_bytes().splitlines(keepends=True)
    (folder / "trips.csv").write_bytes(b"".join(lines[: 1 + 27 * 100]))


def large_input(folder):
    """CLINC150's 3,000 validation queries, 38,583 round trips of Switchboard, and Multi30k's 29,000 captions."""
    write_csv(folder / "utterances.csv", ["text", "label"], intents("clinc150", "val"))
    switchboard.convert(data_folder(), folder / "trips.csv")
    for name, part in (("source.txt", "train.en"), ("pivot.txt", "train.fr"), ("text.txt", "val.en")):
        (folder / name).write_bytes(gzip.decompress((data_folder() / f"parallel/multi30k/{part}.gz").read_bytes()))


def main():
    floor = start_up_seconds()
    for name, prepare in (("small", small_input), ("large", large_input)):
        with workplace(0) as place:
            prepare(place.folder)
            if name == "small":
                report("--help", median_of(7, lambda: place("--help")), "start-up", floor)
            for command in COMMANDS.strip().splitlines():
                shown = command.replace(WITH_A_SERVICE, "").replace(" --db trips.db", "")[:44]
                report(f"{name}: {shown}", place(*shlex.split(command)), "start-up", floor)
