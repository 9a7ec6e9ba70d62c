"""Whether a page's cells are run and may raise, by its front matter and by its project."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...model.document import Lesson, Region, Trait
from . import myst, quarto
from .project_files import Setting


@dataclass(frozen=True)
class Switches:
    disabled_by: Path | None = None  # The file that says that no cell is run.
    skipped_by: Path | None = None  # The file that says that only cells with `eval: true` are.
    allows_errors: bool = False
    runs_in: Path | None = None
    environment: dict[str, str] = field(default_factory=dict)

    def applied(self, code: Region) -> Region:
        traits: set[Trait] = set()
        if self.disabled_by or (self.skipped_by and not code.traits & {"wanted", "inline"}):
            traits.add("skip")
        if self.allows_errors and not code.traits & {"raises", "strict", "inline"}:
            traits |= {"raises", "lenient"}
        return replace(code, traits=code.traits | traits) if traits else code

    def noted_in(self, lesson: Lesson) -> Lesson:
        """Records in the lesson what the switches say of it as a whole. Apply them to its code first."""
        is_off = all("skip" in block.traits for block in lesson.blocks)
        return replace(
            lesson,
            turned_off_by=(self.disabled_by or self.skipped_by) if is_off else None,
            runs_in=self.runs_in,
            environment=tuple(self.environment.items()),
        )


def off_by(setting: Setting | None) -> Path | None:
    return setting.file if setting and not setting.is_on else None


def switches_for(lesson: Lesson, front_matter: Sequence[Setting], in_project: bool = True) -> Switches:
    """With `force`, only the page itself can turn execution off. The project's other settings stand."""
    force = lesson.course.lesson_settings.force
    page = quarto.Page(lesson.path, front_matter, in_project)
    book = myst.project_files(lesson.path) if in_project else []
    disabled_by = (
        off_by(page.switch("enabled", force))
        or myst.disabled_by(front_matter if force else [*book, *front_matter])
        or myst.excluded_by(lesson.path, book)
    )
    errors = page.switch("error") or myst.allows_errors([*book, *front_matter])
    return Switches(
        disabled_by,
        off_by(page.switch("eval", force)),
        bool(errors and errors.is_on),
        page.runs_in,
        page.environment,
    )


def left_out_by(path: Path) -> Path | None:
    """The project file that keeps this file from being built, if there is one."""
    return quarto.left_out_by(path) or myst.left_out_by(path)
