"""The training file: every original, each followed by its chosen paraphrases."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from parapivot.analysis.choosing import AS_USUAL, Choosing, export_weights
from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.decided import route_of
from parapivot.analysis.choosing.labelled import labelling_of
from parapivot.analysis.choosing.selection import KEPT, UNFIT_FOR_FORMAT, Selection, select_paraphrases
from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError
from parapivot.basics.records import Utterance
from parapivot.files.exporting import InputFiles, matches_disk, write_export
from parapivot.files.formats.base import Export, ExportRow
from parapivot.files.formats.copying import UNFIT
from parapivot.files.targets import Outputs
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.decisions import read_decisions, routes_of_kept
from parapivot.store.analysis.exports import note_export
from parapivot.store.analysis.scores import save_verdicts
from parapivot.store.inherited import route_in_file
from parapivot.text.amounts import plural
from parapivot.text.listing import in_words
from parapivot.text.wording import plain_form


@dataclass(frozen=True)
class ExportReport:
    path: Path
    originals: int
    verdicts: Counter[str]
    # Originals with fewer paraphrases than were asked for, and with none.
    short: int
    bare: int
    also_in_test: int
    altered: Counter[str]
    # The paraphrases that an unfinished crawl has yet to make.
    left: int
    checks_not_run: list[str]
    # The added rows, by their source's name.
    sources: Counter[str]

    @property
    def summary(self) -> str:
        rows = f"{plural(self.originals, 'original')} and {plural(self.kept, 'added row')}"
        return f"Wrote {rows} to {self.path}" + f" ({describe_sources(self.sources)})" * bool(self.sources)

    @property
    def kept(self) -> int:
        return self.verdicts[KEPT]


def count_by_source(checked: Checked, selection: Selection) -> Counter[str]:
    counts = Counter(checked.source(row).name for rows in selection.chosen.values() for row in rows)
    counts["texts under new labels"] = len(labelling_of(checked.data).founders.keys() & selection.chosen.keys())
    return +counts


def describe_sources(counts: Counter[str]) -> str:
    return in_words(f"{count:,} from {name}" for name, count in counts.most_common())


def choose_for_export(checked: Checked, how: Choosing = AS_USUAL) -> Selection:
    """A training row whose text is also a test text is left out, with its paraphrases."""
    data, everything = checked.data, checked.data.utterances
    is_test = np.array([each.split == "test" for each in everything], bool)
    test_forms = {plain_form(each.text) for each in everything if each.split == "test"}
    left_out = np.isin(data.utterance_forms, data.utterance_forms[is_test])
    labelling, train = labelling_of(data), set(np.flatnonzero(~left_out).tolist())
    train -= labelling.dropped if how.per_utterance else labelling.dropped | labelling.founders.keys()
    selection = select_paraphrases(checked, sorted(train), test_forms, how)
    selection.verdicts[np.isin(data.utterance, list(labelling.dropped))] = "rejected"
    selection.verdicts[left_out[data.utterance]] = "equals_test"
    selection.verdicts[is_test[data.utterance]] = "test_utterance"
    return selection


def own_extension(data: Dataset) -> str:
    return InputFiles.of(data.store, data.corpus).own_name


def exports_weights(data: Dataset) -> bool:
    """Tells whether an export in the corpus's own format has weights."""
    inputs = InputFiles.of(data.store, data.corpus)
    return inputs.have_weights_in(Path(f"export{inputs.own_name}"))


def export_rows(checked: Checked, selection: Selection, with_test: bool = False) -> Iterator[ExportRow]:
    data, labelling = checked.data, labelling_of(checked.data)
    founders = [position for position in labelling.founders if position in selection.chosen]
    host = _host_of_founders(data, selection) if founders else None
    for chunk in chunks(enumerate(data.utterances[: len(data.utterances) - len(labelling.founders)]), 5000):
        wanted = [row for position, _ in chunk for row in selection.chosen.get(position, ())]
        texts = iter(data.read(np.array(wanted, np.int64)))
        for position, original in chunk:
            rows = selection.chosen.get(position, ())
            own_weight, weights = export_weights([checked.source(row).weight for row in rows])
            if position in selection.chosen or (with_test and original.split == "test"):
                yield ExportRow(original, own_weight, position=position, is_relabelled=position in labelling.filed)
            for row, weight, text in zip(rows, weights, texts, strict=False):
                example, route = checked.example(row, text), route_in_file(data.routes[data.route[row]])
                yield ExportRow(example, weight, original.text, route, position, is_accepted=row in checked.accepted)
            if position == host:
                yield from _founder_rows(data, founders, position)


def _host_of_founders(data: Dataset, selection: Selection) -> int | None:
    """A new label's rows are written like the last original that has the fewest entities, and follow it."""
    originals = reversed([at for at in selection.chosen if at not in labelling_of(data).founders])
    return min(originals, key=lambda at: (data.utterances[at].is_held, len(data.utterances[at].entities)), default=None)


