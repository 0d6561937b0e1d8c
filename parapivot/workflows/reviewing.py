"""Opening a corpus for review, and storing decisions about it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from parapivot.analysis.audit.suspects import find_suspects
from parapivot.analysis.audit.topics import find_topics
from parapivot.analysis.choosing import AS_USUAL, Choosing
from parapivot.analysis.choosing.checked import Checked, with_stored_findings
from parapivot.analysis.choosing.exporting import choose_for_export, fit_to_format
from parapivot.analysis.choosing.labelled import with_labels
from parapivot.analysis.ranking.acceptance import accepted_share
from parapivot.analysis.reviewing.catalogue import Catalogue
from parapivot.analysis.reviewing.cuts import weigh_cuts
from parapivot.analysis.reviewing.desk import Desk
from parapivot.analysis.reviewing.plan import ExportPlan, find_resemblances
from parapivot.analysis.reviewing.queue import Doubts
from parapivot.analysis.reviewing.sample import open_sample
from parapivot.basics.about import only
from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.files.exporting import InputFiles
from parapivot.files.formats.registry import OUTPUT_FOLDER
from parapivot.store.analysis.decisions import Decision, Key, read_decisions, save_decisions, settled_originals
from parapivot.store.corpora import Corpus
from parapivot.workflows.command_options import ReviewOptions
from parapivot.workflows.context import Context, log
from parapivot.workflows.datasets import open_dataset, prepare_choice
from parapivot.workflows.importing import catch_up_with_files
from parapivot.workflows.options import Selecting, Subset

# A larger audit would keep a person waiting for minutes before the page opens.
_MOST_AUDITED = 20_000


@dataclass(frozen=True)
class Reviewed:
    # How many decisions of each kind were stored, or how many rows or lines were written.
    counts: Counter[str]
    # What people accepted in blind samples of this corpus, with its interval.
    blind: Row
    # What those samples say of each cut of the judge.
    cuts: list[Row]

    @classmethod
    def of(cls, context: Context, corpus: Corpus, counts: Counter[str], how: Choosing = AS_USUAL) -> "Reviewed":
        blind = accepted_share(each for each in read_decisions(context.store, corpus) if each.blind)
        return cls(counts, blind, weigh_cuts(context.store, corpus, how.per_utterance))


def current_decisions(context: Context, corpus: Corpus) -> dict[Key, Decision]:
    return {each.key: each for each in read_decisions(context.store, corpus, with_originals=True)}


def usual_export_path(context: Context, corpus: Corpus) -> Path:
    return Path(OUTPUT_FOLDER, corpus.name, f"augmented{InputFiles.of(context.store, corpus).own_name}")


def make_plan(context: Context, how: Selecting, path: Path) -> ExportPlan:
    """Takes every step of an export to `path` but the writing, so the two cannot disagree."""
    corpus = context.corpus(how.corpus)
    catch_up_with_files(context, corpus, path)
    decisions = current_decisions(context, corpus)
    checked = prepare_choice(context, open_dataset(context, how, needs_paraphrases=False, how=how), how)
    selection, is_on_disk, problem = choose_for_export(checked, how), False, ""
    try:
        is_on_disk = fit_to_format(checked, selection, path)
    except InputError as error:
        problem = str(error)
    offered = choose_for_export(checked, replace(how, reviewed=False)) if how.reviewed else selection
    resembles = find_resemblances(checked, decisions)
    return ExportPlan(checked, selection, offered.verdicts, decisions, resembles, is_on_disk, problem)


def find_doubts(context: Context, plan: ExportPlan, model: str | None) -> Doubts:
    store, corpus, catalogue = context.store, plan.checked.data.corpus, plan.catalogue
    utterances = plan.checked.data.utterances[: len(plan.checked.data.utterances) - len(catalogue.labelling.founders)]
    if len(catalogue.train) > _MOST_AUDITED:
        log.info(f"With over {_MOST_AUDITED:,} utterances, review looks for no wrong labels or topics. `audit` does.")
        return Doubts()
    suspects = find_suspects(store, corpus, utterances, model, settled_originals(store, corpus))
    decided = {each.paraphrase for each in plan.decisions.values()}
    topics = find_topics(store, corpus, utterances, model, context.progress, decided)
    return Doubts({catalogue.key_of(each.position): each for each in suspects}, topics)


def draw_sample(plan: ExportPlan, options: ReviewOptions) -> list[tuple[str, str]]:
    """The same command gives the same sample, until each of its rows has a decision."""
    choice = repr(replace(only(Selecting, options), corpus=None))
    return open_sample(plan, options.sample or 0, options.seed, choice)


def open_bare_desk(context: Context, corpus: str | None) -> Desk:
    """It can check decisions, which takes no model, but knows nothing of the export."""
    data = with_labels(open_dataset(context, Subset(corpus=corpus), needs_paraphrases=False))
    unknown, verdicts = np.full(len(data), np.nan), np.full(len(data), "unreviewed", object)
    checked = with_stored_findings(Checked(data, None, unknown, unknown, verdicts, [], unknown, {}))
    return Desk(Catalogue(checked), current_decisions(context, data.corpus))


def store_decisions(
    context: Context, corpus: Corpus, decisions: Sequence[Decision], how: Choosing = AS_USUAL
) -> Reviewed:
    before = {each.key: each for each in read_decisions(context.store)} | current_decisions(context, corpus)
    new = [each for each in decisions if before.get(each.key, replace(each, decision="undo")) != each]
    save_decisions(context.store, new, corpus)
    counts = Counter[str](each.decision for each in new)
    counts.update(unchanged=len(decisions) - len(new))
    return Reviewed.of(context, corpus, +counts, how)
