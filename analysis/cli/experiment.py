"""`experiment`, and the steps that it shares with `train`, `report` and `run`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from analysis.cli import shared
from crawler.cli import options as o
from crawler.cli.output import plural, print_json, print_table, say, visible
from crawler.errors import InputError, ParapivotError

if TYPE_CHECKING:
    from analysis.dataset import Dataset, RouteFilter
    from analysis.experiments.results import Result
    from analysis.experiments.study import Expansion, Study
    from analysis.experiments.task import Scope
    from analysis.judging import Judged

FeatureChoice = Annotated[
    Literal["words", "ngrams", "full", "large"] | None,
    Option("--features", help="Words; and characters; and embeddings; and larger embeddings."),
]
Excluded = Annotated[list[str] | None, Option("--exclude-label", metavar="LABELS", help="Take these out of the data.")]
SingleLabel = Annotated[bool, Option("--single-label", help="Only utterances with exactly one label.")]
IgnoreList = Annotated[
    Path | None, Option("--ignore-list", metavar="FILE", help="Words and phrases to drop from features, one a line.")
]


def experiment(
    protocol: Annotated[Literal["standard", "paper"], Option(help="paper: train on one fold of ten.")] = "standard",
    features: FeatureChoice = None,
    folds: Annotated[
        int | None, Option(min=2, max=50, metavar="N", help="Cross-validate, even with a test split.")
    ] = None,
    shots: Annotated[int | None, Option(min=1, metavar="N", help="Train on N utterances per label.")] = None,
    samples: Annotated[int, Option(min=1, max=100, metavar="N", help="How often --shots draws them.")] = 5,
    per_utterance: shared.PerUtterance = 4,
    balance: shared.Balance = False,
    weights: Annotated[bool, Option(help="One utterance's paraphrases weigh as much as it does.")] = True,
    checks: Annotated[bool, Option(help="Use what an export would hold, not every paraphrase.")] = True,
    extras: Annotated[bool, Option(help="Learning curves; for the paper, also combinations and our recipes.")] = True,
    svm_order: Annotated[int, Option(min=1, max=4, metavar="N", help="The paper's SVM's longest n-gram.")] = 1,
    exclude_label: Excluded = None,
    unscored_label: Annotated[
        list[str] | None, Option(metavar="LABELS", help="Learn these, but leave them out of F1.")
    ] = None,
    single_label: SingleLabel = False,
    ignore_list: IgnoreList = None,
    engine: o.Engines = None,
    pivot: o.Pivots = None,
    route: o.Routes = None,
    embedding_model: shared.EmbeddingModel = None,
    seed: o.Seed = 0,
    corpus: o.CorpusName = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Test whether the paraphrases help a classifier.

    Example: parapivot experiment --protocol paper --exclude-label Greet,Quit
    """
    from dataclasses import asdict

    from analysis.experiments.comparison import Design, compare
    from analysis.experiments.features import available_features, choose_features
    from analysis.experiments.paper import reproduce
    from analysis.experiments.results import save_result
    from analysis.experiments.study import Expansion

    if (folds and shots) or (protocol == "paper" and (folds or shots)):
        raise InputError("Choose one of --folds, --shots and --protocol paper.")
    if protocol == "paper" and (balance or per_utterance != 4 or not weights or not checks):
        raise InputError("The paper's protocol has its own conditions. Leave out the options that choose paraphrases.")
    if protocol != "paper" and svm_order != 1:
        raise InputError("--svm-order goes with --protocol paper.")
    scope = make_scope(exclude_label, unscored_label, single_label, ignore_list)
    wanted = shared.route_filter(engine, pivot, route)
    with shared.opened_dataset(db, corpus, wanted) as data, opened_study(data, wanted, scope, embedding_model) as study:
        chosen = choose_features(features, data.corpus.language, embedding_model)
        if protocol == "paper":
            offered = list(available_features(data.corpus.language, embedding_model, svm_order).values())
            result = reproduce(study, offered[: [each.name for each in offered].index(chosen.name) + 1], seed, extras)
        else:
            expansion = Expansion("checked" if checks else "all", weights, per_utterance=per_utterance, balance=balance)
            result = compare(study, chosen, expansion, Design(folds, shots, samples, seed), curves=extras)
        save_result(data, result)
    if as_json:
        return print_json(result.rows, **{key: value for key, value in asdict(result).items() if key != "rows"})
    print_result_table(result)
    _print_findings(result.findings)
    print(visible(result.verdict))


