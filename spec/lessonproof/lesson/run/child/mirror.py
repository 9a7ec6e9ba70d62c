"""A stand-in for the whole file system, made of links. What a run is about to change becomes a copy first.

A link that leads out of the mirror stands for the file or folder at its end. The author's own links are
made anew, so that they stay within it.
"""

import contextlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

MAX_COPY = 2**30  # Bytes of one file.
MAX_LINKS = 40  # In a row, as the system allows.


def below(top: Path, path: Path) -> Path:
    """Where an absolute path lies in a tree that stands for the file system."""
    return top.joinpath(quote(path.drive, safe=""), *path.parts[1:])


@dataclass(frozen=True)
class Mirror:
    """Its paths are as the run sees them. Under bubblewrap `root` is `/`, and the true `/` is `originals`."""

    root: Path
    originals: Path | None = None

    def place_of(self, path: Path) -> Path:
        return below(self.root, path)

    def original_of(self, path: Path) -> Path:
        return below(self.originals, path) if self.originals else path

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self.root) and not (self.originals and path.is_relative_to(self.originals))

    def link(self, place: Path, source: Path, original: Path) -> None:
        """This process reaches the file at `source`, and the run reaches the same file at `original`."""
        # Windows allows links to some users only.
        with contextlib.suppress(OSError):
            target = source.readlink() if source.is_symlink() else None
            if target and target.is_absolute():
                target = self.place_of(target)
            place.symlink_to(target or original, source.is_dir())

    def fill(self, place: Path, source: Path, original: Path) -> None:
        with contextlib.suppress(OSError):  # What we cannot list, the lesson cannot list either.
            for name in os.listdir(source):
                self.link(place / name, source / name, original / name)

    def original_behind(self, place: Path) -> Path | None:
        """The true file that a link of the mirror stands for. None for a copy, or an author's own link."""
        target = place.readlink() if os.path.islink(place) else None
        return target if target and target.is_absolute() and not self.holds(target) else None

    def make_own(self, place: Path, original: Path) -> None:
        if original.is_dir():
            place.unlink()
            place.mkdir()
            self.fill(place, original, original)
        elif not original.exists():
            place.unlink()
        elif original.is_file() and original.stat().st_size <= MAX_COPY:
            place.unlink()
            shutil.copy2(original, place)

    def bring_in(self, path: Path, follow: bool = True, links: int = 0) -> Path:
        """Replaces the links on the way to the path with copies, and returns where the path then leads."""
        if path.parent == path:
            return path
        parent = self.bring_in(path.parent, links=links)
        place = parent.parent if path.name == ".." else parent / path.name
        if self.holds(place) and (original := self.original_behind(place)):
            self.make_own(place, original)
        if follow and links < MAX_LINKS and os.path.islink(place):
            return self.bring_in(parent / place.readlink(), links=links + 1)
        return place
