"""`experiment` and `report`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from parapivot.basics.records import Row
from parapivot.cli import options as o
from parapivot.cli.output import print_json, print_table, say, visible
from parapivot.cli.terminal import opened
from parapivot.workflows.command_options import ExperimentOptions, ReportOptions
from parapivot.workflows.options import DEFAULT_DB

if TYPE_CHECKING:
    from parapivot.analysis.experiments.results import Result


def experiment(
    options: ExperimentOptions,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Test whether the added rows help a classifier.

    Example: parapivot experiment --protocol paper --exclude-label Greet,Quit
    """
    from parapivot.workflows import experimenting

    with opened(db) as context:
        result = experimenting.experiment(context, options)
    if as_json:
        return print_json(**asdict(result))
    print_result_table(result)
    _print_findings(result.findings)
    print_verdict(result, result.verdict)


def report(
    options: ReportOptions,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Write one self-contained page of tables and plots.

    Its verdict is about the rows that `export` would write with the same options.

    Example: parapivot report report.html --plots figures --plot-format pdf
    """
    from parapivot.workflows import reporting

    with opened(db) as context:
        written = reporting.report(context, options)
    if as_json:
        print_json(
            written.experiment.rows if written.experiment else [],
            verdict=written.verdict,
            file=str(written.path),
            exports=written.exports.describe(),
        )
    else:
        print_verdict(written.experiment, written.verdict)
        print(f"\n{visible(written.exports.describe())}")
    say(f"Wrote {written.path}")


def score_rows(rows: list[Row]) -> list[Row]:
    """The rows of a table for people, in which no condition goes by its name."""
    from parapivot.analysis.experiments.naming import describe_model, describe_training

    models = {row["condition"]: describe_model(row) for row in rows}

    def gain(row: Row) -> str:
        if not (baseline := row["baseline"]):
            return ""
        other = f" over {models[baseline]}" * (models[baseline] != models[row["condition"]])
        return f"{100 * row['gain']:+5.1f} ({100 * row['gain_low']:+.1f} to {100 * row['gain_high']:+.1f}){other}"

    return [
        {
            "model": models[row["condition"]],
            "trained on": describe_training(row["condition"]),
            "macro F1": row["macro_f1"],
            "micro F1": row["micro_f1"],
            "gain in points (95%)": gain(row),
        }
        for row in rows
    ]


def _answer_columns(counted: Row) -> Row:
    return {
        "threshold": f"{counted['threshold']:.2f}",
        "right answers": f"{counted['right']:.1%}",
        "wrong answers": f"{counted['wrong']:.1%}",
        "out of scope, but answered": f"{1 - counted['recall']:.1%}",
    }


def print_result_table(result: "Result") -> None:
    print_table(shown := score_rows(result.rows))
    pairs = list(zip(shown, result.rows, strict=True))
    if "out_of_scope" in result.rows[0]:
        print()
        print_table(
            [
                {name: own[name] for name in ("model", "trained on")} | _answer_columns(row["out_of_scope"])
                for own, row in pairs
            ]
        )
    say(f"Method: {result.method}; seed {result.settings['seed']}.")
    say("Macro F1 counts every label alike, and micro F1 every utterance. Each gain is over your examples alone.")
    for model, classifier in {own["model"]: row["classifier"] for own, row in pairs}.items():
        say(f'The model "{model}" is {classifier}.')
    for note in result.notes:
        say(note)


def print_verdict(result: "Result | None", verdict: str) -> None:
    from parapivot.analysis.experiments.verdict import better_recipes, describe_recipe

    if not (result and result.advice):
        return print(visible(verdict))
    for each in result.advice:
        print(f"\n{each['sentence']}")
    for kinds, best in better_recipes(result.advice):
        print(f"\n{describe_recipe(kinds, best)} To write it:")
        print(visible(f"  {best['command']}"))


def _print_findings(findings: Row) -> None:
    for key, heading in (
        ("best_pivot_by_label", "Best pivot per label, in hindsight"),
        ("combination", "How many folds chose each pivot"),
    ):
        if listing := ", ".join(f"{name} {value}" for name, value in findings.get(key, {}).items()):
            print(visible(f"{heading}: {listing}."))
    if link := findings.get("bleu_f1_correlation"):
        print(f"BLEU and macro F1, {link['pivots']} pivots: Spearman {link['spearman']:+.2f}, p = {link['p']:.2f}.")
