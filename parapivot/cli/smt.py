"""`smt`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.cli import options as o
from parapivot.cli.groups import add_commands
from parapivot.cli.output import print_json, print_lines, print_result, print_table, say
from parapivot.cli.terminal import opened
from parapivot.workflows.options import DEFAULT_DB, Language, Seed
from parapivot.workflows.phrases.options import (
    Aligning,
    Decoding,
    IsTokenised,
    Longest,
    Mined,
    Searching,
    SourceLanguage,
    Top,
    Widening,
)

TableFile = Annotated[Path, Argument(metavar="TABLE", help="A phrase table in Moses' format, gzipped or not.")]
Text = Annotated[Path, Argument(metavar="TEXT", help="Source sentences, one a line.")]
Source = Annotated[Path, Argument(metavar="SOURCE", help="Source sentences to train on, one a line.")]
Target = Annotated[Path, Argument(metavar="TARGET", help="Their translations.")]
TargetLanguage = Annotated[str, Option("--target-language", metavar="CODE", help="The translations' language.")]
Rounds = Annotated[int, Option("--rounds", min=1, max=100, metavar="N", help="The most rounds of tuning.")]


def train(
    source: Source,
    target: Target,
    table: TableFile,
    how: Aligning,
    language: SourceLanguage = "en",
    target_language: TargetLanguage = "en",
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Write a phrase table with the four standard scores, in lower case.

    Example: parapivot smt train corpus.es corpus.en table.gz --language es
    """
    from parapivot.workflows.smt import tables

    with opened(db) as context:
        row = tables.train(context, source, target, table, (language, target_language), how)
    print_result(as_json, [row])


