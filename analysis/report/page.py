"""Gathering what the report shows, and writing it."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.selection import KEPT, Selection
from parapivot.analysis.experiments.naming import describe_model, describe_training
from parapivot.analysis.experiments.results import Result
from parapivot.analysis.experiments.verdict import describe_best
from parapivot.analysis.judging.bleu import DEFAULT_ORDER, signature
from parapivot.analysis.judging.rules.reasons import MEANINGS
from parapivot.analysis.ranking.acceptance import accepted_share, describe_share
from parapivot.analysis.ranking.table import rank
from parapivot.analysis.report import plots
from parapivot.analysis.report.exports import ExportsOnDisk
from parapivot.basics.chunks import chunks
from parapivot.basics.limits import dollars
from parapivot.basics.records import NO_ENGINE, Row, Utterance
from parapivot.files.formats.replacing import replacing
from parapivot.files.targets import Outputs, check_target
from parapivot.store.analysis.decisions import read_decisions
from parapivot.store.ledger import spend_by_engine
from parapivot.text.differences import mark_changes

_EXAMPLES_PER_REASON = 2
# Past this many kept paraphrases, a browser would struggle with the page.
_MOST_LISTED = 100_000


@dataclass(frozen=True)
class Report:
    checked: Checked
    selection: Selection
    # The experiment, or why there is none.
    result: Result | str
    exports: ExportsOnDisk
    # The latest experiment that is about other rows, such as the paper's.
    other: Result | None = None
    seed: int = 0

    def write(self, path: Path, plot_folder: Path | None = None, plot_format: str = "png", force: bool = False) -> None:
        data = self.checked.data
        pivots, pairs = (
            rank(data, self.checked, by, seed=self.seed) if len(data) else [] for by in ("pivot", "engines")
        )
        drawings = self._drawings(pivots, pairs)
        with data.store.reading() as connection:
            spend = spend_by_engine(connection)
        environment = Environment(
            loader=PackageLoader("parapivot.analysis.report", "."), autoescape=True, undefined=StrictUndefined
        )
        environment.filters |= {
            "dollars": dollars,
            "count": "{:,}".format,
            "score": _score,
            "points": _points,
            "share": describe_share,
            "model": describe_model,
            "training": describe_training,
        }
        page = environment.get_template("page.html").render(
            data=data,
            result=None if isinstance(self.result, str) else self.result,
            other=self.other,
            exports=self.exports.describe(),
            why_no_result=self.result,
            pivots=pivots,
            pictures={name: b64encode(plots.render(draw, "svg")).decode() for name, draw in drawings.items()},
            verdicts=Counter(self.selection.verdicts).most_common(),
            examples=self._examples(),
            kept=self._kept(),
            most_listed=_MOST_LISTED,
            meanings=MEANINGS,
            accepted=self._accepted(pivots, pairs),
            blind=accepted_share(each for each in read_decisions(data.store, data.corpus) if each.blind),
            describe_best=describe_best,
            not_run=self.checked.not_run,
            spend=spend,
            bleu=signature(DEFAULT_ORDER),
            embeddings=self.checked.embedder.encoder.identity if self.checked.embedder else "none",
            seed=self.seed,
        )
        contents = {path: page.encode()}
        if plot_folder:
            contents |= {
                plot_folder / f"{name}.{plot_format}": plots.render(draw, plot_format)
                for name, draw in drawings.items()
            }
        outputs = Outputs(data.store, force)
        for target, content in contents.items():
            check_target(data.store, target)
            if target.is_file() and target.read_bytes() != content:
                outputs.check(target)
        for target, content in contents.items():
            with replacing(target, outputs.approval(data.corpus)) as file:
                file.write(content)

    def _drawings(self, pivots: list[Row], pairs: list[Row]) -> dict[str, plots.Draw]:
        drawings = {"ranking": plots.ranking(pivots)} if len(pivots) > 1 else {}
        if len(pairs := [row for row in pairs if row["forward_engine"] != NO_ENGINE]) > 1:
            drawings["engines"] = plots.engine_pairs(pairs)
        if len(pivots) > 1 and self.checked.embedder:
            drawings["meaning"] = plots.meaning_against_change(pivots)
        if isinstance(self.result, Result) and (points := self.result.findings.get("answer_curves")):
            drawings["answers"] = plots.right_against_wrong(self.result.rows, points)
        for prefix, result in (("", self.result), ("other-", self.other)):
            if isinstance(result, Result) and result.curves:
                for mean in ("macro", "micro"):
                    drawings[f"{prefix}curves-{mean}"] = plots.learning_curves(result.curves, f"{mean}_f1")
        return drawings

    def _accepted(self, pivots: list[Row], pairs: list[Row]) -> list[tuple[str, Row]]:
        if not any("reviewed" in row for row in pivots):
            return []
        tables = {"source": rank(self.checked.data, None, "source", seed=self.seed), "pivot": pivots, "engines": pairs}
        return [(f"{by}: {row[by]}", row) for by, table in tables.items() for row in table if row["reviewed"]]

    def _kept(self) -> Iterator[tuple[Utterance, list[Row]]]:
        data, listed = self.checked.data, 0
        for chunk in chunks((each for each in self.selection.chosen.items() if each[1]), 2000):
            described = iter(self._described([row for _, rows in chunk for row in rows]))
            for position, rows in chunk:
                if (listed := listed + len(rows)) > _MOST_LISTED:
                    return
                yield data.utterances[position], [next(described) for _ in rows]

    def _examples(self) -> dict[str, list[Row]]:
        """For each reason, drawn at random."""
        rows, generator = defaultdict[str, list[int]](list), np.random.default_rng(self.seed)
        for row in generator.permutation(np.flatnonzero(self.selection.verdicts != KEPT)).tolist():
            if len(own := rows[self.selection.verdicts[row]]) < _EXAMPLES_PER_REASON:
                own.append(row)
        return {verdict: self._described(own) for verdict, own in rows.items()}

    def _described(self, rows: list[int]) -> list[Row]:
        data = self.checked.data
        sources = [data.utterances[data.utterance[row]].text for row in rows]
        return [
            {
                "route": data.routes[data.route[row]],
                "source": source,
                # A report gets passed around.
                "stretches": [("(not shown)", False)]
                if self.checked.is_personal(row) and row not in self.checked.accepted
                else mark_changes(source, text),
            }
            for row, source, text in zip(rows, sources, data.read(np.array(rows, np.int64)), strict=True)
        ]


def _score(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _points(value: float) -> str:
    return f"{100 * value:+.1f}"
