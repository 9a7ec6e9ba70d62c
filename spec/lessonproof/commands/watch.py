"""For `check --watch`: which files were saved, and which lessons that concerns."""

import os
from pathlib import Path

import watchfiles

from ..course.course_file import find_course
from ..lesson.model.findings import Report
from ..lesson.read.formats import SUFFIXES, may_hold_code, read_lesson
from ..lesson.run.runner import Runner
from ..lesson.run.sources import sources_of
from ..lesson.run.surroundings import MAX_WATCHED, Stamp, changed_between, entries_below, places_of, stamp_of
from ..system.errors import InputError

QUIET_MILLISECONDS = 30  # An editor saves in several steps.


def is_draft(path: Path) -> bool:
    """Whether it is an editor's temporary file."""
    return path.name.startswith((".", "~", "#")) or path.name.endswith("~")


def own_streams() -> set[Path]:
    """The files that our report goes to, as with `> log.txt`."""
    return {Path(os.path.realpath(name)) for name in ("/dev/stdout", "/dev/stderr")}


class Watch:
    """Compares the files with how they were, so a save in the middle of a check is not lost."""

    def __init__(self, paths: list[str], runner: Runner, course: Path | None) -> None:
        self.named = [Path(path).resolve() for path in paths]
        self.runner, self.course = runner, course
        self.reports: dict[str, Report] = {}
        self.folders: set[Path] = set()
        self.stamps = self.survey()
        self.changed_in_last_check: set[Path] = set()
        self.unchecked: set[Path] = set()  # Saved in the middle of that check.

    @property
    def lessons(self) -> dict[Path, Report]:
        return {Path(name).resolve(): report for name, report in self.reports.items()}

    def survey(self) -> dict[Path, Stamp | None]:
        """What is around the lessons, what their code names, and what it was seen to read."""
        places = {path if path.is_dir() else path.parent for path in self.named}
        files = {*self.named, *self.read()}
        for path, report in self.lessons.items():
            files |= {Path(one) for one in (self.course or find_course(path), report.ledger) if one}
            files |= set(report.lesson.includes if report.lesson else ())
        for footprint in self.runner.footprints():
            places |= places_of(footprint.named, footprint.snapshot.folder)
        entries, opened = entries_below(sorted(places), MAX_WATCHED, follow_links=True)
        files = {path.resolve() for path in files} | {path for path in entries if not is_draft(path)} | places
        # An editor may replace a file instead of writing to it, so it is the folder that is watched.
        self.folders = {*opened, *(path.parent for path in files if not os.path.isdir(path))}
        return {path: stamp_of(path) for path in files}

    def read(self) -> set[Path]:
        return {Path(name) for footprint in self.runner.footprints() for name in footprint.run.effects.read}

    def written(self) -> set[Path]:
        return {
            Path(name) for footprint in self.runner.footprints() for name in footprint.run.effects.written
        }

    def is_typed(self, path: Path) -> bool:
        """Whether a person edits it: a lesson, a module or a setting, as against data."""
        if path in self.named or path in self.lessons or path.suffix in (".toml", ".py"):
            return True
        if any(
            one.lesson and path in map(Path.resolve, one.lesson.includes) for one in self.reports.values()
        ):
            return True
        is_within = any(path.is_relative_to(folder) for folder in self.named)
        return is_within and path.suffix.lower() in SUFFIXES and path.exists() and may_hold_code(path)

    def is_input(self, path: Path) -> bool:
        return any(footprint.may_have_read(path) for footprint in self.runner.footprints())

    def note_end_of_check(self) -> None:
        """Notes what was saved during the check. What the lessons wrote themselves is no save."""
        before, self.stamps = self.stamps, self.survey()
        newly_seen = {path for path in self.stamps.keys() - before.keys() if not self.is_new_lesson(path)}
        changed = changed_between(before, self.stamps) - newly_seen - (self.written() - self.lessons.keys())
        data = (changed & self.read()) - self.changed_in_last_check
        self.changed_in_last_check = changed
        self.unchecked = set(filter(self.is_typed, changed)) | data

    def is_new_lesson(self, path: Path) -> bool:
        return path.suffix.lower() in SUFFIXES and path.parent in self.named and self.is_typed(path)

    def saved_since(self) -> set[Path]:
        before, self.stamps = self.stamps, self.survey()
        changed = changed_between(before, self.stamps) - own_streams()
        return {path for path in changed if self.is_typed(path) or self.is_input(path)}

    def next_save(self) -> set[Path]:
        saved, self.unchecked = self.unchecked, set()
        while not saved:
            folders = {folder for folder in self.folders if os.path.isdir(folder)}
            changes = watchfiles.watch(
                *folders,
                watch_filter=None,
                step=QUIET_MILLISECONDS,
                rust_timeout=200,
                yield_on_timeout=True,
                recursive=False,
                ignore_permission_denied=True,
            )
            for count, batch in enumerate(changes):
                if batch or count == 0:  # The first look finds what was saved before the watch began.
                    known = self.folders
                    saved = self.saved_since()
                    if saved or self.folders != known:
                        break
        return saved

    def wait_for_work(self) -> list[str] | None:
        while (paths := self.to_check_again(self.next_save())) == []:
            pass
        return paths

    def to_check_again(self, saved: set[Path]) -> list[str] | None:
        """The lessons whose prose or output was edited, or None if all must be run again."""
        edited, lessons = [], self.lessons
        for path in sorted(saved):
            old = lessons[path].lesson if path in lessons else None
            try:
                new = old and read_lesson(old.path, course=old.course)
            except InputError:
                new = None
            if not old or not new or sources_of(old) != sources_of(new):
                others = (path for path in saved if not path.name.endswith(".ledger.toml"))
                self.runner.next_round(files_changed=any(path not in lessons for path in others))
                return None
            if new.content != old.content:
                edited.append(lessons[path].path)
        return edited
