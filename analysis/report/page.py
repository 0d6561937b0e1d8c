"""Gathering what the report shows, and writing it."""

from base64 import b64encode
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from parapivot.analysis.bleu import DEFAULT_ORDER, signature
from parapivot.analysis.choosing.selection import KEPT, Selection
from parapivot.analysis.differences import mark_changes
from parapivot.analysis.experiments.results import Result
from parapivot.analysis.judging import Judged
from parapivot.analysis.ranking import rank
from parapivot.analysis.report import plots
from parapivot.analysis.targets import Outputs
from parapivot.crawler.formats.replacing import replacing
from parapivot.crawler.limits import dollars
from parapivot.crawler.records import Row
from parapivot.crawler.store.ledger import spend_by_engine

_KEPT_EXAMPLES, _EXAMPLES_PER_REASON = 10, 2


@dataclass(frozen=True)
class Report:
    judged: Judged
    selection: Selection
    # The experiment, or why there is none.
    result: Result | str
    seed: int = 0

    def write(self, path: Path, plot_folder: Path | None = None, plot_format: str = "png", force: bool = False) -> None:
        data = self.judged.data
        pivots, pairs = (
            rank(data, self.judged, by, seed=self.seed) if len(data) else [] for by in ("pivot", "engines")
        )
        drawings = self._drawings(pivots, pairs)
        with data.store.reading() as connection:
            spend = spend_by_engine(connection)
        environment = Environment(
            loader=PackageLoader("parapivot.analysis.report", "."), autoescape=True, undefined=StrictUndefined
        )
        environment.filters |= {"dollars": dollars, "count": "{:,}".format, "score": _score, "points": _points}
        page = environment.get_template("page.html").render(
            data=data,
            result=None if isinstance(self.result, str) else self.result,
            why_no_result=self.result,
            pivots=pivots,
            pictures={name: b64encode(plots.render(draw, "svg")).decode() for name, draw in drawings.items()},
            verdicts=Counter(self.selection.verdicts).most_common(),
            examples=self._examples(),
            not_run=self.judged.not_run,
            spend=spend,
            bleu=signature(DEFAULT_ORDER),
            embeddings=self.judged.embedder.encoder.identity if self.judged.embedder else "none",
            seed=self.seed,
        )
        with replacing(path, Outputs(data.store, force).approval(data.corpus)) as file:
            file.write(page.encode())
        for name, draw in drawings.items() if plot_folder else ():
            with replacing(Path(plot_folder or "", f"{name}.{plot_format}")) as file:
                file.write(plots.render(draw, plot_format))

    def _drawings(self, pivots: list[Row], pairs: list[Row]) -> dict[str, plots.Draw]:
        drawings = {"ranking": plots.ranking(pivots), "engines": plots.engine_pairs(pairs)} if pivots else {}
        if pivots and self.judged.embedder:
            drawings["meaning"] = plots.meaning_against_change(pivots)
        if isinstance(self.result, Result) and self.result.curves:
            drawings |= {
                f"curves-{m}": plots.learning_curves(self.result.curves, f"{m}_f1") for m in ("macro", "micro")
            }
        return drawings

    def _examples(self) -> list[dict[str, Any]]:
        """Drawn at random, so that they flatter nothing."""
        data, shown, examples = self.judged.data, Counter[str](), []
        rows = np.random.default_rng(self.seed).permutation(len(data))
        for row, verdict in zip(rows, self.selection.verdicts[rows], strict=True):
            shown[verdict] += 1
            if shown[verdict] <= (_KEPT_EXAMPLES if verdict == KEPT else _EXAMPLES_PER_REASON):
                source = data.utterances[data.utterance[row]].text
                stretches = mark_changes(source, data.read(np.array([row]))[0])
                examples.append(
                    {
                        "verdict": verdict,
                        "route": data.routes[data.route[row]],
                        "source": source,
                        "stretches": stretches,
                    }
                )
        return sorted(examples, key=lambda example: (example["verdict"] != KEPT, example["verdict"]))


def _score(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _points(value: float) -> str:
    return f"{100 * value:+.1f}"
