"""A corpus with unlabelled messages, and what is found among them. The examples are model-written."""

from parapivot.analysis.choosing.checked import check
from parapivot.analysis.experiments.expansion import Expander, Expansion
from parapivot.analysis.sources.base import Scene
from parapivot.analysis.sources.supplying import open_suppliers
from tests.examples import ROWS
from tests.project import UNJUDGED
from tests.tasks import task_of

TRAIN, LOGS = ROWS[::2], dict(ROWS[1::2])
STRAYS = ["What is the capital of Peru", "Play some jazz", "How long do I boil an egg", "Who won the match", "12345"]


def with_logs(project, more=()):
    project.write_csv("train.csv", TRAIN)
    project.write("logs.txt", "".join(f"{text}\n" for text in (*LOGS, *STRAYS, *more)))
    project("import", "train.csv")
    return project.json("import", "logs.txt", "--corpus", "train", "--split", "unlabelled")


def found_in(project, name="out.jsonl"):
    project("export", name, *UNJUDGED)
    return {row["text"]: row["labels"][0] for row in project.read_lines(name) if row["route"] == "none:found:none"}


def found_for(project, fold):
    data = task_of(project).data
    suppliers = open_suppliers(Scene(data.store, data.corpus, data.utterances, None, lambda *_: None))
    by_position = Expander(data, lambda: check(data), suppliers).texts(fold, Expansion("checked"))
    return {each.text for own in by_position.values() for each in own}
