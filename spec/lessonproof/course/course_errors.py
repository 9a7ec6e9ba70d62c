"""A mistake in a course file, named by its key and said in the reader's language."""

import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import msgspec

from ..language.text import Message, Text, say, translated
from ..system.errors import InputError

Faults = Iterator[tuple[str, Message]]  # Each a key and a cause.
TYPES = {
    "int": say("a whole number"),
    "float": say("a number"),
    "str": say("text in quotes"),
    "bool": say("true or false"),
    "array": say("a list in [ ]"),
    "object": say("a table in {{ }}"),
}


class CourseError(InputError):
    def __init__(self, file: Path | str, key: str, cause: Message) -> None:
        if key:
            super().__init__(say("{path}: {key}: {cause}", path=file, key=key, cause=cause))
        else:
            super().__init__(say("{path}: {cause}", path=file, cause=cause))


def not_among(key: str, name: str, known: Collection[str]) -> Faults:
    if name in known:
        return
    if known:
        yield key, say("`{name}` is unknown; choose from {known}", name=name, known=", ".join(known))
    else:
        yield key, say("`{name}` is unknown; does the file need `extends`?", name=name)


def toml_cause(error: tomllib.TOMLDecodeError) -> Text:
    """The parser's own words are English, so they follow ours."""
    words, _, place = str(error).rpartition(" (at ")
    if line := re.match(r"line (\d+)", place):
        return say("line {line} is not valid TOML ({words})", line=line[1], words=words)
    return say("the file ends inside a bracket or a quotation ({words})", words=words)


def schema_cause(words: str, table: Any) -> Message:
    """What msgspec says of a value in `table`, in our words."""
    if found := re.search(r"unknown field `(.*)`", words):
        keys = ", ".join(getattr(table, "__struct_encode_fields__", ()))
        return say("unknown key `{key}`; the keys are {keys}", key=found[1], keys=keys)
    if found := re.search(r"missing required field `(.*)`", words):
        return say("the key `{key}` is missing", key=found[1])
    if found := re.fullmatch(r"Expected `\w+` ([<>]=? .*)", words):
        return say("it must be {bound}", bound=found[1])
    if found := re.fullmatch(r"Expected `\w+` of length (.*)", words):
        return say("it must have {bound} items or letters", bound=found[1])
    if "matching regex" in words:
        return say("a name has only letters, digits, `_` and `-`")
    if found := re.fullmatch(r"Invalid enum value (.*)", words):
        return say("{value} is not allowed here", value=found[1])
    if (found := re.match(r"Expected `(\w+)", words)) and found[1] in TYPES:
        return say("it must be {bound}", bound=TYPES["str" if "| str" in words else found[1]])
    return translated(words)  # A table's own `__post_init__` may have said it.


def table_at(kind: Any, place: str) -> Any:
    """The struct that a key such as `.checks[0]` leads to."""
    info = msgspec.inspect.type_info(kind)
    for step in [*re.findall(r"\.(\w+)", place), None]:
        while not isinstance(info, msgspec.inspect.StructType):
            inner = [getattr(info, name, None) for name in ("item_type", "value_type")]
            inner += [one for one in getattr(info, "types", ()) if hasattr(one, "fields")]
            if not any(inner):
                return None
            info = next(filter(None, inner))
        if step:
            info = next(field.type for field in info.fields if field.encode_name == step)
    return getattr(info, "cls", None)


def converted(raw: object, kind: Any, file: Path | str, key: str) -> Any:
    try:
        return msgspec.convert(raw, kind)
    except msgspec.ValidationError as error:
        words, _, place = str(error).partition(" - at `$")
        place = place.rstrip("`")
        raise CourseError(
            file, (key + place).lstrip("."), schema_cause(words, table_at(kind, place))
        ) from error
