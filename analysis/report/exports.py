"""Which files on disk hold the rows that a report is about."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class ExportsOnDisk:
    current: list[Path]
    # These were written with other options, or before a later crawl, import or decision.
    outdated: list[Path] = field(default_factory=list)
    # This writes the rows that the report is about.
    command: str = ""

    def describe(self) -> str:
        if self.current:
            sentences = [f"This report is about the rows in {_listed(self.current)}."]
        else:
            sentences = ["No file holds the rows that this report is about."]
        if self.outdated:
            sentences.append(f"Its verdict does not apply to {_listed(self.outdated)}, where the rows are different.")
        if not self.current:
            sentences.append(f"Write them with: {self.command}")
        return " ".join(sentences)


def _listed(paths: list[Path]) -> str:
    """A report gets passed around, so it names no more of a path than it must."""
    here = Path.cwd()
    return " and ".join(str(path.relative_to(here) if path.is_relative_to(here) else path) for path in paths)
