"""The `parapivot` command: the crawler's commands and the analysis commands under one name."""

from analysis.cli import app as analysis_app
from crawler.cli import app as crawler_app
from crawler.cli.program import make_program

app = make_program(analysis_app, crawler_app)

if __name__ == "__main__":
    app()
