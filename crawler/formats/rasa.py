"""Rasa NLU YAML. An export is the input's own document, with blocks of paraphrases added."""

import io
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, BinaryIO

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, FoldedScalarString, LiteralScalarString

from parapivot.crawler.chunks import chunks
from parapivot.crawler.errors import InputError
from parapivot.crawler.formats.base import Export, ExportRow, Marked, NoUtterances, Reading
from parapivot.crawler.formats.copying import Copying
from parapivot.crawler.formats.decoding import read_text
from parapivot.crawler.formats.spans.markup import inline_text, read_marked
from parapivot.crawler.formats.streams import ending_of, pass_through
from parapivot.crawler.records import Utterance

_LARGEST_YAML_BYTES = 32 << 20
CHECKSUM_LENGTH = 8
_MARK = {"generated_by": "parapivot"}
# Rasa copies a block's metadata to each of its examples, so that must stay short.
_MOST_LINES_IN_A_BLOCK = 100
# Rasa takes brackets for an entity whenever a bracket of any kind follows them.
_ENTITY_TO_RASA = re.compile(r"\[[^\]]+\](?:\([^:)][^)]*\)|\{[^}]+\}|\[.*?\])")
_COMMENT = re.compile(r"""(?:(?:[^"'#]|"[^"]*"|'[^']*')*\s)?(#.*)""")
_NOT_TEXT_WHEN_PLAIN = re.compile(r"(?i:y|n|yes|no|on|off|true|false|null)|[^A-Za-z_].*|.*[^\w/+.-].*", re.DOTALL)
# A block's examples, each with the number of its line and its text in markup.
_Lines = list[tuple[int, str, Utterance]]


class _EverythingIsText(VersionedResolver):
    """`no`, `null` and `007` are read as they are written, and written as they were read."""

    @property
    def versioned_resolver(self) -> dict[str, Any]:
        return {}


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Resolver = _EverythingIsText
    yaml.preserve_quotes, yaml.width = True, 1 << 30
    return yaml


def _is_generated(block: Any) -> bool:
    metadata = block.get("metadata")
    return isinstance(metadata, dict) and _MARK.items() <= metadata.items()


def read(reading: Reading) -> None:
    options = reading.options
    source = read_text(reading.path, options.encoding, _LARGEST_YAML_BYTES)
    if re.search(r"(?m)^type: *intent\b", source):
        raise InputError(
            f"{reading.path} is in Snips's YAML, which is not read. Convert it: snips-nlu generate-dataset"
        )
    try:
        document = _yaml().load(source)
    except (YAMLError, RecursionError, TypeError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "nested too deeply")
        # Rasa too passes over a file that has no examples, whatever is wrong with it.
        kind = InputError if re.search(r"(?m)^\s*nlu\s*:", source) else NoUtterances
        raise kind(f"{reading.path}, line {mark.line + 1 if mark else 1}: not valid YAML ({problem}).") from None
    if not isinstance(document, dict) or not isinstance(document.get("nlu"), list):
        raise NoUtterances(f'{reading.path} has no "nlu:" list, so it is not a Rasa NLU file.')
    characters, blocks = 0, list[tuple[Any, _Lines]]()
    for block in document["nlu"]:
        if not isinstance(block, CommentedMap):
            raise reading.error("nlu", 'each item must start with a key such as "intent:".')
        place = f"block at line {block.lc.line + 1}"
        if "intent" not in block:
            if block.keys().isdisjoint(("synonym", "regex", "lookup")):
                raise reading.error(place, "it is not an intent, a synonym, a regex or a lookup. Check its spelling.")
            continue
        try:
            if not isinstance(block["intent"], str) or not block["intent"].strip():
                raise ValueError("the intent needs a name.")
            examples = []
            for line, marked in _numbered_examples(block):
                if marked is None:
                    reading.name_row(f"line {line}", 'Lines that do not start with "- ", which Rasa also passes over')
                    reading.skipped['lines without "- "'] += 1
                    continue
                # Aliases can make a small file stand for a huge one.
                if (characters := characters + len(marked) + 1) > 10 * len(source) + 100_000:
                    raise ValueError("its aliases repeat more examples than a file may hold.")
                utterance = replace(read_marked(marked, is_rasa=True), labels=(str(block["intent"]).strip(),))
                examples.append((line, marked, utterance))
        except ValueError as error:
            raise reading.error(place, str(error)) from None
        if isinstance(reading, Copying):
            blocks.append((block, examples))
        else:
            _read_block(reading, block, examples)
    reading.shows_marks = True
    reading.layout = {"rasa": source, "split": options.split or "train", "has_marks": True, "has_weights": False}
    if isinstance(reading, Copying):
        _write_again(reading, source, document, blocks)


