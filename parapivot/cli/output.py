"""Results to standard output, messages to standard error, and users' text kept as text in both."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from typing import Any

from parapivot.basics.records import Row

# Control characters, and those that reorder what a terminal shows.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    """A closed pipe or terminal must not end a crawl that has paid replies in flight."""
    # Bars are drawn by tqdm, and must be lifted for a line to be written.
    bars = sys.modules.get("tqdm.auto") if sys.stderr.isatty() else None
    with suppress(OSError), bars.tqdm.external_write_mode(sys.stderr) if bars else nullcontext():
        print(visible(message), file=sys.stderr, flush=True)


def print_json(rows: Iterable[Row], **facts: Any) -> None:
    sys.stdout.write('{"rows": [')
    for index, row in enumerate(rows):
        sys.stdout.write((", " if index else "") + json.dumps(row, default=_jsonable))
    rest = json.dumps(facts, default=_jsonable)[1:]
    sys.stdout.write(f"]{', ' if facts else ''}{rest}\n")


def _jsonable(value: Any) -> Any:
    from decimal import Decimal

    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return value.hex() if isinstance(value, bytes) else str(value)


def readable(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.4f}"
    return "" if value is None else ", ".join(value) if isinstance(value, list | tuple) else str(value)


def print_table(rows: Sequence[Row], show: Callable[[Any], str] = readable) -> None:
    """Plain columns that are never cut short, so that they can be copied and piped."""
    from rich.cells import cell_len

    if not rows:
        return
    columns = []
    for name in rows[0]:
        cells = [visible(name), *(visible(show(row[name])) for row in rows)]
        width = max(map(cell_len, cells))
        numeric = any(type(row[name]) in (int, float) for row in rows)
        gaps = [" " * (width - cell_len(cell)) for cell in cells]
        columns.append([gap + cell if numeric else cell + gap for gap, cell in zip(gaps, cells, strict=True)])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())
    sys.stdout.flush()


def print_lines(lines: Iterable[str]) -> None:
    """For output that is meant to become a file: in UTF-8, whatever the console's code page."""
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8")
    sys.stdout.writelines(f"{visible(line)}\n" for line in lines)


def print_result(as_json: bool, rows: Sequence[Row], **facts: Any) -> None:
    if as_json:
        print_json(rows, **facts)
    else:
        print_table(rows)
