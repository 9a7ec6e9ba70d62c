"""The `[lessons]` table of a course file: which files are lessons, what runs them, and what fails them."""

from typing import Annotated, Literal

import msgspec

from .schema import Table

Level = Literal["error", "warning", "note", "ignore"]


class LessonSettings(Table, frozen=True):
    include: list[str] = []  # Patterns as in `.gitignore`, from the course file's folder.
    exclude: list[str] = []
    python: str | None = None
    run_in: str | None = None  # The folder in which their code is run, if not each lesson's own.
    timeout: Annotated[float, msgspec.Meta(gt=0, le=86_400)] | None = None
    force: bool = False  # Run lessons although their Quarto or MyST project has execution turned off.
    severity: dict[str, Level] = {}  # By the kind of finding.