def checksum(line: str) -> str:
    return f"{zlib.crc32(line.encode(errors='replace')):0{CHECKSUM_LENGTH}x}"


def _read_block(reading: Reading, block: Any, examples: _Lines) -> None:
    """In a generated block, a line without a checksum is a rewording if it stands in another's place, or else new."""
    is_generated = reading.options.skip_generated and _is_generated(block)
    listed = str(block["metadata"].get("checksums", "")).split() if is_generated else []
    found = [checksum(marked) for _, marked, _ in examples] if listed else []
    known, lost, replaced = set(listed), set(listed) - set(found), dict[int, str]()
    if lost:
        reading.lost_checksums += [(str(block["intent"]).strip(), each) for each in listed if each in lost]
        for _, first, last, start, end in SequenceMatcher(None, listed, found, autojunk=False).get_opcodes():
            new = (index for index in range(start, end) if found[index] not in known)
            replaced |= zip(new, (each for each in listed[first:last] if each in lost), strict=False)
    for index, (line, _, utterance) in enumerate(examples):
        has_checksum = bool(listed) and found[index] in known
        is_claimed = has_checksum or index in replaced or (is_generated and not listed)
        if is_claimed or utterance.text in (reading.generated or ()):
            row = Marked(utterance, len(reading.utterances), is_claimed, "", "", has_checksum, replaced.get(index))
            reading.add_marked(f"line {line}", row)
        else:
            reading.add(f"line {line}", utterance)


def _write_again(reading: Copying, source: str, document: Any, blocks: list[tuple[Any, _Lines]]) -> None:
    """Only the lines of generated rows change, unless the file is in a style of YAML that lines cannot follow."""
    export, rows, own = reading.export, list[ExportRow](), dict[tuple[int, int], ExportRow]()
    for number, (block, examples) in enumerate(blocks):
        listed = set(str(block["metadata"].get("checksums", "")).split()) if _is_generated(block) else set()
        for index, (_, marked, utterance) in enumerate(examples):
            if taken := reading.rows_for(utterance, "train", checksum(marked) in listed):
                rows += taken
                own[number, index] = taken[0]
    if not _follows_lines(source, document, blocks, own):
        originals = [row.utterance for row in rows if row.source is None]
        assert reading.out
        return write(replace(export, rows=rows, layouts=[reading.layout], originals=originals), reading.out)
    new = _new_lines(
        replace(export, rows=[row for row in rows if row.source is not None]), set(), reading.options.encoding
    )
    waiting = {intent: lines for (_, intent), lines in new.items()}
    # A line that a person has moved into a block of their own stays there.
    by_line = {(intent, line): row for intent, lines in waiting.items() for line, row in lines}
    for number, (block, examples) in enumerate(blocks):
        for index, (_, marked, utterance) in enumerate(examples):
            key = (utterance.labels[0], marked)
            if not _is_generated(block) and (number, index) not in own and key in by_line:
                own[number, index] = by_line.pop(key)
                waiting[key[0]].remove((marked, own[number, index]))
    pass_through(reading, _spliced(export, source, document, blocks, own, waiting))


