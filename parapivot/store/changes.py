"""What people have done to generated rows in their own files. Each file's layout keeps its own."""

from collections.abc import Collection, Iterable
from typing import Any, Literal, NamedTuple, Self

from sqlalchemy import Connection

from parapivot.store.corpora import Corpus, SourceFile, list_files, save_file


class Change(NamedTuple):
    """Texts and labels are given by their digests, as in the list beside an export."""

    kind: Literal["removed", "accepted", "held"]
    labels: str
    # Of the text. For a removed row it is of the text's plain form, or else the checksum of a Rasa line.
    digest: str
    source: str | None = None
    # An accepted row as it now reads, and the digest of the removed row that it rewords.
    text: str = ""
    entities: tuple[dict[str, Any], ...] = ()
    replaces: str | None = None
    # It has become a decision, which review is then free to overrule.
    is_decided: bool = False

    @property
    def key(self) -> str:
        return repr((*self[:3], (self.source, self.entities) if self.kind == "accepted" else None))

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        return cls(**values)._replace(entities=tuple(values["entities"]))

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def changes_in(files: Iterable[SourceFile]) -> list[Change]:
    return [Change.from_json(each) for file in files for each in file.layout.get("changes", ())]


def with_decided(layout: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    changes = map(Change.from_json, layout.get("changes", ()))
    updated = [each._replace(is_decided=each.is_decided or each.key in keys).to_json() for each in changes]
    return layout | {"changes": updated} if updated else layout


def note_decided(connection: Connection, corpus: Corpus, keys: Collection[str]) -> None:
    for file in list_files(connection, corpus):
        if file.layout.get("changes"):
            save_file(connection, corpus, file.path, file.path, file.options, with_decided(file.layout, keys))
