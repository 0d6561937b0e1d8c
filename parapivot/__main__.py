"""`python -m parapivot`."""

from parapivot.cli import app

app(prog_name="parapivot")
