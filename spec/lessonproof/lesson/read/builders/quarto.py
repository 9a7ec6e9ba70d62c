"""Quarto's settings: the project's files and profiles, a page's switches, and which files are pages."""

import os
import re
from collections.abc import Iterator, Sequence
from io import StringIO
from pathlib import Path, PurePath

from wcmatch import glob

from ....language.text import say
from ....system.errors import InputError
from ....system.files import decode, read_bytes
from .project_files import MAX_MEGABYTES, Setting, keys_in, last, nearest, read_files

PROJECT_FILES = ("_quarto.yml", "_quarto.yaml")
FOLDER_FILES = ("_metadata.yml", "_metadata.yaml")
GLOB_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.FORCEUNIX


def project_of(page: Path) -> Path | None:
    return nearest(page, PROJECT_FILES)


def with_metadata_files(files: Sequence[Setting]) -> list[Setting]:
    """Adds the files that `metadata-files` names. They overrule the file that names them."""
    named = [file.file.parent / name for file in files for name in file.at("metadata-files").strings]
    return [*files, *read_files(named)]


def variables_in(folder: Path, names: Sequence[str]) -> dict[str, str]:
    """The environment variables that the project's `_environment` files set. The later file wins."""
    variables: dict[str, str] = {}
    for path in (folder / name for name in names if os.path.isfile(folder / name)):
        from dotenv import dotenv_values

        text = decode(read_bytes(path, MAX_MEGABYTES), path).replace("\0", "")
        variables |= {name: value or "" for name, value in dotenv_values(stream=StringIO(text)).items()}
    return variables


def active_profiles(files: Sequence[Setting]) -> list[str]:
    """`files` are `_quarto.yml` and, if there is one, `_quarto.yml.local`."""
    variables = variables_in(files[0].file.parent, ["_environment", "_environment.local"]) | dict(os.environ)
    default = last(files, "profile", "default")
    active = re.findall(r"[^ ,]+", variables.get("QUARTO_PROFILE", "")) or (
        default.strings if default else []
    )
    groups = files[0].at("profile", "group")
    if groups.strings:
        groups = groups._replace(value=[groups.value])  # One group needs no list round it.
    for group in groups.value if isinstance(groups.value, list) else ():
        names = groups._replace(value=group).strings
        if not set(names) & set(active):
            active += names[:1]
    return active


class Project:
    def __init__(self, file: Path) -> None:
        self.folder = file.parent
        main, local = read_files([file]), read_files([file.with_name(f"{file.name}.local")])
        profiles = active_profiles(main + local)[::-1]  # The first that is named wins.
        paths = (self.folder / f"_quarto-{name}.{end}" for name in profiles for end in ("yml", "yaml"))
        self.files = [*with_metadata_files(main), *read_files(paths), *local]
        names = ["_environment", *(f"_environment-{name}" for name in profiles), "_environment.local"]
        self.environment = variables_in(self.folder, names)


def folder_files(page: Path, project: Path) -> list[Setting]:
    """Each `_metadata.yml` down to the page. The one beside `_quarto.yml` is only for the pages there."""
    folders = [one for one in Path(os.path.abspath(page)).parents if project in one.parents]
    return read_files(folder / name for folder in folders[::-1] or [project] for name in FOLDER_FILES)


def switch_in(files: Sequence[Setting], name: str, *table: str) -> Setting | None:
    """A switch may stand under `execute` or beside it. Whichever comes later wins."""
    found = None
    for key in keys_in(files, *table):
        setting = last(files, *table, key)
        if key == "execute" and setting and isinstance(setting.value, dict):
            found = last(files, *table, key, name) or found
        elif key == name or (key, name) == ("execute", "enabled"):
            found = setting
    return found if found and isinstance(found.value, str | bool) else None


def formats_in(files: Sequence[Setting]) -> list[str]:
    setting = last(files, "format")
    return [setting.value] if setting and isinstance(setting.value, str) else keys_in(files, "format")


