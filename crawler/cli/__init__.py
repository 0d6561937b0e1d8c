"""The commands that fill the store. Each imports its work only when it runs, so that --help is quick."""

import typer

from crawler.cli import crawl, deleting, imports, inspecting

app = typer.Typer()
app.command("import")(imports.import_files)
app.command("import-paraphrases")(imports.import_paraphrases)
app.command()(crawl.crawl)
app.command()(inspecting.status)
app.command()(inspecting.engines)
app.command()(deleting.remove)
app.command()(deleting.discard)
# A query may start with a comment, which looks like an option.
app.command(context_settings={"ignore_unknown_options": True})(inspecting.sql)
