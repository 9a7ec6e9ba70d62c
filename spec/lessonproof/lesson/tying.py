"""Gathers what a lesson's prose is held against: its run, its past, and the lessons beside it."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from pathlib import Path

from ..system.errors import InputError
from .document import Lesson
from .figures.figure import Figure, Stage
from .figures.index import Index
from .figures.stages import since, stages_of, stored_stage
from .folder import lessons_beside, quotable_figures
from .history import lesson_at, with_former_seed
from .prose.pending import read_pending
from .prose.tied import Prose, Ties, as_of, ties_of
from .read.files import may_hold_code, read_lesson
from .run.runner import Run, Runner


class Tying:
    def __init__(self, runner: Runner, revision: str | None) -> None:
        self.runner, self.revision = runner, revision
        self.along: dict[Path, Callable[[Lesson], Run]] = {}  # How to run the lessons that are being checked.
        self.figures: dict[Hashable, list[Figure]] = {}

    def past(self, lesson: Lesson, stages: Sequence[Stage]) -> tuple[Lesson, list[Stage]] | None:
        """The lesson at the revision of `--since`, and the stages from there to here."""
        old = lesson_at(self.revision, lesson.path) if self.revision else None
        if old is None:
            return None
        earlier = [stored_stage(block) for block in old.blocks]
        if old.blocks and not old.stores_output:
            earlier = stages_of(old, self.runner.further(old).result().as_shown_in(old))
        return old, since(earlier, stages)

    def quotable(self, path: Path, with_past: bool) -> list[Figure]:
        """The printed figures of another lesson. Its code is run only if it is being checked too."""
        run = self.along.get(path.resolve())
        key = path, path.stat().st_mtime_ns, run is not None, with_past
        if key not in self.figures:
            self.figures[key] = []
            if run or may_hold_code(path):
                lesson = read_lesson(path)
                stages = stages_of(lesson, run(lesson) if run else Run())
                past = self.past(lesson, stages) if with_past else None
                self.figures[key] = quotable_figures(path.name, past[1] if past else stages)
        return self.figures[key]

    def elsewhere(self, lesson: Lesson, with_past: bool) -> Callable[[], Index]:
        """The other lessons are only read if a number needs them."""

        @cache
        def index() -> Index:
            figures = []
            for path in lessons_beside(lesson.path):
                try:
                    figures += self.quotable(path, with_past)
                except (InputError, OSError):
                    continue  # It is reported where it is checked itself.
            return Index(figures)

        return index

    def ties(self, prose: Prose, lesson: Lesson, run: Run) -> Ties:
        stages = stages_of(lesson, run)
        past = self.past(lesson, stages)
        stages = with_former_seed(self.runner, lesson, prose.mentions, stages)
        review = prose.review(stages, self.elsewhere(lesson, with_past=False))
        if past:
            old, since_then = past
            by_the_past = prose.review(since_then, self.elsewhere(lesson, with_past=True))
            review = as_of(Prose(old, prose.language), by_the_past, review)
        has_crashed = bool(lesson.blocks) and run.observation is None and not run.stopped
        reached = len(run.results) - 1 if has_crashed else len(run.results)
        return ties_of(prose, review, read_pending(lesson.path), reached)
