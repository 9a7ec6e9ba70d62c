"""The files around a lesson, and which of them changed. This also sees what a C library wrote."""

import os
import re
import stat
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

MAX_WATCHED = 5_000
MAX_PATH = 400  # A longer word is data.
SCRATCH_PREFIX = "lessonproof-"
PATH = re.compile(r"""(?<![\w.:/})\]-])(?:~|[A-Za-z]:|[\w.-]*)/[\w./-]+|(?<=["'])(?:\.\.|~)/?(?=["'])""")
DEVICES = ("/dev", "/proc", "/sys")


class Stamp(NamedTuple):
    size: int
    modified: int
    inode: int


def stamp_of(path: Path) -> Stamp | None:
    """The size, time and inode of a file, or None for anything else."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def is_tooling(path: Path) -> bool:
    is_named_so = path.name.startswith((".", SCRATCH_PREFIX)) or path.name in ("__pycache__", "node_modules")
    return os.path.isdir(path) and (is_named_so or os.path.exists(path / "pyvenv.cfg"))


def entries_below(folders: Iterable[Path], limit: int, follow_links: bool) -> tuple[list[Path], list[Path]]:
    """What lies below the folders, nearest first, and the folders that were opened to find it."""
    entries: list[Path] = []
    opened: list[Path] = []
    pending = deque(folders)
    while pending and len(entries) < limit:
        folder = pending.popleft()
        try:
            with os.scandir(folder) as listing:
                found = sorted(listing, key=lambda entry: entry.name)
            inner = [Path(entry) for entry in found if entry.is_dir(follow_symlinks=follow_links)]
        except OSError:
            continue
        if opened and len(found) > limit:
            continue
        opened.append(folder)
        entries += map(Path, found)
        pending += [path for path in inner if not is_tooling(path)]
    return entries, opened


def paths_named_in(code: str) -> list[str]:
    """The words that look like a path, wherever they stand: in a string, a command or a magic."""
    words = [word for word in PATH.findall(code) if len(word) <= MAX_PATH and not word.startswith(DEVICES)]
    words += [".."] if re.search(r"\.parents?\b|pardir|dirname\(", code) else []
    words += ["~"] if re.search(r"\bhome\(\)|\bHOME\b", code) else []
    return list(dict.fromkeys(words))


def places_of(words: Iterable[str], folder: Path) -> set[Path]:
    """For each word, the file or folder that it names, or the nearest above that is there."""
    places = set()
    for word in words:
        path = Path(os.path.realpath(folder / os.path.expanduser(word)))
        nearest = next((step for step in (path, *path.parents) if os.path.exists(step)), path)
        if nearest.parent != nearest:
            places.add(nearest)
    return places


def stamps_at(places: set[Path]) -> dict[Path, Stamp | None]:
    entries, _ = entries_below(sorted(places), MAX_WATCHED, follow_links=True)
    return {path: stamp_of(path) for path in (*places, *entries) if not os.path.isdir(path)}


def changed_between(before: dict[Path, Stamp | None], after: dict[Path, Stamp | None]) -> set[Path]:
    return {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
