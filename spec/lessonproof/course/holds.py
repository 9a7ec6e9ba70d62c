"""A rule's `holds`: expressions over `spec.NAME`, `lesson.FACT` and the lesson's own names."""

import ast
import math
from collections.abc import Iterator, Mapping
from typing import Any

from ..language.text import say
from ..system.syntax import dotted
from .course_errors import Faults
from .expressions import parsed
from .toml import flatten

FACTS = ("seeds", "sizes", "leaks", "learns_from", "class_at", "has_course_sets")


def names_under(owner: str, tree: ast.AST) -> Iterator[str]:
    """`table.rows` for `spec.table.rows`."""
    head, _, name = dotted(tree).partition(".")
    if isinstance(tree, ast.Attribute) and head == owner:
        yield name
        return
    for child in ast.iter_child_nodes(tree):
        yield from names_under(owner, child)


def parameter_in(name: str, settings: Mapping[str, Any]) -> str | None:
    """The parameter or table of them that a name reads: `sizes` for `sizes.count`."""
    found, table = [], settings
    for part in name.split("."):
        if not isinstance(table, Mapping):
            break
        if part not in table:
            return None
        found.append(part)
        table = table[part]
    return ".".join(found)


def holds_faults(key: str, expressions: list[str], settings: Mapping[str, Any]) -> Faults:
    for expression in expressions:
        try:
            tree = parsed(expression)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            yield key, say("`{text}` is not a Python expression", text=expression)
            continue
        for name in names_under("spec", tree):
            if parameter_in(name, settings) is None:
                known = ", ".join(settings) or "-"
                yield key, say("there is no parameter `{name}`; there are: {known}", name=name, known=known)
        for name in names_under("lesson", tree):
            if name.partition(".")[0] not in FACTS:
                known = ", ".join(FACTS)
                yield key, say("`lesson` has no `{name}`; it has: {known}", name=name, known=known)


def is_plain(value: object) -> bool:
    if isinstance(value, list):
        return all(map(is_plain, value))
    return isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value))


def parameter_faults(parameters: Mapping[str, Any]) -> Faults:
    for name, value in flatten(parameters).items():
        if not all(part.isidentifier() for part in name.split(".")):
            yield f"parameters.{name}", say("a parameter's name has only letters, digits and `_`")
        elif not is_plain(value):
            yield (
                f"parameters.{name}",
                say("a parameter is a number, a text, true or false, or a list of those"),
            )
