"""The figures of the other lessons in a folder, which a lesson may quote."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ...system.errors import InputError
from ..model.document import Lesson
from ..model.findings import Found
from ..read.formats import SUFFIXES, may_hold_code, read_lesson
from ..read.revisions import lesson_at
from ..read.walk import is_hidden
from ..run.runs import Run
from .figures.addresses import Figures
from .figures.figure import Stage
from .figures.history import History, aligned, history_of
from .figures.stages import stages_of, stored_stage

MOST_LESSONS = 100  # Of a folder, whose figures another lesson may quote.


def lessons_beside(lesson: Path) -> list[Path]:
    """The other lessons of its folder. The same lesson in another format is not among them."""
    try:
        files = sorted(lesson.parent.iterdir())
    except OSError:
        return []
    others = (path for path in files if path.suffix.lower() in SUFFIXES and path.stem != lesson.stem)
    return [path for path in others if path.is_file() and not is_hidden(path.name)][:MOST_LESSONS]


class FolderFigures:
    """Another lesson is never run just to be quoted. Unless it is checked too, its stored output counts."""

    def __init__(self, revision: str | None) -> None:
        self.revision = revision
        self.checked: dict[Path, tuple[bytes, list[Stage], list[Stage]]] = {}
        self.histories: dict[tuple[Path, int, bool], History | None] = {}

    def note(self, lesson: Lesson, run: Run, output: Sequence[Found]) -> History:
        """Remembers a lesson that has been run, and returns the history of its figures."""
        earlier, present = stages_of(lesson, run, output)
        path = lesson.path.resolve()
        if self.checked.get(path) != (lesson.content, earlier, present):
            self.checked[path] = lesson.content, earlier, present
            self.histories = {key: history for key, history in self.histories.items() if key[0] != path}
        figures = Figures(present, cache(partial(self.figures_beside, lesson.path)))
        return history_of(figures, earlier, knows_code=False)

    def history_at(self, path: Path, with_past: bool) -> History | None:
        content, earlier, present = self.checked.get(path.resolve(), (None, [], []))
        if content is None and not may_hold_code(path):
            return None
        lesson = read_lesson(path)
        if lesson.content != content:
            earlier = present = [stored_stage(block) for block in lesson.blocks]
        if with_past and self.revision and (old := lesson_at(self.revision, path)):
            earlier = aligned([stored_stage(block) for block in old.blocks], present)
        # Only the printed digits count, so that a quotation is the same whether or not that lesson ran.
        printed = [replace(stage, unrounded=(), variables=()) for stage in present]
        return history_of(
            Figures(printed), [replace(stage, unrounded=()) for stage in earlier], knows_code=False
        )

    def beside(self, lesson: Path, with_past: bool) -> dict[str, History]:
        found = {}
        for path in lessons_beside(lesson):
            try:
                key = path.resolve(), path.stat().st_mtime_ns, with_past
                if key not in self.histories:
                    self.histories[key] = self.history_at(path, with_past)
            except (InputError, OSError):
                continue  # It is reported where it is checked itself.
            if history := self.histories[key]:
                found[path.name] = history
        return found

    def figures_beside(self, lesson: Path) -> dict[str, Figures]:
        return {name: history.present for name, history in self.beside(lesson, with_past=False).items()}
