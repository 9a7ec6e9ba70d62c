"""Slips that keep a check from getting a result, told as what they are and where they stand."""

import ast
import re
from collections.abc import Sequence

from ...course.failure import Accident
from ...language.text import say
from ...system.syntax import parse

Units = Sequence[tuple[str, str]]  # The name and the code of a module, or of each cell.


def line_at(units: Units, place: str) -> str:
    """For `file:7`, that with the text of the line. The child names the place, so it is not trusted."""
    for name, code in units:
        if found := re.match(rf"{re.escape(name)}:([1-9][0-9]{{0,6}})\b", place):
            for line in code.split("\n")[int(found[1]) - 1 :][:1]:
                return f"{found[0]}: {line.strip()}"
    return ""


def no_longer_callable(name: str, units: Units) -> Accident:
    places = [
        f"{unit}:{node.lineno}"
        for unit, code in units
        for statement in getattr(parse(code), "body", [])
        if not isinstance(statement, ast.FunctionDef | ast.ClassDef)
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name
    ]
    cause = say(
        "`{name}` can no longer be called, as a value was given its name. Rename that value.", name=name
    )
    return Accident(cause, where=line_at(units, places[-1]) if places else "")


def returned_nothing(name: str, label: str, where: str) -> Accident:
    cause = say("`{name}` returned None. Is its `return` missing?", name=name)
    if name in ("fit", "partial_fit"):
        cause = say("`{name}` returned None. End it with `return self`.", name=name)
    return Accident(cause, label, where=where)
