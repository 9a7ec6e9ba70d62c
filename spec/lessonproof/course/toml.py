"""TOML files, read against a schema."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ..language.text import say
from ..system.files import decode, read_bytes, refuse_conflict
from .course_errors import CourseError, converted, toml_cause

T = TypeVar("T")
MAX_MEGABYTES = 5
# Strings are matched too, as a `#` within one is no comment.
COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|'{3}.*?'{3}|"(?:\\.|[^"\\])*"|'[^']*'|(#[^\r\n]*)''', re.DOTALL
)


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as one table of dotted names."""
    flat = {}
    for key, value in table.items():
        flat.update(flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value})
    return flat


def toml_text(path: Path) -> str:
    text = decode(read_bytes(path, MAX_MEGABYTES), path)
    refuse_conflict(text, path)
    return text


def keeping_comments(old: str, new: str) -> str:
    """Puts back the comments that went with a replaced value. tomlkit even gives a table those below it."""
    comments = [found for found in COMMENT.finditer(old) if found[1]]
    lost = Counter(found[1] for found in comments) - Counter(COMMENT.findall(new))
    if not lost:
        return new
    by_row = {old.count("\n", 0, found.start()): found[1] for found in comments if found[1] in lost}
    rows, kept = new.split("\n"), []
    for change, first, end, new_first, new_end in SequenceMatcher(None, old.split("\n"), rows).get_opcodes():
        if change != "equal":
            kept += [by_row[row] for row in range(first, end) if row in by_row]
        kept += rows[new_first:new_end]
    return "\n".join(kept)


def parse_toml(text: str, path: Path | str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise CourseError(path, "", toml_cause(error)) from error


def read_toml(path: Path, schema: type[T]) -> T:
    raw = parse_toml(toml_text(path), path)
    value: T = converted(raw, schema, path, "")
    # msgspec lets a dataclass ignore keys that it does not know.
    if not isinstance(value, msgspec.Struct):
        for key in sorted(flatten(raw).keys() - flatten(msgspec.to_builtins(value)).keys()):
            raise CourseError(path, "", say("unknown key `{key}`", key=key))
    return value
