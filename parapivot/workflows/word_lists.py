"""Files with a word or a phrase on each line."""

from pathlib import Path

from parapivot.crawler.errors import InputError
from parapivot.crawler.formats.decoding import read_text
from parapivot.crawler.text.glossary import MOST_TERMS, Glossary


def read_terms(path: Path) -> list[str]:
    return [line for line in map(str.strip, read_text(path).splitlines()) if line and not line.startswith("# ")]


def open_glossary(path: Path | None) -> Glossary | None:
    if path is None:
        return None
    terms = read_terms(path)
    if len(terms) > MOST_TERMS:
        raise InputError(f"The glossary {path} has {len(terms):,} terms. The most is {MOST_TERMS:,}.")
    # A spreadsheet saves a column with quotes around some cells, and separators after them.
    cells = [term.rstrip(",;").strip('"') for term in terms]
    if tabled := next((term for term in cells if "\t" in term or ";" in term), None):
        raise InputError(f'The glossary {path} seems to have several columns, as in "{tabled}". Give one term a line.')
    return Glossary(cells)
