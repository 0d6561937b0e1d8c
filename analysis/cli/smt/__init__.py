"""`smt`."""

import typer

from analysis.cli.smt import decode, experiment, tables

app = typer.Typer(
    help="Widen a phrase table's coverage with paraphrases, and measure it.\n\n"
    "Example: parapivot smt coverage table.gz news.es",
    no_args_is_help=True,
)
app.command()(tables.train)
app.command()(tables.expand)
app.command()(tables.coverage)
app.command()(tables.lattice)
app.command()(decode.lm)
app.command()(decode.translate)
app.command()(decode.tune)
app.command()(experiment.experiment)
