"""The report's plots."""

import io
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from parapivot.analysis.experiments.naming import describe_model, describe_training
from parapivot.basics.records import Row

_BLUE, _ORANGE, _GREY = "#2563a8", "#b86a1b", "#555555"
_MEASURES = {"macro_f1": "Score (each label counts alike)", "micro_f1": "Micro F1 (each example alike)"}
_STYLE: Any = {
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    # A name with two dollar signs is not a formula.
    "text.parse_math": False,
    "svg.hashsalt": "parapivot",
}


class Plot(NamedTuple):
    draw: Callable[[Axes], None]
    # In inches.
    height: float = 3.4


def render(plot: Plot, file_format: str) -> bytes:
    # Fonts lack some scripts' letters; the tables beside the plots have them.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(5, plot.height), layout="constrained")
        plot.draw(figure.subplots())
        picture = io.BytesIO()
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
        figure.savefig(picture, format=file_format, dpi=200, metadata=undated)
    return picture.getvalue()


def _by_pivot(pivots: list[Row], label: str, draw_row: Callable[[Axes, Row, int], None]) -> Plot:
    """Each pivot has a line of its own, so no names overlap however many there are."""

    def draw(axes: Axes) -> None:
        for height, row in enumerate(pivots):
            draw_row(axes, row, height)
        axes.set_yticks(range(len(pivots)), [row["name"] for row in pivots])
        axes.set(xlabel=label, ylim=(len(pivots) - 0.5, -0.5))
        axes.grid(alpha=0.25)
        if axes.get_legend_handles_labels()[0]:
            axes.figure.legend(loc="outside upper right", ncols=3, frameon=False, fontsize=8, handletextpad=0.1)

    return Plot(draw, 1.1 + 0.24 * len(pivots))


def _with_interval(measure: str, scale: int, axes: Axes, row: Row, height: int) -> None:
    if row[f"{measure}_low"] is not None:
        axes.plot([scale * row[f"{measure}_{end}"] for end in ("low", "high")], [height, height], color=_BLUE)
    axes.plot(scale * row[measure], height, "o", color=_BLUE)


def bleu_ranking(pivots: list[Row]) -> Plot:
    label = "Mean BLEU, with 95% interval (lower is more changed)"
    return _by_pivot(sorted(pivots, key=lambda row: row["bleu"]), label, partial(_with_interval, "bleu", 1))


def quality_ranking(pivots: list[Row]) -> Plot:
    return _by_pivot(pivots, "Quality, with 95% interval (higher is better)", partial(_with_interval, "quality", 100))


def parts_of_quality(pivots: list[Row]) -> Plot:
    parts = {
        "passed": ("Pass the checks", "s", _GREY),
        "meaning": ("Meaning kept", "o", _BLUE),
        "change": ("Wording changed", "^", _ORANGE),
    }

    def draw_row(axes: Axes, row: Row, height: int) -> None:
        for measure, (label, marker, colour) in parts.items():
            axes.plot(100 * row[measure], height, marker, color=colour, label=None if height else label)

    return _by_pivot(pivots, "The three parts of quality, out of 100", draw_row)


def engine_pairs(pairs: list[Row]) -> Plot:
    def draw(axes: Axes) -> None:
        forward, back = (sorted({row[key] for row in pairs}) for key in ("forward_engine", "back_engine"))
        grid = np.full((len(forward), len(back)), np.nan)
        for row in pairs:
            y, x = forward.index(row["forward_engine"]), back.index(row["back_engine"])
            grid[y, x] = row["bleu"]
            axes.text(x, y, f"{100 * row['bleu']:.1f}", ha="center", va="center")
        low, high = np.nanmin(grid), np.nanmax(grid)
        # The dark end of the scale is left unused, so that the figures stay readable.
        axes.imshow(grid, cmap="Blues", vmin=low - 0.02, vmax=high + (high - low) * 0.7 + 0.05, aspect="auto")
        axes.set_xticks(range(len(back)), back)
        axes.set_yticks(range(len(forward)), forward)
        axes.set(title="Mean BLEU", xlabel="Engine back", ylabel="Engine out")

    return Plot(draw)


def learning_curves(points: list[Row], measure: str, model: str) -> Plot:
    def draw(axes: Axes) -> None:
        for condition in dict.fromkeys(point["condition"] for point in points):
            sizes, scores = zip(
                *((p["size"], 100 * p[measure]) for p in points if p["condition"] == condition), strict=True
            )
            style: Any = {"color": _GREY, "linestyle": "--"} if condition == "none" else {}
            axes.plot(sizes, scores, marker="o", markersize=3, label=describe_training(condition), **style)
        axes.set(title=f"Model: {model}", xlabel="Your examples that it was trained on", ylabel=_MEASURES[measure])
        axes.legend(frameon=False, fontsize=8)
        axes.grid(alpha=0.25)

    return Plot(draw)


def right_against_wrong(rows: list[Row], points: list[Row]) -> Plot:
    """Draws a line for each of the experiment's rows as its threshold moves, with a dot where that was set."""

    def draw(axes: Axes) -> None:
        colours = dict(zip(dict.fromkeys(map(describe_model, reversed(rows))), (_BLUE, _ORANGE), strict=False))
        for row in rows:
            own, model = [point for point in points if point["condition"] == row["condition"]], describe_model(row)
            axes.plot(
                *([100 * point[side] for point in own] for side in ("wrong", "right")),
                color=colours[model],
                linestyle="-" if row["baseline"] else "--",
                label=f"{model}: {describe_training(row['condition'])}",
            )
            axes.plot(100 * row["out_of_scope"]["wrong"], 100 * row["out_of_scope"]["right"], "o", color=colours[model])
        axes.set(xlabel="Wrong answers, % of test messages", ylabel="Right answers, % of test messages")
        axes.legend(frameon=False, fontsize=8, loc="lower right")
        axes.grid(alpha=0.25)

    return Plot(draw)
