"""TOML files, read against a schema."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ..language.text import say
from ..system.files import decode, read_bytes, refuse_conflict
from .course_errors import CourseError, converted, toml_cause

T = TypeVar("T")
MAX_MEGABYTES = 5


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
