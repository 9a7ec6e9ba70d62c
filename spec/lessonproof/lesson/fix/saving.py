"""Writes a report's outcomes into the lesson and its ledger."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import tomlkit

from ...course.loader import installed
from ...course.toml import toml_text
from ...language.text import say
from ...system.errors import InputError
from ...system.files import read_bytes, write_atomically
from ..find.ledgers import beside
from ..model.document import Lesson
from ..model.findings import Report
from ..model.ledger_file import LedgerFile
from ..model.questions import NumberOutcome
from ..model.sentences import language_of
from ..prose.ledger.pending import pending_path
from ..prose.ledger.writing import empty_ledger, with_outcomes
from ..read.formats import MAX_MEGABYTES, SUFFIXES
from .edits import fixed_lesson


def copy_of(source: LedgerFile) -> str:
    """An installed ledger cannot be changed, so a copy goes beside the lesson. It says where it came from."""
    document = tomlkit.parse(toml_text(source.path))
    names = (name for name, module in installed().items() if module == source.pack.module)
    document.setdefault("pack", next(names, source.pack.module))
    return tomlkit.dumps(document)


def needs_a_copy(source: LedgerFile, outcomes: Sequence[NumberOutcome]) -> bool:
    """Whether the outcomes change an installed ledger. A question that would be asked again does not."""
    for outcome in outcomes:
        home, entry = outcome.home, outcome.entry
        if home and home.key == "paragraph":
            stored = source.ledger.paragraphs[home.table].numbers[home.place]
            if (entry.sources, entry.result) != (stored.sources, stored.result) or (
                entry.ask and not entry.sources
            ):
                return True
        elif not entry.is_bare:
            return True
    return False


class LessonFiles:
    """A lesson and its ledger, as they were checked. Each `save` starts from there, and may be repeated."""

    def __init__(self, report: Report, lesson: Lesson) -> None:
        self.report, self.lesson, self.source = report, lesson, report.source
        self.content, self.text = lesson.content, self.source.text if self.source else None
        self.ledger = self.source.path if self.source and self.text is not None else beside(lesson.path)
        self.empty = empty_ledger(language_of(lesson, None))

    def start(self) -> str:
        if self.source is None:
            return self.empty
        return copy_of(self.source) if self.source.text is None else self.source.text

    def ledger_text(self, outcomes: Sequence[NumberOutcome]) -> str | None:
        """The ledger's new text, or None if there is nothing to keep in a file."""
        if self.source and self.source.text is None and not needs_a_copy(self.source, outcomes):
            return None
        path = self.lesson.path
        is_shared = any(path.with_suffix(one).exists() for one in SUFFIXES if one != path.suffix.lower())
        text = with_outcomes(self.start(), outcomes, keeps_spare=is_shared)
        return None if text.strip() == self.empty.strip() else text

    def require_unchanged(self, path: Path, is_unchanged: bool) -> None:
        if not is_unchanged:
            raise InputError(
                say("{path}: it changed while it was being checked, so it was left alone", path=path)
            )

    def write_ledger(self, text: str | None) -> None:
        self.require_unchanged(
            self.ledger, self.text == (toml_text(self.ledger) if self.ledger.exists() else None)
        )
        if text is None:
            self.ledger.unlink(missing_ok=True)
        elif text != self.text:
            write_atomically(self.ledger, text)
        self.text = text

    def save(self, outcomes: Sequence[NumberOutcome]) -> None:
        """Writes the ledger before the lesson, as the fix removes the old output that questions rest on."""
        fixed = fixed_lesson(replace(self.report, outcomes=tuple(outcomes)), self.lesson)
        self.require_unchanged(self.lesson.path, read_bytes(self.lesson.path, MAX_MEGABYTES) == self.content)
        before = self.text
        self.write_ledger(self.ledger_text(outcomes))
        if fixed.content != self.content:
            try:
                write_atomically(self.lesson.path, fixed.content)
            except BaseException:  # Ctrl+C too.
                if read_bytes(self.lesson.path, MAX_MEGABYTES) == self.content:
                    self.write_ledger(before)
                raise
        self.content = fixed.content
        if self.source and self.source.is_left_behind and not beside(self.lesson.path).exists():
            self.ledger = (
                self.ledger.rename(beside(self.lesson.path)) if self.text else beside(self.lesson.path)
            )
        pending_path(self.lesson.path).unlink(missing_ok=True)
