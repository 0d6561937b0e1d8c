"""Giving a Rasa file back line for line, with only its generated blocks changed."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ruamel.yaml.scalarstring import LiteralScalarString

from parapivot.basics.chunks import chunks
from parapivot.files.formats.base import Export, ExportRow
from parapivot.files.formats.copying import Copying
from parapivot.files.formats.rasa.blocks import (
    MOST_LINES_IN_A_BLOCK,
    ExampleLines,
    checksum,
    is_generated_block,
    mark_line,
    new_block,
    new_lines,
    text_only_yaml,
)
from parapivot.files.formats.rasa.merging import write
from parapivot.files.formats.streams import ending_of, pass_through

_COMMENT = re.compile(r"""(?:(?:[^"'#]|"[^"]*"|'[^']*')*\s)?(#.*)""")


def write_again(reading: Copying, source: str, document: Any, blocks: list[tuple[Any, ExampleLines]]) -> None:
    """Only the lines of generated rows change, unless the file is in a style of YAML that lines cannot follow."""
    export, rows, own = reading.export, list[ExportRow](), dict[tuple[int, int], ExportRow]()
    moved: list[ExportRow] = []
    for number, (block, examples) in enumerate(blocks):
        listed = set(str(block["metadata"].get("checksums", "")).split()) if is_generated_block(block) else set()
        for index, (_, marked, utterance) in enumerate(examples):
            if taken := reading.rows_for(utterance, "train", checksum(marked) in listed):
                (moved if taken[0].is_relabelled else rows).extend(taken)
                if not taken[0].is_relabelled:
                    own[number, index] = taken[0]
    # They come last, as they will in the next export of this file.
    rows += moved
    if not _follows_lines(source, document, blocks, own):
        originals = [row.utterance for row in rows if row.source is None]
        assert reading.out
        return write(replace(export, rows=rows, layouts=[reading.layout], originals=originals), reading.out)
    unplaced = [row for row in rows if row.source is not None or row.is_relabelled]
    new = new_lines(replace(export, rows=unplaced), set(), reading.options.encoding)
    waiting = {intent: lines for (is_generated, intent), lines in new.items() if is_generated}
    relabelled = {intent: lines for (is_generated, intent), lines in new.items() if not is_generated}
    # A line that a person has moved into a block of their own stays there.
    by_line = {(intent, line): row for intent, lines in waiting.items() for line, row in lines}
    for number, (block, examples) in enumerate(blocks):
        for index, (_, marked, utterance) in enumerate(examples):
            key = (utterance.labels[0], marked)
            if not is_generated_block(block) and (number, index) not in own and key in by_line:
                own[number, index] = by_line.pop(key)
                waiting[key[0]].remove((marked, own[number, index]))
    pass_through(reading, _spliced(export, source, document, blocks, own, waiting, relabelled))


def _follows_lines(
    source: str,
    document: Any,
    blocks: list[tuple[Any, ExampleLines]],
    own: dict[tuple[int, int], ExportRow],
) -> bool:
    lines = list(io.StringIO(source, newline=""))
    starts = [document["nlu"].lc.item(index)[0] for index in range(len(document["nlu"]))]
    if document["nlu"].fa.flow_style() or starts != sorted(set(starts)) or not starts:
        return not blocks
    return all(
        isinstance(block["examples"], LiteralScalarString)
        and "".join(lines[line - 1 : line]).strip()[1:].strip() == marked
        for number, (block, examples) in enumerate(blocks)
        for index, (line, marked, _) in enumerate(examples)
        if (number, index) not in own
    )


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _extent(lines: list[str], block: Any) -> tuple[int, int]:
    """The block's first line and the one after its last. The comments that follow it are not its own."""
    start = block.lc.line
    while not lines[start].lstrip().startswith("-"):
        start -= 1
    end = start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if line.lstrip().startswith("#"):
            end = index + 1 if _indent(line) > block.lc.col else end
        elif line.strip():
            if _indent(line) <= _indent(lines[start]):
                break
            end = index + 1
    return start, end


def _spliced(
    export: Export,
    source: str,
    document: Any,
    blocks: list[tuple[Any, ExampleLines]],
    own: dict[tuple[int, int], ExportRow],
    waiting: dict[str, list[tuple[str, ExportRow]]],
    relabelled: dict[str, list[tuple[str, ExportRow]]],
) -> Iterator[str]:
    """An intent's paraphrases go where its old ones were, or else after the last block.

    A relabelled original goes after the examples of its new intent, or else into a block of its own.
    """
    if not blocks:
        yield source
        return
    lines = list(io.StringIO(source, newline=""))
    ending, (last_start, last_end) = ending_of(lines[0]), _extent(lines, document["nlu"][-1])
    margin, done = " " * _indent(lines[last_start]), 0

    def as_block(intent: str, examples: list[tuple[str, ExportRow]], is_generated: bool) -> Iterator[str]:
        for part in chunks(examples, MOST_LINES_IN_A_BLOCK):
            text_only_yaml().dump([new_block(intent, [line for line, _ in part], is_generated)], text := io.StringIO())
            yield from (margin + line + ending for line in text.getvalue().split("\n")[:-1])
            for line, row in part:
                mark_line(export, row, intent, line)

    for number, (block, examples) in enumerate(blocks):
        intent, (start, end) = str(block["intent"]).strip(), _extent(lines, block)
        kept = [(marked, own[number, at]) for at, (_, marked, _) in enumerate(examples) if (number, at) in own]
        yield from lines[done:start]
        done = end
        if is_generated_block(block) or (examples and not kept):
            yield from as_block(intent, kept, False)
            if is_generated_block(block):
                yield from as_block(intent, waiting.pop(intent, []), True)
            numbers = {line - 1 for line, _, _ in examples}
            comments = (_COMMENT.match(lines[at]) for at in range(start, end) if at not in numbers)
            yield from (margin + each[1].rstrip() + ending for each in comments if each)
        else:
            dropped = {line - 1 for at, (line, _, _) in enumerate(examples) if (number, at) not in own}
            takes_lines = examples and isinstance(block["examples"], LiteralScalarString)
            joining = relabelled.pop(intent, []) if takes_lines else []
            for at in range(start, end):
                if at not in dropped:
                    yield lines[at]
                if joining and at == examples[-1][0] - 1:
                    if at not in dropped and not lines[at].endswith(("\r", "\n")):
                        yield ending
                    yield from (f"{' ' * _indent(lines[at])}- {line}{ending}" for line, _ in joining)
            for line, row in (*kept, *joining):
                mark_line(export, row, intent, line)
    yield from lines[done:last_end]
    if (relabelled or any(waiting.values())) and not lines[last_end - 1].endswith(("\r", "\n")):
        yield ending
    for intent, new in relabelled.items():
        yield from as_block(intent, new, False)
    for intent, new in waiting.items():
        yield from as_block(intent, new, True)
    yield from lines[last_end:]
