"""Writing a corpus as one Rasa document, with whatever else its own Rasa files held."""

import io
from collections import defaultdict
from typing import Any, BinaryIO

from ruamel.yaml.scalarstring import LiteralScalarString

from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError
from parapivot.basics.records import Utterance
from parapivot.files.formats.base import Export, ExportRow
from parapivot.files.formats.rasa.blocks import (
    MOST_LINES_IN_A_BLOCK,
    is_generated_block,
    mark_line,
    new_block,
    new_lines,
    numbered_examples,
    text_only_yaml,
)
from parapivot.files.formats.spans.markup import read_marked


def write(export: Export, file: BinaryIO) -> None:
    yaml = text_only_yaml()
    sources = [layout["rasa"] for layout in export.layouts if layout.get("split") == "train"]
    document = yaml.load(sources[0] if sources else 'version: "3.1"\nnlu:\n- intent: none\n')
    blocks = document["nlu"]
    if not sources:
        blocks.clear()
    for source in sources[1:]:
        _append_blocks(blocks, other := yaml.load(source))
        _merge(document, {key: value for key, value in other.items() if key not in ("nlu", "version")})
    exported = defaultdict(set)
    for each in export.originals:
        exported["+".join(each.labels)].add(each.text)
    for index, block in reversed(list(enumerate(blocks))):
        if is_generated_block(block) or (
            "intent" in block and _keep_examples(block, exported[str(block["intent"]).strip()]) == 0
        ):
            del blocks[index]
    present = {
        (str(block["intent"]).strip(), _text_of(marked))
        for block in blocks
        if "intent" in block
        for marked in _examples(block)
    }
    for intent, text in sorted(present):
        export.mark_beside(ExportRow(Utterance(text, (intent,))), Utterance(text, (intent,)))
    for (is_generated, intent), lines in sorted(new_lines(export, present).items(), key=lambda item: item[0][0]):
        for part in chunks(lines, MOST_LINES_IN_A_BLOCK if is_generated else len(lines)):
            blocks.append(new_block(intent, [line for line, _ in part], is_generated))
            for line, row in part:
                mark_line(export, row, intent, line)
    yaml.dump(document, dumped := io.StringIO())
    file.write(dumped.getvalue().encode())


def _text_of(marked: str) -> str:
    return read_marked(marked, is_rasa=True).text


def _examples(block: Any) -> list[str]:
    return [marked for _, marked in numbered_examples(block) if marked is not None]


def _keep_examples(block: Any, exported: set[str]) -> int | None:
    """Drop the examples that the export leaves out. Returns how many stay, or None if all do."""
    examples = block.get("examples")
    marked = _examples(block)
    unwanted = {each for each in marked if _text_of(each) not in exported}
    if not unwanted:
        return None
    if isinstance(examples, list):
        for index in reversed([index for index, text in enumerate(marked) if text in unwanted]):
            del examples[index]
    else:
        lines = examples.splitlines(keepends=True)
        block["examples"] = LiteralScalarString(
            "".join(line for line in lines if line.strip()[1:].strip() not in unwanted)
        )
    return sum(text not in unwanted for text in marked)


def _merge(document: Any, other: Any) -> None:
    """Adds another file's responses, rules and whatever else it has."""
    for key, value in other.items():
        if not document.get(key):
            document[key] = value
        elif isinstance(value, dict) and isinstance(document[key], dict):
            _merge(document[key], value)
        elif isinstance(value, list) and isinstance(document[key], list):
            document[key].extend(value)
        elif value and value != document[key]:
            raise InputError(
                f'Two of the Rasa files disagree about "{key}". Export to a folder, which keeps them apart.'
            )


def _append_blocks(blocks: Any, document: Any) -> None:
    """Another file's blocks, with the comments above its first."""
    heading = [*(document.ca.comment or ())[1:2], *(document.ca.items.get("nlu") or ())[2:4]]
    tokens = [token for part in heading if part for token in (part if isinstance(part, list) else [part])]
    lines = [line.strip().removeprefix("#").strip() for token in tokens for line in token.value.splitlines()]
    start = len(blocks)
    blocks.extend(document["nlu"])
    if any(lines) and len(blocks) > start:
        blocks.yaml_set_comment_before_after_key(start, before="\n".join(filter(None, lines)))
