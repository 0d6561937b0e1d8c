"""A project's corpus as an experiment sees it."""

from parapivot.analysis.experiments.task import Scope, make_task
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.corpora import choose_corpus


def task_of(project, **scope):
    store = project.store()
    with store.reading() as connection:
        return make_task(load_dataset(store, choose_corpus(connection, None)), Scope(**scope))
