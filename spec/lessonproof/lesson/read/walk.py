"""The files of a folder that are its author's own: no environment, built copy or what git ignores."""

import os
from collections import deque
from pathlib import Path

from ...system.git import git

BUILT = {"_build", "_site", "_book", "_freeze", "_extensions", "jupyter_execute", "build", "dist"}
INSTALLED = {"site-packages", "node_modules"}
# What a virtual environment, a conda environment, and the sites of Quarto and MkDocs hold.
SIGNS = ("pyvenv.cfg", "conda-meta", "site_libs", "sitemap.xml.gz")


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__", "~$"))


def is_foreign(folder: Path) -> bool:
    """Whether a tool has made the folder, as with a built site or an environment."""
    return (
        is_hidden(folder.name)
        or folder.name in BUILT | INSTALLED
        or any(os.path.exists(folder / sign) for sign in SIGNS)
    )


def ignored_by_git(folder: Path) -> set[Path]:
    """The files and folders that git ignores. Outside a repository there are none."""
    listed = (
        git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") or b""
    )
    return {folder / os.fsdecode(name) for name in listed.split(b"\0") if name} - {folder}


def walk_below(folder: Path) -> list[Path]:
    """Links to folders are followed last, so that a file has its own name if it has one here."""
    found, visited = [], set()
    ignored: set[Path] = set()
    waiting = deque([folder])
    while waiting:
        parent = waiting.popleft()
        if os.path.realpath(parent) in visited:
            continue
        visited.add(os.path.realpath(parent))
        _, folders, files = next(os.walk(parent), ("", [], []))
        if parent == folder or ".git" in folders + files:
            ignored |= ignored_by_git(parent)
        for child in (parent / name for name in sorted(folders)):
            if child not in ignored and not is_foreign(child):
                waiting.insert(len(waiting) if child.is_symlink() else 0, child)
        paths = (parent / name for name in files if not is_hidden(name))
        found += [path for path in paths if path not in ignored and path.is_file()]
    return sorted(found)


def is_walked(path: Path, folder: Path, ignored: set[Path]) -> bool:
    """Whether a walk of the folder would come to this file. Both are absolute."""
    between = [parent for parent in path.parents if not folder.is_relative_to(parent)]
    return not (is_hidden(path.name) or ignored & {path, *between} or any(map(is_foreign, between)))
