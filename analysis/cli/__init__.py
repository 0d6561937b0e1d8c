"""The commands that query the store."""

import typer

app = typer.Typer()
