"""What Quarto and MyST are told about running a lesson, in its front matter and in its project's files."""

import ast
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from ...language.messages import say
from ...pack.course_file import settings_for
from ...system.errors import InputError
from ...system.files import decode, read_bytes
from ...system.syntax import parse
from ..document import Region, Trait

QUARTO_FILES = ("_quarto.yml", "_quarto.yaml")
FOLDER_FILES = ("_metadata.yml", "_metadata.yaml")
BOOK_FILES = ("myst.yml", "_config.yml", "conf.py")
MAX_MEGABYTES = 5
NO = ("false", "no", "off")
YES = ("true", "yes", "on")

Switch = Literal[
    "enabled",  # Whether anything is run.
    "eval",  # Whether a cell is run that does not say.
    "error",  # Whether a cell may raise.
]
# Each key, the switch that it sets, and the values that turn it off. Any other value turns it on.
QUARTO_KEYS: list[tuple[str, Switch, tuple[str, ...]]] = [
    ("eval", "eval", NO),
    ("knitr.opts_chunk.eval", "eval", NO),
    ("execute.eval", "eval", NO),
    ("execute", "enabled", NO),
    ("execute.enabled", "enabled", NO),
    ("error", "error", NO),
    ("execute.error", "error", NO),
]
MYST_KEYS: list[tuple[str, Switch, tuple[str, ...]]] = [
    ("skip_execution", "enabled", YES),
    ("execute.skip", "enabled", YES),
    ("project.execute.skip", "enabled", YES),
    ("mystnb.execution_mode", "enabled", NO),
    ("mystnb.execution_allow_errors", "error", NO),
    ("execution.allow_errors", "error", NO),
    ("execute.execute_notebooks", "enabled", NO),  # Jupyter Book.
    ("execute.allow_errors", "error", NO),
    ("sphinx.config.nb_execution_mode", "enabled", NO),
    ("nb_execution_mode", "enabled", NO),  # Sphinx.
    ("jupyter_execute_notebooks", "enabled", NO),
    ("nb_execution_allow_errors", "error", NO),
]
EXCLUDING_KEYS = (
    "execute.exclude_patterns",
    "sphinx.config.nb_execution_excludepatterns",
    "nb_execution_excludepatterns",
    "execution_excludepatterns",
)
MAY_MATTER = re.compile(
    r"\b(?:eval|error|engine|execute-dir|metadata-files|kernelspec|\w*execut\w*)[\"']? *[:=]"
)
Settings = tuple[Path, object]  # A file, and what it holds.


@dataclass(frozen=True)
class Switches:
    disabled_by: Path | None = None
    skipped_by: Path | None = None  # A cell may still ask to be run.
    allows_errors: bool = False
    runs_in: Path | None = None

    def applied(self, code: Region) -> Region:
        traits: set[Trait] = set()
        if self.disabled_by or (self.skipped_by and "wanted" not in code.traits):
            traits.add("skip")
        if self.allows_errors and "raises" not in code.traits:
            traits |= {"raises", "lenient"}
        return replace(code, traits=code.traits | traits) if traits else code

    def turned_off_by(self, code: Iterable[Region]) -> Path | None:
        if all("skip" in region.traits for region in code):
            return self.disabled_by or self.skipped_by
        return None


def nearest(lesson: Path, names: Sequence[str]) -> Path | None:
    """In the lesson's folder or above, up to the root of its repository."""
    for folder in Path(os.path.abspath(lesson)).parents:
        for name in names:
            if os.path.isfile(folder / name):
                return folder / name
        if os.path.exists(folder / ".git"):
            break
    return None


def value_at(settings: object, key: str) -> Any:
    for name in key.split("."):
        settings = settings.get(name) if isinstance(settings, dict) else None
    return settings


def listed(value: object) -> list[str]:
    return [one for one in value if isinstance(one, str)] if isinstance(value, list | tuple) else []


def read_yaml(path: Path, text: str) -> Settings:
    """Every value stays a string. What cannot be read might forbid the run, so it is an error."""
    if not MAY_MATTER.search(text):
        return path, {}
    import yaml

    try:
        return path, yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        cause = getattr(error, "problem", None) or error
        raise InputError(say("{path}: its YAML cannot be read: {cause}", path=path, cause=cause)) from error


def read_settings(path: Path) -> Settings:
    """Sphinx's `conf.py` is not run: only its literal values count."""
    text = decode(read_bytes(path, MAX_MEGABYTES), path)
    if path.suffix != ".py":
        return read_yaml(path, text)
    values: dict[str, object] = {}
    tree = parse(text)
    for statement in [] if isinstance(tree, SyntaxError) else tree.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=value)):
                values[name] = value
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.List(elts=items) | ast.Tuple(elts=items)):
                values[name] = [item.value for item in items if isinstance(item, ast.Constant)]
    return path, values


def project_settings(lesson: Path) -> Iterator[Settings]:
    """The farthest first, as the nearer overrules it."""
    paths = [nearest(lesson, [name]) for name in BOOK_FILES]
    if project := nearest(lesson, QUARTO_FILES):
        folders = reversed(Path(os.path.abspath(lesson)).parents)
        inside = (folder for folder in folders if folder.is_relative_to(project.parent))
        paths += [project, *(folder / name for folder in inside for name in FOLDER_FILES)]
    return (read_settings(path) for path in paths if path and path.is_file())


def with_metadata_files(layers: Iterable[Settings]) -> Iterator[Settings]:
    for path, settings in layers:
        yield path, settings
        named = (path.parent / name for name in listed(value_at(settings, "metadata-files")))
        yield from (read_settings(other) for other in named if os.path.isfile(other))


def positions(settings: object) -> dict[Switch, bool]:
    found: dict[Switch, bool] = {}
    for key, switch, off in QUARTO_KEYS + MYST_KEYS:
        value = value_at(settings, key)
        if isinstance(value, str | bool):
            found[switch] = str(value).lower() not in off
    if value_at(settings, "engine") == "markdown":
        found["enabled"] = False
    return found


def positions_in(lesson: Path, settings: object) -> dict[Switch, bool]:
    """Each of Quarto's output formats may have its own. We cannot know which is built, so "off" wins."""
    formats = value_at(settings, "format")
    of_formats = [positions(one) for one in formats.values()] if isinstance(formats, dict) else []
    found = positions(settings)
    for position in (True, False):
        found |= {switch: position for own in of_formats for switch in own if own[switch] == position}
    patterns = [pattern for key in EXCLUDING_KEYS for pattern in listed(value_at(settings, key))]
    if any(Path(pattern).parts and lesson.absolute().match(pattern) for pattern in patterns):
        found["enabled"] = False
    return found


def switches_for(lesson: Path, own: Iterable[Settings], in_project: bool = True) -> Switches:
    """`own` is the lesson's front matter, which overrules its project."""
    project = list(project_settings(lesson)) if in_project else []
    runs_in = next(
        (path.parent for path, one in project if value_at(one, "project.execute-dir") == "project"), None
    )
    if project and settings_for(lesson).force:
        project = []
    off_by: dict[Switch, Path | None] = {}
    for path, settings in with_metadata_files([*project, *own]):
        off_by |= {switch: None if on else path for switch, on in positions_in(lesson, settings).items()}
    allows_errors = "error" in off_by and not off_by["error"]
    return Switches(off_by.get("enabled"), off_by.get("eval"), allows_errors, runs_in)
