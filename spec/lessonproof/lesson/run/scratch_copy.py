"""A lesson's folder as its own run found it, and the scratch copy of it that each further run gets."""

import contextlib
import os
import stat
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ...system.files import MEGABYTE
from .child.mirror import Mirror, below
from .surroundings import Stamp, entries_below, is_tooling, stamp_of

MAX_ENTRIES = 1_000
MAX_BYTES = 32 * MEGABYTE
MAX_FILE = 8 * MEGABYTE
HOMES = (
    "HOME",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "MPLCONFIGDIR",
    *(f"XDG_{kind}_HOME" for kind in ("CACHE", "CONFIG", "DATA", "STATE")),
)


@dataclass(frozen=True)
class Saved:
    content: bytes
    mode: int
    modified: int


@dataclass(frozen=True)
class Snapshot:
    """Holds the nearest and smaller files. The others are linked to, and copied when a run changes them."""

    folder: Path
    folders: list[Path]
    files: dict[Path, Saved]
    linked: list[Path]

    def is_copied(self, path: Path) -> bool:
        """Whether any program that writes to the path in a scratch copy stays within it."""
        return path.is_relative_to(self.folder) and {path, *path.parents}.isdisjoint(self.linked)


@lru_cache(MAX_ENTRIES)
def saved(path: Path, stamp: Stamp) -> Saved:
    """The lessons of one folder share what has not changed between them."""
    status = path.stat()
    return Saved(path.read_bytes(), stat.S_IMODE(status.st_mode), status.st_mtime_ns)


def take_snapshot(folder: Path, named: set[Path]) -> Snapshot:
    """Saves the folder, and the files elsewhere that the code names, which a later lesson may change."""
    entries, opened = entries_below([folder], MAX_ENTRIES, follow_links=False)
    files: dict[Path, Saved] = {}
    room = MAX_BYTES
    elsewhere = [path for path in named if not path.is_relative_to(folder) and not os.access(path, os.X_OK)]
    for path in (*sorted(elsewhere), *entries):
        stamp = stamp_of(path)
        if stamp and stamp.size <= min(room, MAX_FILE) and not (path.is_symlink() or is_tooling(path)):
            with contextlib.suppress(OSError):
                files[path] = saved(path, stamp)
                room -= stamp.size
    kept = {*files, *opened}
    return Snapshot(folder, opened, files, [path for path in entries if path not in kept])


def homes() -> dict[str, Path]:
    """The variables by which a program finds folders to write to."""
    named = {name: os.environ.get(name, "") for name in HOMES}
    named |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), tempfile.gettempdir())
    named["HOME"] = named["HOME"] or os.path.expanduser("~")
    return {name: Path(value).resolve() for name, value in named.items() if os.path.isabs(value)}


def lay_out(snapshot: Snapshot, root: Path, mirror: Mirror) -> None:
    """Builds the scratch copy at `root`. The run will see it with the paths of `mirror`."""
    ways = {step for path in (snapshot.folder, *homes().values()) for step in (path, *path.parents)}
    ways |= {step for path in snapshot.files for step in path.parents}
    around = [path for path in ways if not path.is_relative_to(snapshot.folder) and os.path.isdir(path)]
    for path in (*around, snapshot.folder, *snapshot.folders):
        below(root, path).mkdir(parents=True, exist_ok=True)
    for path, file in snapshot.files.items():
        place = below(root, path)
        place.write_bytes(file.content)
        place.chmod(file.mode)
        os.utime(place, ns=(file.modified, file.modified))
    for path in around:
        mirror.fill(below(root, path), path, mirror.original_of(path))
    for path in snapshot.linked:
        mirror.link(below(root, path), path, mirror.original_of(path))
