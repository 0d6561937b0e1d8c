"""`run`: the main job."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from analysis.cli import shared
from analysis.cli.experiment import print_result_table, try_default_experiment
from analysis.cli.export import describe_export, export_facts, verdict_rows
from analysis.cli.rank import print_ranking
from crawler.cli import options as o
from crawler.cli.imports import describe_import, import_facts
from crawler.cli.output import print_json, print_table, say, visible


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="A file or folder of utterances.")],
    engine: o.Engines = None,
    pivot: o.Pivots = None,
    route: o.Routes = None,
    same_engine: o.SameEngine = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="[default: parapivot-out/<corpus>]")] = None,
    max_cost: o.MaxCost = None,
    per_utterance: shared.PerUtterance = 4,
    balance: shared.Balance = False,
    corpus: o.CorpusName = None,
    language: o.Language = None,
    text_column: o.TextColumn = None,
    label_column: o.LabelColumn = None,
    group_column: o.GroupColumn = None,
    label_separator: o.LabelSeparator = None,
    header: o.Header = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    split: o.SplitName = None,
    validation: o.Validation = None,
    replace: o.Replace = False,
    force: shared.Force = False,
    embedding_model: shared.EmbeddingModel = None,
    seed: o.Seed = 0,
    config: o.Config = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Paraphrase a file, test whether that helps, and write a larger training file and a report.

    Stopped at any point, the same command goes on from there.

    Example: parapivot run examples/intents.csv --engine flan-t5 --pivot de,fr,es
    """
    from analysis import exporting, ranking
    from analysis.dataset import load_dataset
    from analysis.experiments.study import Expansion
    from analysis.meaning.encoder import Encoder, default_model
    from analysis.report.page import Report
    from analysis.targets import Outputs, check_target
    from crawler.cli.supervise import carry_out, check_routes, conclude
    from crawler.engines.registry import Registry
    from crawler.formats.registry import OUTPUT_FOLDER, extension, format_of
    from crawler.importing import read_import, store_import
    from crawler.routing import Choice
    from crawler.store.database import Store
    from crawler.store.requests import Order

    options = o.given(
        text_column=text_column,
        label_column=label_column,
        group_column=group_column,
        label_separator=label_separator,
        header=header,
        sheet=sheet,
        encoding=encoding,
        split=split,
        validation=validation,
    )
    registry, choice = Registry(config), Choice(o.listed(engine), o.listed(pivot), o.listed(route), same_engine)
    with Store(db) as store:
        # Whatever can be wrong with the input is found before the store is touched.
        job = read_import(store, [file], corpus, language, options, replace)
        planned = job.destination.corpus
        folder = out or Path(OUTPUT_FOLDER, planned.name)
        target = folder / f"augmented{extension(job.readings[0].path)}"
        check_target(store, target, inputs=tuple(reading.path for reading in job.readings))
        page, outputs = folder / "report.html", Outputs(store, force)
        outputs.check(target)
        outputs.check(page)
        routes = check_routes(registry, choice, planned)
        if model := embedding_model or default_model(planned.language):
            Encoder(model).fetch()

        imported = store_import(store, job)
        describe_import(imported)
        summary = carry_out(store, registry, [Order(imported.corpus, each) for each in routes], max_cost)
        unfinished = conclude(summary)
        if summary.left:
            say(unfinished or "")
            raise Exit(1)
        data = load_dataset(store, imported.corpus, routes.__contains__)
        judged = shared.judge_with_progress(data, embedding_model)
        ranks = ranking.rank(data, judged, seed=seed) if len(data) else []
        selection = exporting.choose_for_export(judged, per_utterance, balance)
        report = exporting.export(judged, selection, target, per_utterance, force=force)
        as_exported = Expansion("checked", format_of(target).has_columns, per_utterance=per_utterance, balance=balance)
        result = try_default_experiment(judged, routes.__contains__, as_exported, embedding_model, seed)
        Report(judged, selection, result, seed).write(page, force=force)

    tested = None if isinstance(result, str) else result
    verdict = tested.verdict if tested else f"No experiment was run. {result}"
    if as_json:
        facts = {"imported": import_facts(imported), "verdicts": report.verdicts, **export_facts(report, target)}
        print_json(ranks, **facts, experiment=tested and tested.rows, verdict=verdict, report=str(page))
    else:
        print_ranking(ranks, "pivot")
        print()
        print_table(verdict_rows(report))
        print()
        if tested:
            print_result_table(tested)
    describe_export(report, target, per_utterance)
    if tested and tested.outcome == "hurts":
        say(f"Do not train on {target} untested: its paraphrases hurt in this experiment.")
    say(f"Wrote the report to {page}")
    if not as_json:
        print(visible(verdict))
    if unfinished:
        say(unfinished)
        raise Exit(1)
