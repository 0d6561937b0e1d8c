"""Gathering what the report shows, and writing it."""

from base64 import b64encode
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.exporting import describe_sources
from parapivot.analysis.choosing.selection import Selection
from parapivot.analysis.experiments import verdict
from parapivot.analysis.experiments.naming import describe_model, describe_training
from parapivot.analysis.experiments.results import Result
from parapivot.analysis.judging.bleu import DEFAULT_ORDER, signature
from parapivot.analysis.ranking.acceptance import accepted_share, describe_share
from parapivot.analysis.ranking.table import rank
from parapivot.analysis.report import plots, rows
from parapivot.analysis.report.exports import ExportsOnDisk
from parapivot.analysis.report.overview import Overview
from parapivot.analysis.report.pivots import best_first, comparable_pairs, name_the_best
from parapivot.analysis.report.texts import marked_up, with_quotations
from parapivot.basics.limits import dollars
from parapivot.basics.records import Row, Utterance
from parapivot.files.formats.replacing import replacing
from parapivot.files.targets import Outputs, check_target
from parapivot.store.analysis.decisions import read_decisions
from parapivot.store.ledger import spend_by_engine
from parapivot.text.amounts import plural

# The paper's figure is saved with the others. On the page it would seem to favour nonsense, which has a low BLEU too.
_ONLY_SAVED = "ranking"


@dataclass(frozen=True)
class Report:
    checked: Checked
    selection: Selection
    overview: Overview
    exports: ExportsOnDisk
    # The latest experiment that is about other rows, such as the paper's.
    other: Result | None = None
    seed: int = 0

    def write(self, path: Path, plot_folder: Path | None = None, plot_format: str = "png", force: bool = False) -> None:
        data = self.checked.data
        pivots, pairs = (
            rank(data, self.checked, by, seed=self.seed) if len(data) else [] for by in ("pivot", "engines")
        )
        pivots, pairs = best_first(pivots, data.routes), comparable_pairs(pairs, data.routes)
        drawings = self._drawings(pivots, pairs)
        contents = {path: self._render(pivots, pairs, drawings).encode()}
        if plot_folder:
            contents |= {
                plot_folder / f"{name}.{plot_format}": plots.render(plot, plot_format)
                for name, plot in drawings.items()
            }
        outputs = Outputs(data.store, force)
        for target, content in contents.items():
            check_target(data.store, target)
            if target.is_file() and target.read_bytes() != content:
                outputs.check(target)
        for target, content in contents.items():
            with replacing(target, outputs.approval(data.corpus)) as file:
                file.write(content)

    def _render(self, pivots: list[Row], pairs: list[Row], drawings: dict[str, plots.Plot]) -> str:
        checked, selection, data, result = self.checked, self.selection, self.checked.data, self.overview.result
        with data.store.reading() as connection:
            spend = spend_by_engine(connection)
        shown = {name: plot for name, plot in drawings.items() if name != _ONLY_SAVED}
        template = _environment(data.corpus.language).get_template("page.html")
        return template.render(
            corpus=data.corpus.name,
            overview=self.overview,
            result=None if isinstance(result, str) else result,
            other=self.other,
            exports=self.exports,
            pivots=pivots,
            best_pivot=pivots and name_the_best(pivots),
            pictures={name: b64encode(plots.render(plot, "svg")).decode() for name, plot in shown.items()},
            candidates=Counter(checked.by_source(lambda source: source.name).tolist()),
            reasons=rows.reasons_against(checked, selection, self.seed),
            got_nothing=rows.got_nothing(checked, selection),
            every_added=rows.every_added(checked, selection),
            most_listed=rows.MOST_LISTED,
            has_entities=any(each.entities for each in data.utterances),
            accepted=self._accepted(pivots, pairs),
            blind=accepted_share(each for each in read_decisions(data.store, data.corpus) if each.blind),
            not_run=checked.not_run,
            spend=spend,
            bleu=signature(DEFAULT_ORDER),
            embeddings=checked.embedder.encoder.identity if checked.embedder else "none",
            seed=self.seed,
        )

    def _drawings(self, pivots: list[Row], pairs: list[Row]) -> dict[str, plots.Plot]:
        drawings, result = dict[str, plots.Plot](), self.overview.result
        if len(pivots) > 1:
            drawings[_ONLY_SAVED] = plots.bleu_ranking(pivots)
            if self.checked.embedder:
                drawings |= {"quality": plots.quality_ranking(pivots), "meaning": plots.parts_of_quality(pivots)}
        if len(pairs) > 1:
            drawings["engines"] = plots.engine_pairs(pairs)
        if isinstance(result, Result) and (points := result.findings.get("answer_curves")):
            drawings["answers"] = plots.right_against_wrong(result.rows, points)
        for prefix, each in (("", result), ("other-", self.other)):
            if isinstance(each, Result) and each.curves:
                model = describe_model(each.row(each.tested))
                for mean in ("macro", "micro"):
                    drawings[f"{prefix}curves-{mean}"] = plots.learning_curves(each.curves, f"{mean}_f1", model)
        return drawings

    def _accepted(self, pivots: list[Row], pairs: list[Row]) -> list[tuple[str, Row]]:
        data = self.checked.data
        if not (len(data) and read_decisions(data.store, data.corpus)):
            return []
        tables = {"source": rank(data, None, "source", seed=self.seed), "pivot": pivots, "engines": pairs}
        return [
            (f"{by}: {row.get('name', row[by])}", row)
            for by, table in tables.items()
            for row in table
            if row.get("reviewed")
        ]


def _environment(language: str) -> Environment:
    environment = Environment(
        loader=PackageLoader("parapivot.analysis.report", "."), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {
        "dollars": dollars,
        "count": "{:,}".format,
        "plural": plural,
        "score": _score,
        "points": verdict.describe_points,
        "gain": verdict.describe_gain,
        "answers": verdict.describe_answers,
        "stance": verdict.stance,
        "what_would_settle": verdict.what_would_settle,
        "in_brief": verdict.in_brief,
        "kind_of_model": lambda kind: verdict.MODELS[kind].capitalize(),
        "examples_of_model": lambda kind: verdict.MODEL_EXAMPLES.get(kind, ""),
        "as_example": Utterance,
        "share": describe_share,
        "sources": describe_sources,
        "model": describe_model,
        "training": describe_training,
        "marked_up": partial(marked_up, language=language),
        "with_quotations": partial(with_quotations, language=language),
    }
    return environment


def _score(value: float | None) -> str:
    """Scores are out of 100, so that a gain in points is the difference between two of them."""
    return "–" if value is None else f"{100 * value:.1f}"
