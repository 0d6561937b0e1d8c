"""`phrases`."""

import typer

from analysis.cli.phrases import evaluate, lookup, mine, rewrite

app = typer.Typer(
    help="Mine phrase paraphrases from parallel text, and use them.\n\nExample: parapivot phrases lookup 'at work'",
    no_args_is_help=True,
)
app.command()(mine.mine)
app.command("list")(mine.list_corpora)
app.command()(mine.remove)
app.command()(lookup.lookup)
app.command()(lookup.export)
app.command()(lookup.patterns)
app.command()(rewrite.rewrite)
app.add_typer(evaluate.app, name="evaluate")
