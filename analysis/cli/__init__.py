"""The commands that query the store. Each imports its work only when it runs, so that --help is quick."""

import typer

from analysis.cli import advise, experiment, export, phrases, rank, report, run, show, smt, train

app = typer.Typer()
app.command()(run.run)
app.command()(rank.rank)
app.command()(export.export)
app.command()(show.show)
app.command()(show.paraphrase)
app.command()(experiment.experiment)
app.command()(advise.advise)
app.command()(train.train)
app.command()(train.predict)
app.command()(report.report)
app.add_typer(phrases.app, name="phrases")
app.add_typer(smt.app, name="smt")
