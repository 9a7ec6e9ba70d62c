"""The settings of MyST-NB, under Sphinx or Jupyter Book 1, and of mystmd, which is Jupyter Book 2."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from ....system.patterns import Patterns
from .project_files import Setting, nearest, read_files

PROJECT_FILES = ("conf.py", "_config.yml", "myst.yml")
MODE = (
    "jupyter_execute_notebooks",
    "nb_execution_mode",
    "execute.execute_notebooks",
    "sphinx.config.nb_execution_mode",
    "mystnb.execution_mode",
)
SKIP = ("skip_execution", "execute.skip", "project.execute.skip")  # mystmd's.
ALLOW_ERRORS = (
    "execution_allow_errors",
    "nb_execution_allow_errors",
    "execute.allow_errors",
    "sphinx.config.nb_execution_allow_errors",
    "execution.allow_errors",
    "mystnb.execution_allow_errors",
)
NOT_EXECUTED = (
    "execution_excludepatterns",
    "nb_execution_excludepatterns",
    "execute.exclude_patterns",
    "sphinx.config.nb_execution_excludepatterns",
)


def project_of(page: Path) -> Path | None:
    return nearest(page, PROJECT_FILES)


def builder_of(page: Path) -> Literal["mystmd", "MyST-NB"] | None:
    project = project_of(page)
    if project is None:
        return None
    return "mystmd" if project.name == "myst.yml" else "MyST-NB"


def project_files(page: Path) -> list[Setting]:
    return read_files(nearest(page, [name]) for name in reversed(PROJECT_FILES))


def given(files: Sequence[Setting], keys: Sequence[str]) -> Iterator[tuple[str, Setting]]:
    """The settings that the files have under these keys. The one that overrules the others comes first."""
    for file in reversed(files):
        for key in reversed(keys):
            if (setting := file.at(*key.split("."))).value is not None:
                yield key, setting


def disabled_by(files: Sequence[Setting]) -> Path | None:
    for key, setting in given(files, MODE + SKIP):
        is_off = setting.is_on if key in SKIP else not setting.is_on
        return setting.file if is_off else None
    return None


def allows_errors(files: Sequence[Setting]) -> Setting | None:
    return next((setting for _, setting in given(files, ALLOW_ERRORS)), None)


def excluded_by(page: Path, files: Sequence[Setting]) -> Path | None:
    """The file whose patterns say that the page is built but not run. They match from the right."""
    for _, setting in given(files, NOT_EXECUTED):
        if any(Path(pattern).parts and page.absolute().match(pattern) for pattern in setting.strings):
            return setting.file
    return None


def left_out_by(path: Path) -> Path | None:
    """The file whose `exclude_patterns` match the path, as seen from the project's folder."""
    for _, setting in given(project_files(path), ["exclude_patterns"]):
        name = Path(os.path.abspath(path)).relative_to(setting.file.parent).as_posix()
        # Sphinx's `**` also matches within a name, as in `**.draft.md`.
        patterns = [
            f"/**/*{one[2:]}" if one[:2] == "**" and one[2:3] != "/" else f"/{one}" for one in setting.strings
        ]
        if Patterns(patterns).match(name):
            return setting.file
    return None
