"""A copy of the author's folder, for runs that must leave nothing in it."""

import contextlib
import os
import shutil
import sys
from collections import deque
from pathlib import Path
from typing import Any

MAX_ENTRIES = 2_000
MAX_BYTES = 64 * 2**20
LEVELS_ABOVE = 3  # As far as `../../../data` reaches.
WRITES = os.O_WRONLY | os.O_RDWR
CHANGES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate"}


def entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())[:MAX_ENTRIES]
    except OSError:
        return []


def link(source: Path, target: Path) -> None:
    with contextlib.suppress(OSError):  # Windows allows links to some users only.
        target.symlink_to(source, source.is_dir())


def copy_tree(folder: Path, copy: Path, scratch: Path) -> None:
    """Nearest first. What is hidden, or past the budget, is linked to instead."""
    pending, count, size = deque([folder]), 0, 0
    while pending:
        for source in entries(pending.popleft()):
            target = copy / source.relative_to(folder)
            count += 1
            is_tooling = source.name.startswith(".") or os.path.exists(source / "pyvenv.cfg")
            try:
                if source == scratch:
                    continue
                if source.is_symlink() or count > MAX_ENTRIES or (is_tooling and source.is_dir()):
                    link(source, target)
                elif source.is_dir():
                    target.mkdir()
                    pending.append(source)
                elif source.is_file() and size + source.stat().st_size <= MAX_BYTES:
                    size += source.stat().st_size
                    shutil.copy2(source, target)
                else:
                    link(source, target)
            except OSError:
                continue  # What we cannot read, the lesson cannot read either.


def copy_folder(folder: Path, scratch: Path) -> Path:
    """The copy lies below `scratch`, with links to what is beside and above the folder."""
    above = folder.parents[:LEVELS_ABOVE]
    top = above[-1] if above else folder
    copy = scratch / "tree" / folder.relative_to(top)
    copy.mkdir(parents=True)
    for parent in above:
        for source in entries(parent):
            if source != folder and source not in above:
                link(source, scratch / "tree" / source.relative_to(top))
    copy_tree(folder, copy, scratch)
    return copy


def guard_writes(folder: Path, scratch: Path) -> None:
    """From now on, this process cannot write into the author's folder, or out of the copy by a link."""
    scratch = scratch.resolve()

    def check(name: Any) -> None:
        if not isinstance(name, str | bytes | os.PathLike):
            return
        written = Path(os.path.abspath(os.fsdecode(name)))
        real = written.resolve()
        if not real.is_relative_to(scratch) and (
            real.is_relative_to(folder) or written.is_relative_to(scratch)
        ):
            raise PermissionError(f"a run on a copy of the folder may not write to {real}")

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & WRITES:
            check(arguments[0])
        elif event in CHANGES and not (event == "os.mkdir" and os.path.isdir(arguments[0])):
            for name in arguments[:2]:
                check(name)

    sys.addaudithook(audit)
