"""For `check --watch`: which files were saved, and which lessons that concerns."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import watchfiles

from ..lesson.findings import Report
from ..lesson.read.files import SUFFIXES, may_hold_code, read_lesson
from ..lesson.read.walk import is_hidden
from ..system.errors import InputError

QUIET_MILLISECONDS = 30  # An editor saves in several steps.


def saves(paths: list[str]) -> Iterator[set[Path]]:
    """An empty set once the watch has begun, and then the files of each save."""
    named = [Path(path).resolve() for path in paths]
    folders = [path for path in named if path.is_dir()]

    def concerns_us(change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        if is_hidden(path.name) or not watchfiles.DefaultFilter()(change, name):
            return False
        if path.suffix.lower() in SUFFIXES and path.suffix != ".py":
            return path in named or any(path.is_relative_to(folder) for folder in folders)
        return path.suffix in (".toml", ".py")

    # An editor may replace a file instead of writing to it, so it is the folder that is watched.
    changes = watchfiles.watch(
        *{path if path in folders else path.parent for path in named},
        watch_filter=concerns_us,
        step=QUIET_MILLISECONDS,
        rust_timeout=200,
        yield_on_timeout=True,
        recursive=bool(folders),
    )
    next(changes)
    yield set()
    for batch in changes:
        if batch:
            yield {Path(name) for _, name in batch}


def to_check_again(saved: set[Path], reports: Iterable[Report]) -> list[str] | None:
    """The lessons whose prose or output was edited. None means all: other lessons may quote new code."""
    lessons = {Path(report.path).resolve(): (report.path, report.lesson) for report in reports}
    edited = []
    for path in sorted(saved):
        if path not in lessons and path.suffix == ".txt" and not may_hold_code(path):
            continue  # A lesson may write such a file itself.
        name, old = lessons.get(path, ("", None))
        try:
            new = old and read_lesson(old.path)
        except InputError:
            return None
        if (
            not old
            or not new
            or [one.code.text for one in old.blocks] != [one.code.text for one in new.blocks]
        ):
            return None
        if new.content != old.content:
            edited.append(name)
    return edited if saved else None