def _follows_lines(
    source: str,
    document: Any,
    blocks: list[tuple[Any, _Lines]],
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
    blocks: list[tuple[Any, _Lines]],
    own: dict[tuple[int, int], ExportRow],
    waiting: dict[str, list[tuple[str, ExportRow]]],
) -> Iterator[str]:
    """An intent's paraphrases go where its old ones were, or else after the last block."""
    if not blocks:
        yield source
        return
    lines = list(io.StringIO(source, newline=""))
    ending, (last_start, last_end) = ending_of(lines[0]), _extent(lines, document["nlu"][-1])
    margin, done = " " * _indent(lines[last_start]), 0

    def as_block(intent: str, examples: list[tuple[str, ExportRow]], is_generated: bool) -> Iterator[str]:
        for part in chunks(examples, _MOST_LINES_IN_A_BLOCK):
            _yaml().dump([_block(intent, [line for line, _ in part], is_generated)], text := io.StringIO())
            yield from (margin + line + ending for line in text.getvalue().split("\n")[:-1])
            for line, row in part:
                _mark(export, row, intent, line)

    for number, (block, examples) in enumerate(blocks):
        intent, (start, end) = str(block["intent"]).strip(), _extent(lines, block)
        kept = [(marked, own[number, at]) for at, (_, marked, _) in enumerate(examples) if (number, at) in own]
        yield from lines[done:start]
        done = end
        if _is_generated(block) or (examples and not kept):
            yield from as_block(intent, kept, False)
            if _is_generated(block):
                yield from as_block(intent, waiting.pop(intent, []), True)
            numbers = {line - 1 for line, _, _ in examples}
            comments = (_COMMENT.match(lines[at]) for at in range(start, end) if at not in numbers)
            yield from (margin + each[1].rstrip() + ending for each in comments if each)
        else:
            dropped = {line - 1 for at, (line, _, _) in enumerate(examples) if (number, at) not in own}
            yield from (lines[at] for at in range(start, end) if at not in dropped)
            for line, row in kept:
                _mark(export, row, intent, line)
    yield from lines[done:last_end]
    if any(waiting.values()) and not lines[last_end - 1].endswith(("\r", "\n")):
        yield ending
    for intent, new in waiting.items():
        yield from as_block(intent, new, True)
    yield from lines[last_end:]


def _mark(export: Export, row: ExportRow, intent: str, line: str) -> None:
    export.mark_beside(row, replace(read_marked(line, is_rasa=True), labels=(intent,)))


def _block(intent: str, lines: list[str], is_generated: bool) -> CommentedMap:
    block = CommentedMap(intent=_scalar(intent))
    if is_generated:
        block["metadata"] = _MARK | {"checksums": DoubleQuotedScalarString(" ".join(map(checksum, lines)))}
    block["examples"] = LiteralScalarString("".join(f"- {line}\n" for line in lines))
    return block


def _text_of(marked: str) -> str:
    return read_marked(marked, is_rasa=True).text


def _examples(block: Any) -> list[str]:
    return [marked for _, marked in _numbered_examples(block) if marked is not None]


def _numbered_examples(block: Any) -> Iterator[tuple[int, str | None]]:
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


def write(export: Export, file: BinaryIO) -> None:
    yaml = _yaml()
    sources = [layout["rasa"] for layout in export.layouts if layout.get("split") == "train"]
    document = yaml.load(sources[0] if sources else 'version: "3.1"\nnlu:\n- intent: none\n')
    blocks = document["nlu"]
    if not sources:
        blocks.clear()
    for source in sources[1:]:
        _append_blocks(blocks, other := yaml.load(source))
        _merge(document, {key: value for key, value in other.items() if key not in ("nlu", "version")})
    exported = {each.text for each in export.originals}
    for index, block in reversed(list(enumerate(blocks))):
        if _is_generated(block) or ("intent" in block and _keep_examples(block, exported) == 0):
            del blocks[index]
    present = {
        (str(block["intent"]).strip(), _text_of(marked))
        for block in blocks
        if "intent" in block
        for marked in _examples(block)
    }
    for intent, text in sorted(present):
        export.mark_beside(ExportRow(Utterance(text, (intent,))), Utterance(text, (intent,)))
    for (is_generated, intent), lines in sorted(_new_lines(export, present).items(), key=lambda item: item[0][0]):
        for part in chunks(lines, _MOST_LINES_IN_A_BLOCK if is_generated else len(lines)):
            blocks.append(_block(intent, [line for line, _ in part], is_generated))
            for line, row in part:
                _mark(export, row, intent, line)
    yaml.dump(document, dumped := io.StringIO())
    file.write(dumped.getvalue().encode())


def _new_lines(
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