class Page:
    """Its settings come from the project, its folders and itself, and the later overrule the earlier."""

    def __init__(self, path: Path, front_matter: Sequence[Setting], in_project: bool) -> None:
        file = project_of(path) if in_project else None
        project = Project(file) if file else None
        self.project = project.files if project else []
        self.environment = project.environment if project else {}
        self.folders = with_metadata_files(folder_files(path, project.folder)) if project else []
        self.own = with_metadata_files(front_matter)
        folder = last(self.project, "project", "execute-dir")
        self.runs_in = project.folder if project and folder and folder.value == "project" else None

    @property
    def formats(self) -> list[str]:
        own = [] if last(self.project, "book") else formats_in(self.own) + formats_in(self.folders)
        return own or formats_in(self.project) or ["html"]

    def switch_for(self, format: str, name: str, own_only: bool) -> Setting | None:
        for files in [self.own] if own_only else [self.own, self.folders, self.project]:
            found = switch_in(files, name, "format", format) or switch_in(files, name)
            if found := found or last(files, "knitr", "opts_chunk", name):
                return found
        return None

    def switch(self, name: str, own_only: bool = False) -> Setting | None:
        """The code is run once for each format. So it is run if any runs it, and may raise if all let it."""
        engine = last(self.own, "engine")
        if name == "enabled" and engine and engine.value == "markdown":
            return engine._replace(value=False)
        found = [self.switch_for(format, name, own_only) for format in self.formats]
        settings = [setting for setting in found if setting]
        if len(settings) < len(found):
            return None  # A format has the default: the code is run, and may not raise.
        choose = min if name == "error" else max
        return choose(settings, key=lambda setting: setting.is_on)


def whole_glob(entry: str, project: Path) -> str:
    """An entry of `render:` as a glob of a whole path.

    A plain name is one file or folder. An entry with a wildcard or a `!` holds at any depth, and where it
    names a folder, it stands for all that is in it.
    """
    text = re.sub(r"^\./", "/", entry.removeprefix("!"))
    if not re.search(r"^!|[*?\[{]", entry):
        return text.strip("/")
    if text.endswith("/") or os.path.isdir(project / text.lstrip("/")):
        text = text.rstrip("/") + "/**/*"
    return text[1:] if text.startswith("/") else f"**/{text}"


def is_rendered(name: PurePath, entries: Sequence[str], project: Path) -> bool:
    """A folder that is listed is rendered whole: no `!` takes a file out of it."""
    listed = [whole_glob(entry, project) for entry in entries if not entry.startswith("!")]
    struck = [whole_glob(entry, project) for entry in entries if entry.startswith("!")]
    paths = [path.as_posix() for path in ([name, *name.parents] if listed else [name])]
    try:
        return bool(glob.globfilter(paths, listed or "**", flags=GLOB_FLAGS, exclude=struck))
    except Exception as error:  # wcmatch has no public name for the error at its limit of patterns.
        message = say("{path}: its list of pages cannot be read: {cause}", path=project, cause=error)
        raise InputError(message) from error


def chapters_in(entry: object, depth: int = 0) -> Iterator[str]:
    """A book's chapters may be grouped in parts."""
    if isinstance(entry, str):
        yield entry
    elif isinstance(entry, dict | list) and depth < 5:
        for inner in entry.values() if isinstance(entry, dict) else entry:
            yield from chapters_in(inner, depth + 1)


def left_out_by(path: Path) -> Path | None:
    project = project_of(path)
    if project is None:
        return None
    files, name = Project(project).files, Path(os.path.abspath(path)).relative_to(project.parent)
    entries = [entry for file in files for entry in file.at("project", "render").strings]
    if last(files, "book", "chapters"):
        lists = [file.at("book", key).value for file in files for key in ("chapters", "appendices")]
        entries = list(chapters_in(lists))
    is_hidden = any(part.startswith("_") for part in name.parts)
    return project if is_hidden or not is_rendered(name, entries, project.parent) else None
