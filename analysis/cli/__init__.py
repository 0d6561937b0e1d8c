"""The commands that query the store. Each imports its work only when it runs, so that --help is quick."""

import typer

from analysis.cli import export, rank, run, show

app = typer.Typer()
app.command()(run.run)
app.command()(rank.rank)
app.command()(export.export)
app.command()(show.show)
app.command()(show.paraphrase)
