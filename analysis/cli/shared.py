"""Options and first steps that the analysis commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Option

from crawler.cli.options import listed
from crawler.cli.output import plural, say
from crawler.errors import InputError

if TYPE_CHECKING:
    from analysis.dataset import Dataset, RouteFilter
    from analysis.judging import Judged

EmbeddingModel = Annotated[
    str | None,
    Option("--embedding-model", metavar="NAME", help="A sentence-transformers model, by hub name or folder."),
]
PerUtterance = Annotated[
    int, Option("--per-utterance", min=0, metavar="N", help="The most paraphrases to keep of each.")
]
Force = Annotated[bool, Option("--force", help="Overwrite a file that this store did not write, or that was edited.")]
Balance = Annotated[bool, Option("--balance", help="Give thin classes more paraphrases than large ones.")]


def route_filter(engine: list[str] | None, pivot: list[str] | None, route: list[str] | None) -> "RouteFilter | None":
    """Routes that use only the named engines and pivots."""
    if not (engine or pivot or route):
        return None
    from crawler.languages import parse_language
    from crawler.routing import parse_route

    engines, pivots, routes = (
        set(listed(engine)),
        set(map(parse_language, listed(pivot))),
        set(map(parse_route, listed(route))),
    )
    return lambda each: (
        (not engines or {each.forward_engine, each.back_engine} <= engines)
        and (not pivots or each.pivot in pivots)
        and (not routes or each in routes)
    )


@contextmanager
def opened_dataset(
    db: str, corpus: str | None, wanted: "RouteFilter | None" = None, needs_paraphrases: bool = True
) -> Iterator["Dataset"]:
    from analysis.dataset import load_dataset
    from crawler.store.corpora import choose_corpus
    from crawler.store.database import Store

    with Store(db) as store:
        with store.open().reading() as connection:
            chosen = choose_corpus(connection, corpus)
        data = load_dataset(store, chosen, wanted)
        if not len(data) and (needs_paraphrases or wanted):
            scope = " along those routes" if wanted else ""
            raise InputError(f"The corpus {chosen.name} has no paraphrases{scope}. Make some with: parapivot crawl")
        yield data


def warn_if_unfinished(data: "Dataset", wanted: "RouteFilter | None") -> None:
    if left := data.still_to_crawl(wanted):
        say(f"The crawl is unfinished: this leaves out {plural(left, 'paraphrase')}. Go on with: parapivot crawl")


def judge_with_progress(data: "Dataset", model: str | None) -> "Judged":
    from analysis.judging import judge
    from crawler.cli.progress import Meter

    with Meter("paraphrases") as meter:
        judged = judge(data, model, meter.update)
    if judged.not_run:
        say(f"Checks not run, since they do not know {data.corpus.language}: {', '.join(judged.not_run)}.")
    return judged
