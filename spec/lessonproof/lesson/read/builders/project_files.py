"""A builder's files of settings: finding them, reading them, and looking a key up in several at once."""

import ast
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....language.text import say
from ....system.errors import InputError
from ....system.files import decode, read_bytes
from ....system.syntax import parse

MAX_MEGABYTES = 5
NO = ("false", "no", "off")
MENTIONS_A_SWITCH = re.compile(
    r"\b(?:eval|error|engine|render|profile|metadata-files|kernelspec|exclude_patterns|\w*execut[\w-]*)"
    r"[\"']? *[:=]"
)


class Setting(NamedTuple):
    """A value, or all that a file holds, with the file that it stands in."""

    file: Path
    value: Any

    def at(self, *keys: str) -> "Setting":
        value = self.value
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return Setting(self.file, value)

    @property
    def is_on(self) -> bool:
        return str(self.value).lower() not in NO

    @property
    def strings(self) -> list[str]:
        values = self.value if isinstance(self.value, list) else [self.value]
        return [value for value in values if isinstance(value, str)]


def last(files: Sequence[Setting], *keys: str) -> Setting | None:
    """The value in the last of the files that has one."""
    found = (file.at(*keys) for file in reversed(files))
    return next((setting for setting in found if setting.value is not None), None)


def keys_in(files: Sequence[Setting], *keys: str) -> list[str]:
    """The keys of a table, in the order that they would have if the files were merged."""
    tables = (file.at(*keys).value for file in files)
    return list(dict.fromkeys(key for table in tables if isinstance(table, dict) for key in table))


def nearest(lesson: Path, names: Sequence[str]) -> Path | None:
    """In the lesson's folder or above, up to the root of its repository."""
    for folder in Path(os.path.abspath(lesson)).parents:
        for name in names:
            if os.path.isfile(folder / name):
                return folder / name
        if os.path.exists(folder / ".git"):
            break
    return None


def read_yaml(path: Path, text: str) -> Setting:
    """Every value stays a string. YAML that cannot be read is an error if it might forbid the run."""
    if not text:
        return Setting(path, None)
    import yaml

    try:
        return Setting(path, yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        if not MENTIONS_A_SWITCH.search(text):
            return Setting(path, None)
        cause = getattr(error, "problem", None) or error
        raise InputError(say("{path}: its YAML cannot be read: {cause}", path=path, cause=cause)) from error


def read_conf_py(path: Path, text: str) -> Setting:
    """Sphinx's `conf.py` is not run: only its literal values count."""
    values: dict[str, object] = {}
    tree = parse(text)
    for statement in [] if isinstance(tree, SyntaxError) else tree.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=value)):
                values[name] = value
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.List(elts=items) | ast.Tuple(elts=items)):
                values[name] = [item.value for item in items if isinstance(item, ast.Constant)]
    return Setting(path, values)


def read_files(paths: Iterable[Path | None]) -> list[Setting]:
    """Reads those of the files that exist."""
    files = []
    for path in paths:
        if path and os.path.isfile(path):
            read = read_conf_py if path.suffix == ".py" else read_yaml
            files.append(read(path, decode(read_bytes(path, MAX_MEGABYTES), path)))
    return files
