"""CoNLL: a token to a line with its tag last, and a blank line after each utterance."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import BinaryIO

from parapivot.basics.records import Utterance
from parapivot.files.formats.base import Export, Parsed, Reading
from parapivot.files.formats.decoding import check_size, whole_lines
from parapivot.files.formats.spans.tokens import are_tags, read_tagged, tag_like
from parapivot.files.formats.streams import ending_of, pass_through

_COMMENT = re.compile(r"(#\s*(intent|label|text)\s*[=:]\s*)(.*)")
_DOCUMENT_START = "-DOCSTART-"


def _is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line)) or (line.startswith("#") and not are_tags(line.split()[-1:]))


def recognises(reading: Reading, separator: str | None = None) -> bool:
    check_size(reading.path)
    if reading.path.suffix.lower() in (".conll", ".bio"):
        return True
    lines = [line.strip() for line in islice(whole_lines(reading.path, reading.options.encoding), 2000)]
    rows = [row for line in lines if not _is_comment(line) and len(row := line.split(separator)) > 1]
    if any("__label__" in line for line in lines):
        return False
    tags, widths = [row[-1] for row in rows], Counter(map(len, rows))
    if "O" not in tags or max(widths.values()) < 0.9 * len(rows) or any(" " in row[0] for row in rows):
        return False
    # A few wrong tags make it a CoNLL file with mistakes, which are then named.
    return sum(are_tags([tag]) for tag in tags) >= 0.5 * len(tags)


class _Block:
    """Its intent is in a comment, or alone on its last line."""

    @staticmethod
    def _parts(record: list[str]) -> tuple[list[list[str]], int, list[str]]:
        """The tokens' rows, which of their fields is the token, and the line with the intent if there is one."""
        rows = [line.split("\t") if "\t" in line else line.split() for line in record if not _is_comment(line)]
        last = rows.pop() if len(rows) > 1 and len(rows[-1]) == 1 else []
        is_numbered = all(len(row) > 2 and row[0] == str(number) for number, row in enumerate(rows, start=1))
        return rows, int(is_numbered), last

    def parse(self, record: list[str]) -> Parsed:
        rows, column, last = self._parts(record)
        labels = [each[3].strip() for each in map(_COMMENT.match, record) if each and each[2] != "text"]
        tokens = [row[column] for row in rows]
        text = " ".join(tokens)
        return Parsed(Utterance(text, (*labels, *last), read_tagged(text, tokens, [row[-1].strip() for row in rows])))

    def reword(self, record: list[str], old: Utterance, new: Utterance) -> list[str]:
        rows, column, last = self._parts(record)
        lines = [each[1] + (new.text if each[2] == "text" else each[3]) for each in map(_COMMENT.match, record) if each]
        # A field may repeat the intent. One such as the part of speech is not known for new words.
        between = [
            values[0] if values[0] in old.labels else "_" for values in list(zip(*rows, strict=False))[column + 1 : -1]
        ]
        gap = "\t" if any("\t" in line for line in record if not _is_comment(line)) else " "
        tagged = tag_like([row[-1].strip() for row in rows], new, [row[column] for row in rows])
        for number, (token, tag) in enumerate(zip(*tagged, strict=True), start=1):
            lines.append(gap.join([*[str(number)] * column, token, *between, tag]))
        return [" ".join(line.splitlines()) for line in lines] + last

    def relabel(self, record: list[str], labels: tuple[str, ...]) -> list[str]:
        (_, column, last), old, lines = self._parts(record), self.parse(record).utterance.labels, list[str]()
        unwritten = () if last else labels
        for line in record[:-1] if last else record:
            if (comment := _COMMENT.match(line)) and comment[2] != "text":
                lines += (comment[1] + label for label in unwritten)
                unwritten = ()
                continue
            fields = line.split(gap := "\t" if "\t" in line else " ")
            if not _is_comment(line):
                fields[column + 1 : -1] = (labels[0] if each in old else each for each in fields[column + 1 : -1])
            lines.append(gap.join(fields))
        return [*(f"# intent = {label}" for label in unwritten), *lines, *labels[: len(last)]]


def read(reading: Reading) -> None:
    def copied() -> Iterator[str]:
        lines = enumerate(whole_lines(reading.path, reading.options.encoding), start=1)
        for is_blank, block in groupby(lines, lambda each: not each[1].strip()):
            if is_blank:
                continue
            numbers, own = zip(*block, strict=True)
            ending, record = ending_of(own[0]), [line.rstrip("\r\n") for line in own]
            is_header = numbers[0] == 1 and re.fullmatch(
                r"(?i)(text|token|word)s?\s+(label|tag|ner\w*)s?", record[0].strip()
            )
            if (is_header or record[0].startswith(_DOCUMENT_START)) and len(record) > 1:
                yield record.pop(0) + ending
            is_utterance = not all(_is_comment(line) or line.startswith(_DOCUMENT_START) for line in record)
            blocks = (
                [each for each, _ in reading.take(f"line {numbers[0]}", record, _Block())] if is_utterance else [record]
            )
            yield from (ending.join([*each, "", ""]) for each in blocks)

    pass_through(reading, copied())


def write(export: Export, file: BinaryIO) -> None:
    for row in export.rows:
        tokens, tags = tag_like([], row.utterance)
        if len(read_tagged(" ".join(tokens), tokens, tags)) != len(row.utterance.entities):
            raise ValueError(f'the entities of "{row.utterance.text[:60]}" overlap, which tags cannot say.')
        lines = [f"# intent = {' '.join(label.split())}" for label in row.utterance.labels]
        file.write("\n".join([*lines, *map("\t".join, zip(tokens, tags, strict=True)), "", ""]).encode())
        export.mark_beside(row, " ".join(tokens))
