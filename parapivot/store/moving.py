"""Finding a project's files again after it was moved or copied with its store."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

# The key in a file's layout for where the store was when the file was last saved.
HOME = "store"


@dataclass(frozen=True)
class Move:
    """The folder that the store was in, and the store as it is now."""

    old: Path
    home: Path

    def path(self, path: str | Path) -> Path:
        """What lies in the same place beside the store now. One outside its folder may have stayed where it was."""
        # On Windows, no relative path leads to another drive.
        with suppress(ValueError):
            moved = Path(os.path.normpath(self.home.parent / os.path.relpath(path, self.old)))
            if self.takes_along(Path(path)) or (moved.exists() and not Path(path).is_relative_to(self.old)):
                return moved
        return Path(path)

    def takes_along(self, path: Path) -> bool:
        """A copy may lie within the folder that it was made from."""
        is_here = path.is_relative_to(self.home.parent) and self.home.parent.is_relative_to(self.old)
        return path.is_relative_to(self.old) and not is_here

    def file(self, path: Path, layout: Mapping[str, Any]) -> Path:
        return self.path(layout.get("link", path)).resolve()

    def layout(self, layout: Mapping[str, Any]) -> dict[str, Any]:
        moved: dict[str, Any] = {
            key: str(self.path(layout[key])) for key in ("folder", "link", "marks") if layout.get(key)
        }
        if "beside" in layout:
            moved["beside"] = [str(self.path(each)) for each in layout["beside"]]
        if "beside_digests" in layout:
            moved["beside_digests"] = {str(self.path(each)): own for each, own in layout["beside_digests"].items()}
        return {**layout, **moved, **({HOME: str(self.home)} if "comes_back" in layout else {})}


def home_of(connection: Connection) -> Path | None:
    """The store's own file. A server's store does not travel."""
    if connection.dialect.name != "sqlite":
        return None
    return Path(connection.exec_driver_sql("PRAGMA database_list").all()[0].file).resolve()


def move_of(path: Path, layout: Mapping[str, Any], home: Path) -> Move | None:
    """None unless the store has moved, and the file or its folder has come along."""
    named = Path(layout.get("folder", layout.get("link", path)))
    if HOME in layout:
        former = [Path(layout[HOME]).parent]
    else:
        # Release 0.4.0 did not note the store's place. A copy has left a store behind, and a move has left nothing.
        is_gone = not named.exists()
        parents = () if named.is_relative_to(home.parent) else named.parents
        former = [each for each in reversed(parents) if is_gone or (each / home.name).is_file()]
    moves = (Move(each, home) for each in former if each != home.parent)
    return next((move for move in moves if _has_come_along(move, named, Path(layout.get("link", path)))), None)


def _has_come_along(move: Move, named: Path, file: Path) -> bool:
    """A folder's file may have been renamed or deleted since, but a folder that only shares the name is another."""
    place = move.path(named)
    if place == named or not place.exists():
        return False
    return move.path(file).exists() or (place.is_dir() and any(place.glob(f"*{file.suffix}")))
