"""Paraphrasing texts that join no corpus. Their hops are stored all the same."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.exporting import choose_for_export, export_rows
from parapivot.analysis.choosing.selection import KEPT, Selection
from parapivot.analysis.judging.rules.reasons import explain
from parapivot.analysis.sources import source_of
from parapivot.basics.errors import InputError, UnfinishedCrawl
from parapivot.basics.records import Entity, Utterance
from parapivot.crawler.crawling import plan_crawl
from parapivot.crawler.routing import Choice
from parapivot.files.formats.base import ReadOptions, check_text
from parapivot.files.formats.registry import read_file
from parapivot.files.formats.spans.markup import parse_markup
from parapivot.files.formats.value_lists import read_value_lists
from parapivot.files.importing.files import check_english
from parapivot.files.importing.unlisted import unlisted_corpus
from parapivot.store.analysis.dataset import Dataset, load_dataset
from parapivot.store.briefs import some_label_is_thin
from parapivot.store.corpora import Corpus
from parapivot.store.progress import count_failures
from parapivot.store.settings import save_setting
from parapivot.text.glossary import NO_GLOSSARY, Glossary
from parapivot.text.languages import parse_language
from parapivot.text.protection import protect
from parapivot.workflows.command_options import AugmentOptions, ParaphraseOptions
from parapivot.workflows.context import Context
from parapivot.workflows.crawling import as_choice, carry_out, check_routes, free_sources, use_free_sources
from parapivot.workflows.datasets import current_dataset, fetch_models, prepare_choice
from parapivot.workflows.options import Choosing, Crawling, Judging
from parapivot.workflows.showing import Shown, describe
from parapivot.workflows.word_lists import open_glossary


@dataclass(frozen=True, slots=True)
class Example:
    """A training row. An added one has the `source` text that it stands under, and the `route` that made it."""

    text: str
    labels: tuple[Hashable, ...]
    entities: tuple[Entity, ...]
    weight: float
    source: str | None
    route: str | None
    # Of the original, among the texts that were given.
    position: int
    # Its one label, as scikit-learn's `fit` wants it. None if it has none, or several.
    label: Any = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.labels[0] if len(self.labels) == 1 else None)


@dataclass(frozen=True, slots=True)
class DroppedRow:
    """A candidate that was left out. The `verdict` is a name for scripts to read, and the `reason` a sentence."""

    text: str
    verdict: str
    reason: str
    source: str
    route: str
    position: int


class Augmented(list[Example]):
    """The training rows. `dropped` has the candidates that are not among them."""

    def __init__(self, rows: Iterable[Example] = (), dropped: Iterable[DroppedRow] = ()) -> None:
        super().__init__(rows)
        self.dropped = list(dropped)

    def __reduce__(self) -> tuple[Any, ...]:
        # A fitted classifier keeps its rows, and its file must not carry the private messages that were dropped.
        return list, (list(self),)


@contextmanager
def crawled_aside(
    context: Context,
    utterances: Sequence[Utterance],
    language: str,
    how: Crawling,
    judging: Judging,
    glossary: Glossary | None,
    choosing: Choosing | None = None,
    unlabelled: Iterable[str] | None = None,
) -> Iterator[tuple[Dataset, str | None]]:
    """Yields the utterances' paraphrases, and why the crawl is unfinished if it is."""
    # A pilot, which has no `choosing`, compares paraphrases alone.
    is_thin = choosing is not None and some_label_is_thin(utterances)
    possible = check_routes(context, how, Corpus(0, "", language), choosing, is_thin)
    is_judged = any(source_of(order.route).judge for order in possible)
    fetch_models(context, language, judging, with_judge=is_judged, with_logs=unlabelled is not None)
    with unlisted_corpus(context.store, utterances, language, glossary or NO_GLOSSARY, unlabelled or ()) as corpus:
        if not possible:
            yield load_dataset(context.store, corpus), None
            return
        orders = [replace(order, corpus=corpus) for order in possible]
        # `crawl --retry-failed` cannot reach these texts, so asking again retries what was not their fault.
        requests = [each.request for each in plan_crawl(context.store, context.registry, orders).progress]
        with context.store.reading() as connection:
            retry = any(failure.temporary for failure in count_failures(connection, requests))
        summary = carry_out(context, orders, how.max_cost, retry)
        yield load_dataset(context.store, corpus), summary.unfinished and summary.what_stopped_it


