"""The first steps of every analysis: reading the paraphrases, and judging them."""

from parapivot.analysis.judging import Judged, judge
from parapivot.analysis.store.dataset import Dataset, load_dataset
from parapivot.crawler.errors import InputError
from parapivot.crawler.text.amounts import plural
from parapivot.workflows.context import Context, log
from parapivot.workflows.options import Judging, Subset


def open_dataset(context: Context, subset: Subset, needs_paraphrases: bool = True) -> Dataset:
    wanted = None
    if subset.engine or subset.pivot or subset.route:
        # Only a filter needs the engines' modules.
        from parapivot.workflows.crawling import as_choice

        wanted = as_choice(subset).covers
    data = load_dataset(context.store, context.corpus(subset.corpus), wanted)
    if not len(data) and (needs_paraphrases or wanted):
        scope = " along those routes" if wanted else ""
        raise InputError(f"The corpus {data.corpus.name} has no paraphrases{scope}. Make some with: parapivot crawl")
    return data


def warn_if_unfinished(data: Dataset) -> int:
    """Returns how many paraphrases are still to be made."""
    if left := data.still_to_crawl():
        log.warning(
            f"The crawl is unfinished: this leaves out {plural(left, 'paraphrase')}. Go on with: parapivot crawl"
        )
    return left


def judge_dataset(context: Context, data: Dataset, how: Judging) -> Judged:
    judged = judge(data, how.embedding_model, context.progress)
    if judged.not_run:
        log.warning(f"Checks not run, since they do not know {data.corpus.language}: {', '.join(judged.not_run)}.")
    return judged