def make_scope(
    excluded: list[str] | None, unscored: list[str] | None, single_label: bool, ignore_list: Path | None
) -> "Scope":
    from analysis.experiments.task import Scope
    from crawler.formats.decoding import read_text

    lines = map(str.strip, read_text(ignore_list).splitlines()) if ignore_list else ()
    ignored = tuple(line for line in lines if line and not line.startswith("# "))
    return Scope(tuple(o.listed(excluded)), tuple(o.listed(unscored)), single_label, ignored)


@contextmanager
def opened_study(
    data: "Dataset", wanted: "RouteFilter | None", scope: "Scope", model: str | None, judged: "Judged | None" = None
) -> Iterator["Study"]:
    from analysis.experiments.study import Study
    from analysis.experiments.task import make_task
    from analysis.judging import judge
    from crawler.cli.progress import Meter

    task = make_task(data, scope)
    if left := data.still_to_crawl(wanted):
        raise UnfinishedCrawl(
            f"The crawl is unfinished, with {plural(left, 'paraphrase')} to go, so a figure would mislead. Finish it "
            "with `parapivot crawl`, or choose finished routes with --pivot, --engine or --route."
        )
    with Meter("") as meter:
        yield Study(task, lambda: judged or judge(data, model, meter.update), meter.update)


class UnfinishedCrawl(ParapivotError):
    pass


def try_default_experiment(
    judged: "Judged", wanted: "RouteFilter | None", expansion: "Expansion", model: str | None, seed: int
) -> "Result | str":
    """The saved result, or why the corpus cannot have one."""
    from analysis.experiments.comparison import Design, compare
    from analysis.experiments.features import choose_features
    from analysis.experiments.results import save_result
    from analysis.experiments.task import FEWEST_UTTERANCES, Scope, TooLittleData

    data = judged.data
    if not len(data):
        return "There are no paraphrases to test."
    try:
        with opened_study(data, wanted, Scope(), model, judged) as study:
            design = Design(folds=5 if len(study.task.test) < FEWEST_UTTERANCES else None, seed=seed)
            result = compare(study, choose_features(None, data.corpus.language, model), expansion, design)
    except (TooLittleData, UnfinishedCrawl) as error:
        return str(error)
    save_result(data, result)
    return result


def score_row(row: dict[str, Any]) -> dict[str, Any]:
    gain = (
        f"{100 * row['gain']:+5.1f} ({100 * row['gain_low']:+.1f} to {100 * row['gain_high']:+.1f})"
        if row["baseline"]
        else ""
    )
    return {key: row[key] for key in ("condition", "macro_f1", "micro_f1")} | {
        "gain in points (95%)": gain,
        "over": row["baseline"],
    }


def print_result_table(result: "Result") -> None:
    print_table([score_row(row) for row in result.rows])
    say(f"Method: {result.method}; seed {result.settings['seed']}.")
    first_rows = {row["classifier"]: row["condition"] for row in reversed(result.rows)}
    for classifier, condition in reversed(first_rows.items()):
        say(f'From "{condition}" on: {classifier}.')
    for note in result.notes:
        say(note)


def _print_findings(findings: dict[str, Any]) -> None:
    for key, heading in (
        ("best_pivot_by_label", "Best pivot per label, in hindsight"),
        ("combination", "Folds whose combination has each pivot"),
    ):
        if listing := ", ".join(f"{name} {value}" for name, value in findings.get(key, {}).items()):
            print(visible(f"{heading}: {listing}."))
    if link := findings.get("bleu_f1_correlation"):
        print(f"BLEU and macro F1, {link['pivots']} pivots: Spearman {link['spearman']:+.2f}, p = {link['p']:.2f}.")