def _utterances(
    texts: Sequence[str], labels: Sequence[Sequence[Hashable]], language: str | None
) -> tuple[list[Utterance], str]:
    utterances = []
    for number, (text, own) in enumerate(zip(texts, labels, strict=True), start=1):
        check_text(Path("The texts"), f"number {number}", text)
        content, entities = parse_markup(text, strict=False)
        utterances.append(Utterance(content, tuple(map(str, own)), entities))
    if language is None:
        check_english([each.text for each in utterances])
    return utterances, parse_language(language or "en")


def _messages(unlabelled: Path | Sequence[str] | None) -> Iterable[str] | None:
    if isinstance(unlabelled, Path):
        return (each.text for each in read_file(unlabelled, ReadOptions(split="unlabelled")).utterances)
    for number, text in enumerate(unlabelled or (), start=1):
        check_text(Path("The unlabelled texts"), f"number {number}", text)
    return unlabelled


def paraphrase(context: Context, texts: Sequence[str], options: ParaphraseOptions) -> Shown:
    """Returns every candidate, with its verdict."""
    utterances, code = _utterances(texts, [()] * len(texts), options.language)
    if not any(map(protect, utterances)):
        raise InputError("There are no words to translate.")
    with crawled_aside(context, utterances, code, options, options, open_glossary(options.glossary), options) as (
        data,
        unfinished,
    ):
        checked = prepare_choice(context, data, options)
        return describe(checked, choose_for_export(checked, options), range(len(texts)), unfinished)


def augment(
    context: Context,
    texts: Sequence[str],
    labels: Sequence[tuple[Hashable, ...]],
    unlabelled: Path | Sequence[str] | None,
    options: AugmentOptions,
) -> Augmented:
    """Returns the originals and their added rows, as an export holds them."""
    if not texts:
        return Augmented()
    utterances, code = _utterances(texts, labels, options.language)
    if not options.per_utterance:
        return Augmented(
            Example(each.text, labels[at], each.entities, 1.0, None, None, at) for at, each in enumerate(utterances)
        )
    types = {entity.entity for each in utterances for entity in each.entities}
    values = options.values and read_value_lists(options.values, types, ReadOptions(language=code))
    with crawled_aside(
        context, utterances, code, options, options, open_glossary(options.glossary), options, _messages(unlabelled)
    ) as (data, unfinished):
        if unfinished:
            raise UnfinishedCrawl(unfinished)
        with context.store.writing() as connection:
            save_setting(connection, data.corpus, "values", values)
        use_free_sources(context, data.corpus, free_sources(options))
        data = current_dataset(context, data.corpus, options, Choice(without=as_choice(options).without).covers)
        checked = prepare_choice(context, data, options)
        selection = choose_for_export(checked, options)
        rows = [
            Example(
                row.utterance.text,
                labels[row.position],
                row.utterance.entities,
                float(row.weight),
                row.source,
                row.route and str(row.route),
                row.position,
            )
            for row in export_rows(checked, selection)
        ]
        return Augmented(rows, _dropped(checked, selection))


def _dropped(checked: Checked, selection: Selection) -> Iterator[DroppedRow]:
    data, rows = checked.data, np.flatnonzero(selection.verdicts != KEPT)
    for row, text in zip(rows.tolist(), data.read(rows), strict=True):
        verdict, position = selection.verdicts[row], int(data.utterance[row])
        reason, route = explain(verdict, checked.is_for_judge[row]), str(data.routes[data.route[row]])
        yield DroppedRow(text, verdict, reason, data.utterances[position].text, route, position)
