"""Reading Rasa's NLU data in YAML."""

import re
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import Marked, NoUtterances, Reading
from parapivot.files.formats.copying import Copying
from parapivot.files.formats.declared import Layout, describe, list_synonyms, list_values
from parapivot.files.formats.decoding import read_text
from parapivot.files.formats.paths import get_at
from parapivot.files.formats.rasa.blocks import (
    ExampleLines,
    checksum,
    is_generated_block,
    numbered_examples,
    text_only_yaml,
)
from parapivot.files.formats.rasa.splicing import write_again
from parapivot.files.formats.spans.markup import read_marked

_LARGEST_YAML_BYTES = 32 << 20


def read(reading: Reading) -> None:
    options = reading.options
    source = read_text(reading.path, options.encoding, _LARGEST_YAML_BYTES)
    if re.search(r"(?m)^type: *intent\b", source):
        raise InputError(
            f"{reading.path} is in Snips's YAML, which is not read. Convert it: snips-nlu generate-dataset"
        )
    try:
        document = text_only_yaml().load(source)
    except (YAMLError, RecursionError, TypeError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "nested too deeply")
        # Rasa too passes over a file that has no examples, whatever is wrong with it.
        kind = InputError if re.search(r"(?m)^\s*nlu\s*:", source) else NoUtterances
        raise kind(f"{reading.path}, line {mark.line + 1 if mark else 1}: not valid YAML ({problem}).") from None
    if not isinstance(document, dict) or not isinstance(document.get("nlu"), list):
        raise NoUtterances(f'{reading.path} has no "nlu:" list, so it is not a Rasa NLU file.')
    characters, blocks = 0, list[tuple[Any, ExampleLines]]()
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
            for line, marked in numbered_examples(block):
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
        write_again(reading, source, document, blocks)
    else:
        read_declarations(reading.layout, document["nlu"])


def read_declarations(layout: Layout, blocks: list[Any]) -> None:
    """Notes the intents' descriptions, the lookup tables and the synonyms."""
    # Aliases can repeat one block any number of times.
    for block in {id(each): each for each in blocks if isinstance(each, CommentedMap)}.values():
        if "intent" in block:
            describe(layout, block["intent"], get_at(block, ("metadata", "description")) or block.get("description"))
            continue
        with suppress(ValueError):
            texts = [text for _, text in numbered_examples(block)]
            list_values(layout, block.get("lookup"), ([text] for text in texts))
            list_synonyms(layout, block.get("synonym"), texts)


def _read_block(reading: Reading, block: Any, examples: ExampleLines) -> None:
    """In a generated block, a line without a checksum is a rewording if it stands in another's place, or else new."""
    is_generated = reading.options.skip_generated and is_generated_block(block)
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
