"""Writes a mismatch as Python to paste under the submission."""

import keyword
import textwrap
from collections.abc import Iterable
from typing import Any

from ...kit import Between
from ..sandbox.remote import Call
from .replay import (
    Answer,
    ChangesArgument,
    Differs,
    Mismatch,
    NotCallable,
    NotSelf,
    Path,
    WrongLength,
    is_score,
)
from .shrink import is_table

WIDTH = 88
INDENT = "    "


def wrapped(items: Iterable[str], opening: str, closing: str) -> str:
    """Items between brackets: on one line if they fit, else as many to a line as do."""
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > WIDTH - 3 * len(INDENT):
            lines.append("")
        lines[-1] += f"{item}, "
    if len(lines) == 1 and len(opening.splitlines()[-1] + lines[0]) < WIDTH - 3 * len(INDENT):
        return opening + lines[0].removesuffix(", ") + closing
    return "\n".join([opening, *(INDENT + line.rstrip() for line in lines), closing])


def row_source(cells: dict[str, str]) -> str:
    return wrapped((f"{key!r}: {value}" for key, value in cells.items()), "{", "}")


def table_source(rows: list[dict[str, Any]]) -> str:
    """One row as a pattern, and then only the values that vary."""
    first = rows[0]
    if any(list(row) != list(first) for row in rows):
        return wrapped(map(repr, rows), "[", "]")
    varying = [key for key in first if any(row[key] != first[key] for row in rows)]
    names = {}
    for place, key in enumerate(varying):
        names[key] = key if key.isidentifier() and not keyword.iskeyword(key) else f"column{place}"
    pattern = row_source({key: names.get(key) or repr(value) for key, value in first.items()})
    if len(rows) == 1:
        return f"[{pattern}]"
    if not varying:
        return f"[{pattern} for _ in range({len(rows)})]"
    values = [tuple(row[key] for key in varying) for row in rows]
    items = [repr(one if len(one) > 1 else one[0]) for one in values]
    return wrapped(items, f"[{pattern} for {', '.join(names.values())} in [", "]]")


def list_source(items: list[Any]) -> str:
    return table_source(items) if is_table(items) else wrapped(map(repr, items), "[", "]")


def path_source(path: Path) -> str:
    """A pandas Series is indexed by label, so a place is taken from a list of it."""
    source = "result"
    for step in path:
        source = f"{source}[{step!r}]" if isinstance(step, str) else f"list({source})[{step}]"
    return source


def condition_source(expected: Any) -> str:
    if expected is None:
        return "got is None or got != got"  # Or NaN.
    if not isinstance(expected, Between):
        return f"got == {expected!r}"
    if expected.low == expected.high:
        return f"abs(got - {expected.low!r}) <= {expected.tolerance!r}"
    return f"{expected.low - expected.tolerance!r} <= got <= {expected.high + expected.tolerance!r}"


def call_source(call: Call, answer: Answer, objects: dict[Call, str]) -> tuple[list[str], str]:
    """The lines that build a call's lists, and the call itself."""
    owner = [objects[call.on]] if call.on else []
    target = ".".join([*owner, call.name] if call.name else owner)
    if call.arguments is None:
        return [], target
    lines, arguments = [], []
    for parameter, argument in zip(answer.parameters, call.arguments):
        if isinstance(argument, list):
            lines.append(f"{parameter} = {list_source(argument)}")
            arguments.append(parameter)
        else:
            arguments.append(repr(argument))
    return lines, f"{target}({', '.join(arguments)})"


def verdict_source(mismatch: Mismatch, call: str, objects: dict[Call, str]) -> list[str]:
    symptom, last = mismatch.symptom, mismatch.calls[-1]
    if isinstance(symptom, Differs):
        if symptom.path:
            lines = [f"result = {call}", f"got = {path_source(symptom.path)}"]
        else:
            lines = [f"got = {call}"]
        if is_score(symptom.path, symptom.expected):
            lines.append("got = got[1] if hasattr(got, '__len__') else got")
        return [*lines, f"assert {condition_source(symptom.expected)}, got"]
    if isinstance(symptom, WrongLength):
        length = f"len({path_source(symptom.path)})"
        return [f"result = {call}", f"assert {length} == {symptom.expected}, {length}"]
    if isinstance(symptom, ChangesArgument):
        name = mismatch.answers[-1].parameters[symptom.place]
        return [f"before = repr({name})", call, f"assert repr({name}) == before, {name}"]
    if isinstance(symptom, NotSelf) and last.on:
        return [f"assert {call} is {objects[last.on]}"]
    if isinstance(symptom, NotCallable):
        return [f"assert callable({call})"]
    return [call]


def snippet(mismatch: Mismatch) -> str:
    """It is a function, so that its names cannot replace the student's own."""
    owners = [call for call in mismatch.calls if any(other.on is call for other in mismatch.calls)]
    objects = {}
    for number, call in enumerate(owners, start=1):
        stem = "model" if (call.name or "")[:1].isupper() else "made"
        objects[call] = f"{stem}{number}" if len(owners) > 1 else stem
    lines = []
    for call, answer in zip(mismatch.calls, mismatch.answers):
        setup, source = call_source(call, answer, objects)
        lines += setup
        if call is mismatch.calls[-1]:
            lines += verdict_source(mismatch, source, objects)
        else:
            lines.append(f"{objects[call]} = {source}" if call in objects else source)
    body = textwrap.indent("\n".join(lines), INDENT)
    return f"def reproduce():\n{body}\n\nreproduce()\n"