def expand(
    table: TableFile,
    text: Text,
    new_table: Annotated[Path, Argument(metavar="NEW_TABLE")],
    mined: Mined,
    how: Widening,
    top: Top = 10,
    feature: Annotated[bool, Option(help="Add the paraphrase probability as one more score.")] = True,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Give the words and phrases that a table lacks the translations of their paraphrases.

    Example: parapivot smt expand table.gz news.es wider.gz --language es
    """
    from parapivot.workflows.smt import tables

    with opened(db) as context:
        row = tables.expand(context, table, text, new_table, mined, how, top, feature)
    print_result(as_json, [row])


def coverage(
    table: TableFile,
    text: Text,
    language: SourceLanguage = "en",
    tokenised: IsTokenised = False,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Show the share of a text's distinct 1- to 4-grams that a table covers.

    Example: parapivot smt coverage table.gz news.es --language es
    """
    from parapivot.workflows.smt import tables

    print_result(as_json, tables.coverage(table, text, language, tokenised))


def lattice(
    files: Annotated[
        list[Path],
        Argument(
            metavar="[TABLE] TEXT",
            help="The sentences. If a phrase table comes first, only what it lacks is paraphrased.",
        ),
    ],
    mined: Mined,
    how: Widening,
    top: Top = 5,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Print each sentence with its paraphrases as weighted alternatives, in Moses' PLF.

    Example: parapivot smt lattice table.gz news.es --language es > news.plf
    """
    from parapivot.workflows.smt import tables

    if len(files) > 2:
        raise InputError("Name a text, or a table and a text.")
    with opened(db) as context:
        lines = tables.lattices(context, files[0] if len(files) == 2 else None, files[-1], mined, how, top)
    print_json({"lattice": line} for line in lines) if as_json else print_lines(lines)


def lm(
    text: Annotated[Path, Argument(metavar="TEXT", help="Sentences, one a line.")],
    model: Annotated[Path, Argument(metavar="MODEL", help="The ARPA file to write.")],
    language: Language = None,
    order: Annotated[int, Option(min=2, max=6, metavar="N", help="The longest n-gram.")] = 4,
    tokenised: IsTokenised = False,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Estimate an n-gram language model with IRSTLM, tokenised as our tables are.

    Example: parapivot smt lm corpus.en english.arpa
    """
    from parapivot.workflows.smt import decoding

    with opened(db) as context:
        row = decoding.estimate(context, text, model, language, order, tokenised)
    print_result(as_json, [row])


def translate(table: TableFile, text: Text, how: Decoding, db: o.Db = DEFAULT_DB, as_json: o.AsJson = False) -> None:
    """Translate a text, a line for each line. Unknown words pass through.

    Example: parapivot smt translate table.gz news.es --lm english.arpa --weights weights.json
    """
    from parapivot.workflows.smt import decoding

    with opened(db) as context:
        rows = decoding.translate(context, table, text, how)
    print_json(rows) if as_json else print_lines(row["translation"] for row in rows)


def tune(
    table: TableFile,
    text: Text,
    reference: Annotated[Path, Argument(metavar="REFERENCE", help="TEXT's lines, translated.")],
    out: Annotated[Path, Argument(metavar="WEIGHTS", help="The JSON file to write.")],
    how: Decoding,
    rounds: Rounds = 6,
    seed: Seed = 0,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Find the decoder's weights by minimum error rate training.

    Example: parapivot smt tune table.gz held-out.es held-out.en weights.json --lm english.arpa
    """
    from parapivot.workflows.smt import decoding

    with opened(db) as context:
        row, weights = decoding.tune(context, table, text, reference, out, how, rounds, seed)
    print_result(as_json, [row], weights=weights, seed=seed)
    say("BLEU is on the tuning text, so it overstates what other text will get.")


def experiment(
    source: Source,
    target: Target,
    tune: Annotated[tuple[Path, Path], Option(metavar="SOURCE TARGET", help="Held-out text to tune and prune on.")],
    test: Annotated[tuple[Path, Path], Option(metavar="SOURCE TARGET", help="Held-out text to measure on.")],
    mined: Mined,
    search: Searching,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the tables and results go.")] = Path(
        "parapivot-out", "smt"
    ),
    size: Annotated[
        list[str] | None,
        Option(metavar="NUMBERS", help="How many sentence pairs to train on. [default: a quarter, half and all]"),
    ] = None,
    target_language: TargetLanguage = "en",
    lm: Annotated[Path | None, Option(metavar="FILE", help="An ARPA model. [default: estimated from TARGET]")] = None,
    lm_text: Annotated[
        list[Path] | None, Option(metavar="FILE", help="More text to estimate the language model from.")
    ] = None,
    longest: Longest = 5,
    rounds: Rounds = 6,
    seed: Seed = 0,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Measure coverage and BLEU with and without paraphrases, at several training sizes.

    Run it again to go on after a stop, or to score the sheet once people have filled it in.

    Example: parapivot smt experiment corpus.es corpus.en --tune tune.es tune.en --test test.es test.en
    """
    from parapivot.analysis.smt.decoder import Search
    from parapivot.analysis.smt.experiment import ExperimentPlan
    from parapivot.text.languages import parse_language
    from parapivot.workflows.smt import experimenting

    settings = ExperimentPlan(
        parse_language(target_language), longest, rounds, Search(search.beam, search.distortion_limit), seed
    )
    with opened(db) as context:
        rows, facts = experimenting.experiment(
            context, (source, target), tune, test, out, size, mined, lm, lm_text or (), settings
        )
    if as_json:
        return print_json(rows, **facts)
    print_table([_shown(row) for row in rows])
    print_table(facts["judged"])
    say(f"BLEU: {facts['bleu']}; {facts['test_sentences']:,} sentences; seed {seed}.")
    say("The intervals leave out tuning's own noise.")
    say(f"The plots, and for each size a sheet of newly translated phrases to judge, are in {out}.")


def _shown(row: Row) -> Row:
    gain = "{gain:+.4f} ({gain_low:+.4f} to {gain_high:+.4f})".format(**row) if row["min_probability"] else ""
    before = ("size", "condition", "coverage_1", "coverage_2", "newly_covered", "bleu")
    return {key: row.get(key) for key in before} | {"gain (95%)": gain, "in_reference": row["in_reference"]}


app = Typer(
    help="Widen a phrase table's coverage with paraphrases, and measure it.\n\n"
    "Example: parapivot smt coverage table.gz news.es",
    no_args_is_help=True,
)
add_commands(app, train, expand, coverage, lattice, lm, translate, tune, experiment)
