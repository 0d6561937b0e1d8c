"""Rasa's YAML, and the blocks of examples in it."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, FoldedScalarString, LiteralScalarString

from parapivot.basics.errors import InputError
from parapivot.basics.records import Utterance
from parapivot.files.formats.base import Export, ExportRow
from parapivot.files.formats.spans.markup import inline_text, read_marked

CHECKSUM_LENGTH = 8
_MARK = {"generated_by": "parapivot"}
# Rasa copies a block's metadata to each of its examples, so that must stay short.
MOST_LINES_IN_A_BLOCK = 100
# Rasa takes brackets for an entity whenever a bracket of any kind follows them.
_ENTITY_TO_RASA = re.compile(r"\[[^\]]+\](?:\([^:)][^)]*\)|\{[^}]+\}|\[.*?\])")
_NOT_TEXT_WHEN_PLAIN = re.compile(r"(?i:y|n|yes|no|on|off|true|false|null)|[^A-Za-z_].*|.*[^\w/+.-].*", re.DOTALL)
# A block's examples, each with the number of its line and its text in markup.
ExampleLines = list[tuple[int, str, Utterance]]


class _EverythingIsText(VersionedResolver):
    """`no`, `null` and `007` are read as they are written, and written as they were read."""

    @property
    def versioned_resolver(self) -> dict[str, Any]:
        return {}


def text_only_yaml() -> YAML:
    yaml = YAML()
    yaml.Resolver = _EverythingIsText
    yaml.preserve_quotes, yaml.width = True, 1 << 30
    return yaml


def is_generated_block(block: Any) -> bool:
    metadata = block.get("metadata")
    return isinstance(metadata, dict) and _MARK.items() <= metadata.items()


def checksum(line: str) -> str:
    return f"{zlib.crc32(line.encode(errors='replace')):0{CHECKSUM_LENGTH}x}"


def numbered_examples(block: Any) -> Iterator[tuple[int, str | None]]:
    """Each with its line in the file. None for a line that is no example."""
    examples = block.get("examples")
    first = (block.lc.data.get("examples") or [block.lc.line])[0] + 2
    if isinstance(examples, list):
        for number, example in enumerate(examples):
            text = example.get("text") if isinstance(example, dict) else example
            if not isinstance(text, str):
                raise ValueError('each example in a list needs "text:".')
            yield (example.lc.line + 1 if isinstance(example, CommentedMap) else first + number), str(text).strip()
    elif isinstance(examples, FoldedScalarString):
        raise ValueError('"examples: >" joins its lines into one. Write "examples: |".')
    elif isinstance(examples, str):
        for number, line in enumerate(map(str.strip, examples.split("\n")), start=first):
            if line and not line.startswith("#"):
                yield number, line[1:].strip() if line.startswith("-") else None
    elif examples is not None:
        raise ValueError('"examples:" must be a "|" block or a list.')


def mark_line(export: Export, row: ExportRow, intent: str, line: str) -> None:
    export.mark_beside(row, replace(read_marked(line, is_rasa=True), labels=(intent,)))


def new_block(intent: str, lines: list[str], is_generated: bool) -> CommentedMap:
    block = CommentedMap(intent=_scalar(intent))
    if is_generated:
        block["metadata"] = _MARK | {"checksums": DoubleQuotedScalarString(" ".join(map(checksum, lines)))}
    block["examples"] = LiteralScalarString("".join(f"- {line}\n" for line in lines))
    return block


def new_lines(
    export: Export, present: set[tuple[str, str]], encoding: str | None = None
) -> dict[tuple[bool, str], list[tuple[str, ExportRow]]]:
    """The examples that the document lacks, by whether they are generated and by intent."""
    new = defaultdict(list)
    for row in export.rows:
        intent, is_generated = "+".join(row.utterance.labels), row.source is not None
        if not intent:
            raise InputError(f'Rasa needs an intent for every example, and "{row.utterance.text[:60]}" has none.')
        if intent.count("/") > 1:
            raise ValueError(f'Rasa takes one slash at most in an intent, and "{intent}" has more.')
        if not is_generated and (intent, row.utterance.text) in present:
            continue
        line = _example_line(row.utterance, export)
        can_be_encoded = not encoding or line.encode(encoding, "replace").decode(encoding) == line
        if row.utterance.is_held or (can_be_encoded and _reads_back(line, row.utterance)):
            new[is_generated, intent].append((line, row))
        elif is_generated:
            export.left_out.append(row)
        else:
            raise ValueError(f'Rasa would misread the brackets in "{row.utterance.text[:60]}".')
    return new


def _example_line(utterance: Utterance, export: Export) -> str:
    line, breaks = re.subn("[\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]+", " ", inline_text(utterance))
    export.altered["texts whose line breaks or control characters became spaces"] += bool(breaks)
    return line.strip()


def _reads_back(line: str, utterance: Utterance) -> bool:
    """Whether Rasa would find the utterance's entities in the line, and nothing else."""
    spans = {(each.start, each.end) for each in utterance.entities}
    found = _ENTITY_TO_RASA.findall(line)
    return len(found) == len(spans) and all(each.count("[", 1, each.index("]")) == 0 for each in found)


def _scalar(text: str) -> str:
    return DoubleQuotedScalarString(text) if _NOT_TEXT_WHEN_PLAIN.fullmatch(text) else text
