"""The report's plots."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from parapivot.analysis.experiments.naming import describe_model, describe_training
from parapivot.basics.records import Row

Draw = Callable[[Axes], None]
_BLUE = "#2563a8"
_STYLE: Any = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    # A name with two dollar signs is not a formula.
    "text.parse_math": False,
    "svg.hashsalt": "parapivot",
}


def render(draw: Draw, file_format: str) -> bytes:
    # Fonts lack some scripts' letters; the tables beside the plots have them.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(5, 3.4), layout="constrained")
        draw(figure.subplots())
        picture = io.BytesIO()
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
        figure.savefig(picture, format=file_format, dpi=200, metadata=undated)
    return picture.getvalue()


def ranking(pivots: list[Row]) -> Draw:
    def draw(axes: Axes) -> None:
        for height, row in enumerate(pivots):
            if row["bleu_low"] is not None:
                axes.plot([row["bleu_low"], row["bleu_high"]], [height, height], color=_BLUE)
            axes.plot(row["bleu"], height, "o", color=_BLUE)
        axes.set_yticks(range(len(pivots)), [row["pivot"] for row in pivots])
        axes.set(xlabel="Mean BLEU, with 95% interval (lower is more changed)", ylim=(len(pivots) - 0.5, -0.5))
        axes.grid(axis="x", alpha=0.25)

    return draw


def meaning_against_change(pivots: list[Row]) -> Draw:
    def draw(axes: Axes) -> None:
        for row in pivots:
            axes.plot(row["change"], row["meaning"], "o", color=_BLUE)
            axes.annotate(row["pivot"], (row["change"], row["meaning"]), xytext=(5, 4), textcoords="offset points")
        axes.set(xlabel="Wording changed", ylabel="Meaning kept")
        axes.margins(0.15)
        axes.grid(alpha=0.25)

    return draw


def engine_pairs(pairs: list[Row]) -> Draw:
    def draw(axes: Axes) -> None:
        forward, back = (sorted({row[key] for row in pairs}) for key in ("forward_engine", "back_engine"))
        grid = np.full((len(forward), len(back)), np.nan)
        for row in pairs:
            y, x = forward.index(row["forward_engine"]), back.index(row["back_engine"])
            grid[y, x] = row["bleu"]
            axes.text(x, y, f"{row['bleu']:.3f}", ha="center", va="center")
        low, high = np.nanmin(grid), np.nanmax(grid)
        # The dark end of the scale is left unused, so that the figures stay readable.
        axes.imshow(grid, cmap="Blues", vmin=low - 0.02, vmax=high + (high - low) * 0.7 + 0.05, aspect="auto")
        axes.set_xticks(range(len(back)), back)
        axes.set_yticks(range(len(forward)), forward)
        axes.set(xlabel="Back engine (mean BLEU)", ylabel="Forward engine")

    return draw


def learning_curves(points: list[Row], measure: str) -> Draw:
    def draw(axes: Axes) -> None:
        for condition in dict.fromkeys(point["condition"] for point in points):
            sizes, scores = zip(*((p["size"], p[measure]) for p in points if p["condition"] == condition), strict=True)
            style: Any = {"color": "#555", "linestyle": "--"} if condition == "none" else {}
            axes.plot(sizes, scores, marker="o", markersize=3, label=describe_training(condition), **style)
        axes.set(xlabel="Training utterances", ylabel=measure.replace("_f1", " F1").capitalize().replace("f1", "F1"))
        axes.legend(frameon=False, fontsize=8)
        axes.grid(alpha=0.25)

    return draw


def right_against_wrong(rows: list[Row], points: list[Row]) -> Draw:
    """A line for each of the experiment's rows as its threshold moves, with a dot where that was set."""

    def draw(axes: Axes) -> None:
        colours = dict(zip(dict.fromkeys(map(describe_model, reversed(rows))), (_BLUE, "#b86a1b"), strict=False))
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

    return draw
