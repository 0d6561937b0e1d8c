"""Which files on disk hold the rows that a report is about."""

from dataclasses import dataclass, field
from pathlib import Path

from parapivot.text.listing import in_words


@dataclass(frozen=True)
class ExportsOnDisk:
    current: list[Path]
    # These were written with other options, or before a later crawl, import or decision.
    outdated: list[Path] = field(default_factory=list)
    # This writes the rows that the report is about.
    command: str = ""

    @property
    def names(self) -> str:
        return in_words(map(shortest_name, self.current))

    @property
    def caveat(self) -> str:
        sentences = [] if self.current else ["No file holds the rows that this report is about."]
        if outdated := in_words(map(shortest_name, self.outdated)):
            sentences.append(f"Its verdict does not apply to {outdated}, where the rows are different.")
        return " ".join(sentences)

    def describe(self) -> str:
        if self.current:
            return f"This report is about the rows in {self.names}. {self.caveat}".rstrip()
        return f"{self.caveat} Write them with: {self.command}"


def shortest_name(path: Path) -> str:
    """A report gets passed around, so it names no more of a path than it must."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
