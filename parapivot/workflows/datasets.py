"""The first steps of every analysis: reading the paraphrases, and judging them."""

from collections.abc import Collection
from dataclasses import replace

from parapivot.analysis.choosing import Choosing
from parapivot.analysis.choosing.checked import Checked, check
from parapivot.analysis.choosing.decided import with_decisions
from parapivot.analysis.choosing.file_decisions import decide_changes
from parapivot.analysis.choosing.labelled import with_labels
from parapivot.analysis.judging.judge import Judge
from parapivot.analysis.judging.language import fetch_language_model
from parapivot.analysis.judging.signals import Signals
from parapivot.analysis.sources import source_of
from parapivot.analysis.sources.supplying import update_findings
from parapivot.basics.errors import InputError, ModelError
from parapivot.models.onnx.encoder import Encoder, default_model
from parapivot.models.onnx.names import MODEL, NameTagger
from parapivot.store.analysis.dataset import Dataset, RouteFilter, load_dataset
from parapivot.store.analysis.decisions import read_decisions
from parapivot.store.corpora import Corpus
from parapivot.store.messages import count_messages
from parapivot.text.amounts import plural
from parapivot.text.languages import english_name
from parapivot.workflows.context import Context, log
from parapivot.workflows.options import Checking, Judging, Subset
from parapivot.workflows.word_lists import open_glossary


def open_dataset(
    context: Context, subset: Subset, needs_paraphrases: bool = True, how: Checking | None = None
) -> Dataset:
    wanted, pivots = None, set[str]()
    if subset.engine or subset.pivot or subset.route or subset.without:
        # Only a filter needs the engines' modules.
        from parapivot.workflows.crawling import as_choice

        wanted, pivots = as_choice(subset).covers, as_choice(subset).named_pivots
    data = current_dataset(context, context.corpus(subset.corpus), how, wanted, pivots)
    if not len(data) and (needs_paraphrases or subset.engine or subset.pivot or subset.route):
        scope = " along those routes" if wanted else ""
        with context.store.reading() as connection:
            none_found = ", and none of its unlabelled texts says the same as an utterance" * bool(
                how and count_messages(connection, data.corpus)
            )
        raise InputError(
            f"The corpus {data.corpus.name} has no paraphrases{scope}{none_found}. Make some with: parapivot crawl"
        )
    return data


def current_dataset(
    context: Context,
    corpus: Corpus,
    how: Checking | None,
    wanted: RouteFilter | None = None,
    pivots: Collection[str] = (),
) -> Dataset:
    """The rows that depend on the training set are brought up to date, unless there is no `how` to name a model."""
    if how:
        update_findings(context.store, corpus, how.embedding_model, context.progress, wanted, pivots)
    return with_labels(load_dataset(context.store, corpus, wanted, pivots=pivots))


def warn_if_unfinished(data: Dataset) -> int:
    """Returns how many paraphrases are still to be made."""
    if left := data.still_to_crawl():
        how = "with: parapivot crawl" if data.sample is None else "by repeating the `run` command."
        log.warning(f"The crawl is unfinished: this leaves out {plural(left, 'paraphrase')}. Go on {how}")
    return left


def check_dataset(context: Context, data: Dataset, how: Checking) -> Checked:
    checked = check(data, how.embedding_model, context.progress, open_glossary(how.glossary))
    if checked.not_run:
        context.warn_once(
            f"Checks not run, since they do not know {data.corpus.language}: {', '.join(checked.not_run)}."
        )
    return checked


def prepare_choice(context: Context, data: Dataset, how: Judging) -> Checked:
    decide_changes(data)
    checked = with_decisions(check_dataset(context, data, how), read_decisions(context.store, data.corpus))
    if checked.is_unvouched.any():
        engines = sorted({checked.data.routes[at].back_engine for at in set(checked.data.route[checked.is_unvouched])})
        context.warn_once(
            f"The checks for {english_name(data.corpus.language)} miss too much, and {' and '.join(engines)} may "
            "write it badly. The rows that they cannot vouch for wait until you accept them with: parapivot review"
        )
    if not checked.is_for_judge[: len(data)].any():
        return checked
    if signals := fetch_judge(context, data.corpus.language, how):
        return replace(
            checked,
            judge=Judge(
                checked.data, [source_of(route).judge for route in checked.data.routes], signals, context.progress
            ),
        )
    return replace(checked, not_run=[*checked.not_run, "judge"])


def fetch_judge(context: Context, language: str, how: Judging) -> Signals | None:
    """Returns the judge's models, or None if it is switched off or does not know the language."""
    if not how.judge or language != "en":
        why = "It knows only English." if how.judge else "It was switched off."
        if isinstance(how, Choosing) and how.cut is not None:
            raise InputError(f"--cut needs the judge, which does not run. {why}")
        context.warn_once(
            f"The judge does not run, so only embeddings test the meaning, and more junk gets through. {why}"
        )
        return None
    try:
        return context.signals
    except ModelError as error:
        raise ModelError(
            f"The judge cannot run, so nothing was written or bought. {error} Then run the same command again. "
            "To do without the judge, and keep more wrong paraphrases, give --no-judge."
        ) from error


def fetch_models(context: Context, language: str, how: Judging, with_judge: bool, with_logs: bool) -> None:
    """Called before a crawl, so that nothing is bought that could not then be checked."""
    if model := how.embedding_model or default_model(language):
        Encoder(model).fetch()
    fetch_language_model(language)
    if with_logs:
        NameTagger(MODEL).fetch()
    if with_judge:
        fetch_judge(context, language, how)
