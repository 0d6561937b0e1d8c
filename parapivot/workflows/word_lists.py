"""Files with a word or a phrase on each line."""

import re
from pathlib import Path

from parapivot.basics.errors import InputError
from parapivot.files.formats.decoding import read_text
from parapivot.text.glossary import MOST_TERMS, Glossary


def read_terms(path: Path) -> list[str]:
    return [line for line in map(str.strip, read_text(path).splitlines()) if line and not line.startswith("# ")]


def open_glossary(path: Path | None) -> Glossary | None:
    if path is None:
        return None
    terms = read_terms(path)
    if len(terms) > MOST_TERMS:
        raise InputError(f"The glossary {path} has {len(terms):,} terms. The most is {MOST_TERMS:,}.")
    # A spreadsheet saves a column with quotes around some cells, and separators after them.
    lines = [term.rstrip(",;") for term in terms]
    if tabled := next((line for line in lines if _has_columns(line, ".csv" in path.name.lower())), None):
        raise InputError(
            f'The glossary {path} seems to have several columns, as in "{tabled}". '
            "Give one term a line, with quotes around a term that holds a comma."
        )
    return Glossary(line.strip('"') for line in lines)


def _has_columns(line: str, is_csv: bool) -> bool:
    """Outside a CSV file, a comma may be a term's own, as in "Acme, Inc." or "Club 1,000"."""
    unquoted = re.sub(r'"[^"]*"', "quoted", line)
    return bool(re.search("[\t;]", line) or re.search("," if is_csv else r",(?!\s|\d{3})", unquoted))
