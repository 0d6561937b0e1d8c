"""Text files. Their first lines tell whether they are CoNLL, ATIS's lines, fastText's, or an utterance to a line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import BinaryIO

from parapivot.basics.errors import InputError
from parapivot.basics.records import Utterance
from parapivot.files.formats.base import Codec, Export, Parsed, Reading
from parapivot.files.formats.decoding import check_size, whole_lines
from parapivot.files.formats.lines import conll
from parapivot.files.formats.spans.markup import inline_text, mark_like, read_marked
from parapivot.files.formats.spans.tokens import are_tags, read_tagged, tag_like
from parapivot.files.formats.streams import check_limits, ending_of, pass_through

_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_LABELS_AND_SPACE = re.compile(r"\s*(?<!\S)__label__\S+\s*")


def one_line(text: str) -> str:
    return re.sub(r"[\r\n]+", " ", text)


class _Plain:
    def parse(self, record: str) -> Parsed:
        return Parsed(read_marked(record))

    def reword(self, record: str, old: Utterance, new: Utterance) -> str:
        return one_line(mark_like(record, new))

    def relabel(self, record: str, labels: tuple[str, ...]) -> str:
        raise ValueError("it has no labels.")


class _FastText:
    """__label__late __label__damaged the box came late and crushed"""

    def parse(self, record: str) -> Parsed:
        text = read_marked(_LABELS_AND_SPACE.sub(" ", record).strip())
        return Parsed(replace(text, labels=tuple(dict.fromkeys(_LABEL.findall(record)))))

    def reword(self, record: str, old: Utterance, new: Utterance) -> str:
        labels, text = " ".join(each[0] for each in _LABEL.finditer(record)), one_line(mark_like(record, new))
        gap = "\t" if "\t" in record else " "
        return f"{labels}{gap}{text}" if _LABEL.match(record.lstrip()) else f"{text}{gap}{labels}".strip()

    def relabel(self, record: str, labels: tuple[str, ...]) -> str:
        written = " ".join(f"__label__{label}" for label in labels)
        if not (first := _LABEL.search(record)):
            return f"{written} {record}"
        return record[: first.start()] + written + re.sub(r"\s+__label__\S+", "", record[first.end() :])


class _Atis:
    """BOS words EOS, a tab, and a tag for each of those, of which the last is the intent."""

    @staticmethod
    def recognises(line: str) -> bool:
        words, _, tags = line.partition("\t")
        return words.split()[:1] == ["BOS"] and words.split()[-1] == "EOS" and are_tags(tags.split()[:-1])

    def parse(self, record: str) -> Parsed:
        if not self.recognises(record):
            raise ValueError("expected BOS, the words, EOS, a tab, and their tags with the intent last.")
        words, tags = (side.split() for side in record.split("\t", 1))
        text = " ".join(words[1:-1])
        return Parsed(Utterance(text, (tags[-1],), read_tagged(text, words[1:-1], tags[1:-1])))

    def reword(self, record: str, old: Utterance, new: Utterance) -> str:
        tags = record.partition("\t")[2].split()
        words, new_tags = tag_like(tags[1:-1], new, old.text.split())
        return " ".join(["BOS", *words, "EOS"]) + "\t" + " ".join([tags[0], *new_tags, tags[-1]])

    def relabel(self, record: str, labels: tuple[str, ...]) -> str:
        return f"{record.rsplit(maxsplit=1)[0]} {labels[0]}"


def read(reading: Reading) -> None:
    path, encoding = reading.path, reading.options.encoding
    check_size(path)
    if conll.recognises(reading):
        return conll.read(reading)
    check_limits(path, (line for line in whole_lines(path, encoding) if line.strip()))
    top = list(islice(filter(str.strip, whole_lines(path, encoding)), 200))
    codec: Codec[str] = (
        _FastText() if any(map(_LABEL.search, top)) else _Atis() if any(map(_Atis.recognises, top)) else _Plain()
    )
    if isinstance(codec, _Plain) and top and all("\t" in line for line in top):
        raise InputError(f"Every line of {path} has a tab, so it looks like a table. Name it .tsv.")

    def copied() -> Iterator[str]:
        for number, line in enumerate(whole_lines(path, encoding), start=1):
            if not line.strip():
                yield line
                continue
            for text, _ in reading.take(f"line {number}", line.rstrip("\r\n"), codec):
                yield text + ending_of(line)

    pass_through(reading, copied())


def write(export: Export, file: BinaryIO, with_labels: bool = False) -> None:
    for row in export.rows:
        line = one_line(marked := inline_text(row.utterance))
        export.altered["texts whose line breaks became spaces"] += line != marked
        labels = "".join(f"__label__{'_'.join(label.split())} " for label in row.utterance.labels if with_labels)
        file.write(f"{labels}{line}\n".encode())
        export.mark_beside(row, read_marked(line).text)