def _founder_rows(data: Dataset, founders: Sequence[int], host: int) -> Iterator[ExportRow]:
    """They count as generated rows, so that an import does not take them for the owner's."""
    decisions, routes = labelling_of(data).founders, routes_of_kept(data.store, data.corpus)
    for position in sorted(founders, key=lambda position: data.utterances[position].labels):
        example, decision = replace(data.utterances[position], is_held=False), decisions[position]
        example = replace(example, group=data.utterances[host].group)
        yield ExportRow(
            example, 1, decision.utterance or example.text, route_in_file(route_of(decision, routes)), host, True
        )


def _job(checked: Checked, selection: Selection, inputs: InputFiles, with_test: bool = False) -> Export:
    data, labelling = checked.data, labelling_of(checked.data)
    originals, set_aside = list[Utterance](), list[Utterance]()
    for position, each in enumerate(data.utterances):
        if position not in labelling.founders and position not in labelling.dropped:
            is_exported = position in selection.chosen or (with_test and each.split == "test")
            (originals if is_exported else set_aside).append(each)
    layouts = [each.layout for each in inputs.files]
    relabelled = {(data.utterances[at].text, was) for at, was in labelling.filed.items() if at in selection.chosen}
    return Export(export_rows(checked, selection, with_test), layouts, originals, with_test, set_aside, relabelled)


def _leave_out(data: Dataset, selection: Selection, job: Export) -> None:
    selection.leave_out(data, {(row.source, row.utterance.text) for row in job.left_out})
    unfit = {(row.utterance.text, row.utterance.labels) for row in job.left_out}
    for position in labelling_of(data).founders:
        if (data.utterances[position].text, data.utterances[position].labels) in unfit:
            selection.chosen.pop(position, None)


def fit_to_format(checked: Checked, selection: Selection, path: Path) -> bool:
    """Takes out of the selection what an export to the path could not hold, and tells whether the rest is there."""
    inputs = InputFiles.of(checked.data.store, checked.data.corpus)
    while True:
        job = _job(checked, selection, inputs)
        is_same = matches_disk(inputs, path, job)
        if not job.left_out:
            return is_same
        _leave_out(checked.data, selection, job)


def drop_unfit(checked: Checked, selection: Selection) -> None:
    """Takes out of the selection the rows that the corpus's own format cannot hold. It writes no file."""
    data = checked.data
    inputs = InputFiles.of(data.store, data.corpus)
    if inputs.can_come_back and any(selection.chosen.values()):
        job = _job(checked, selection, inputs)
        with TemporaryDirectory() as nowhere:
            matches_disk(inputs, Path(nowhere, f"export{inputs.own_name}"), job)
        _leave_out(data, selection, job)


def holds_export(checked: Checked, selection: Selection, path: Path) -> bool:
    """Tells whether the file or folder holds just what an export of the selection would write there now."""
    chosen = {key: list(rows) for key, rows in selection.chosen.items()}
    try:
        return path.exists() and fit_to_format(
            checked, Selection(chosen, selection.verdicts.copy(), selection.how), path
        )
    except InputError:
        return False


def export(
    checked: Checked,
    selection: Selection,
    path: Path,
    per_utterance: int,
    with_test: bool = False,
    flat: bool = False,
    force: bool = False,
) -> ExportReport:
    data = checked.data
    if not selection.chosen:
        raise InputError(f"The corpus {data.corpus.name} has no training utterances to export.")
    inputs, outputs = InputFiles.of(data.store, data.corpus, with_test), Outputs(data.store, force)
    job = _job(checked, selection, inputs, with_test)
    while not (written := write_export(inputs, path, job, flat, outputs.approval(data.corpus))):
        _leave_out(data, selection, job)
        job = _job(checked, selection, inputs, with_test)
    job.altered[UNFIT] = int((selection.verdicts == UNFIT_FOR_FORMAT).sum())
    if path.is_dir():
        outputs.clear_outdated(path, written)
        outputs.note_folder(data.corpus, path, written)
    labelling = labelling_of(data)
    _count_decisions(data, selection, job.altered)
    note_export(data.store, data.corpus, path)
    save_verdicts(data, selection.verdicts)
    originals = [rows for position, rows in selection.chosen.items() if position not in labelling.founders]
    filed = sum(each.split == "train" for each in data.utterances) - len(labelling.founders) - len(labelling.dropped)
    return ExportReport(
        path,
        len(job.originals) + len(job.stayed),
        Counter(selection.verdicts) + Counter({KEPT: len(selection.chosen) - len(originals)}),
        sum(len(rows) < per_utterance for rows in originals),
        sum(not rows for rows in originals),
        filed - len(originals) - len(job.stayed),
        +job.altered,
        data.still_to_crawl(),
        checked.not_run,
        count_by_source(checked, selection),
    )


def _count_decisions(data: Dataset, selection: Selection, altered: Counter[str]) -> None:
    """An export says what people's decisions did to the owner's rows, and which decisions it could not follow."""
    labelling, present = labelling_of(data), {each.text for each in data.utterances}
    altered["originals under another label, as decided in review"] += len(labelling.filed.keys() & selection.chosen)
    altered["originals left out, since they were called out of scope in review"] += len(labelling.dropped)
    altered["accepted paraphrases left out, since their utterances have changed or gone"] += sum(
        bool(each.accepted) and each.utterance not in present for each in read_decisions(data.store, data.corpus)
    )
    if selection.how.per_utterance:
        altered[UNFIT] += len(labelling.founders.keys() - selection.chosen.keys())
