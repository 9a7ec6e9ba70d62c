"""Writes a mismatch as Python to paste under the submission."""

import builtins
import contextlib
import datetime
import keyword
import math
import textwrap
from collections.abc import Iterable
from typing import Any

from ...kit import Between
from ..sandbox.calls import Call
from ..sandbox.decoding import is_missing
from .compare import Differs, Disparity, Key, Near, Steps, WrongLength, is_score
from .replay import (
    ChangesArgument,
    DoesNotRaise,
    Mismatch,
    NotCallable,
    NotSelf,
    RightAnswer,
    Unsteady,
    WrongInArgument,
)
from .shrink import is_array, is_table

# A comment may follow anything, so the code parses even at the end of a last line with no newline.
OPENING = "# --- reproduce ---"
BUILT_IN = {"__iter__": "iter", "__next__": "next", "__len__": "len"}
WIDTH = 88
INDENT = "    "


class Unwritable(Exception):
    """An argument that we cannot spell as code."""


def literal(value: Any) -> str:
    """Code that gives the value, whatever the student's file imports."""
    if type(value).__name__ == "Timestamp":
        return f'__import__("pandas").Timestamp({value.isoformat()!r})'
    if type(value).__module__ == "datetime":
        return repr(value).replace("datetime.", '__import__("datetime").')
    if type(value).__name__ in ("NAType", "NaTType"):
        return "None"
    if is_array(value):
        return f'__import__("numpy").array({literal(value.tolist())}, "{value.dtype}")'
    if type(value).__module__ == "numpy":
        return literal(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, set) and value:
        return "{" + ", ".join(sorted(map(literal, value))) + "}"
    if type(value).__name__ in ("DataFrame", "Series"):
        return pandas_source(value)
    if isinstance(value, int | float | str | bytes | set | frozenset | range | slice | None):
        return repr(value)
    raise Unwritable


def pandas_source(value: Any) -> str:
    """Code that makes the same table, with its index and types. Raises Unwritable if none does."""
    arguments = [literal(value.tolist())] if value.ndim == 1 else []
    if value.ndim == 2:
        columns = (f"{literal(name)}: {list_source(column.tolist())}" for name, column in value.items())
        arguments.append("{\n" + textwrap.indent(",\n".join(columns), INDENT) + ",\n}")
    elif value.name is not None:
        arguments.append(f"name={literal(value.name)}")
    if value.index.tolist() != list(range(len(value))):
        arguments.append(f"index={list_source(value.index.tolist())}")
    source = f'__import__("pandas").{type(value).__name__}({", ".join(arguments)})'
    types = str(value.dtype) if value.ndim == 1 else value.dtypes.astype(str).to_dict()
    for code in (source, f"{source}.astype({literal(types)})"):
        with contextlib.suppress(TypeError, ValueError):
            if eval(code).equals(value):  # It is made of literals alone.
                return code
    raise Unwritable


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
    """Code for a list of rows: one row as a pattern, and then only the values that vary."""
    first = rows[0]
    if any(list(row) != list(first) for row in rows):
        return wrapped(map(literal, rows), "[", "]")
    varying = [key for key in first if any(row[key] != first[key] for row in rows)]
    names = {}
    for place, key in enumerate(varying):
        names[key] = key if str(key).isidentifier() and not keyword.iskeyword(key) else f"column{place}"
    pattern = row_source({key: names.get(key) or literal(value) for key, value in first.items()})
    if len(rows) == 1:
        return f"[{pattern}]"
    if not varying:
        return f"[{pattern} for _ in range({len(rows)})]"
    values = [tuple(row[key] for key in varying) for row in rows]
    items = [literal(one if len(one) > 1 else one[0]) for one in values]
    return wrapped(items, f"[{pattern} for {', '.join(names.values())} in [", "]]")


def list_source(items: list[Any]) -> str:
    return table_source(items) if is_table(items) else wrapped(map(literal, items), "[", "]")


def path_source(path: Steps) -> str:
    """Code that takes the item at the path.

    Before it indexes by position it calls `list`, since `series[0]` would look up the label 0.
    """
    source = "result"
    for step in path:
        source = f"{source}[{literal(step.key)}]" if isinstance(step, Key) else f"list({source})[{step}]"
    return source


def condition_source(expected: Any) -> str:
    if is_missing(expected.value if isinstance(expected, Near) else expected):
        return 'str(got) in ("None", "nan", "<NA>", "NaT")'
    if isinstance(expected, Near):
        if isinstance(expected.value, datetime.datetime):
            text = str(expected.value)[:19].removesuffix(" 00:00:00")
            return f'str(got).replace("T", " ").startswith({text!r})'
        if isinstance(expected.value, str):
            return f"str(got) == {expected.value!r}"
        if type(expected.value) is int:
            return f"round(got, 6) == {expected.value}"
        if expected.room and isinstance(expected.value, float):
            return f"abs(got - {expected.value!r}) <= {expected.room!r}"
        return f"got == {literal(expected.value)}"
    if not isinstance(expected, Between):
        return f"got == {expected!r}"
    if expected.low == expected.high:
        return f"abs(got - {expected.low!r}) <= {expected.tolerance!r}"
    return f"{expected.low - expected.tolerance!r} <= got <= {expected.high + expected.tolerance!r}"


def argument_names(call: Call, answer: RightAnswer, objects: dict[Call, str], taken: set[str]) -> list[str]:
    """A name for each argument, different from all that are `taken`."""
    by_position = len(call.arguments or ()) - len(call.keywords)
    known = [
        *answer.parameters,
        *(f"argument{place + 1}" for place in range(len(answer.parameters), by_position)),
    ]
    names = [name + "_" * (name in taken) for name in (*known[:by_position], *call.keywords)]
    return [objects[one] if isinstance(one, Call) else name for name, one in zip(names, call.arguments or ())]


def call_source(call: Call, names: list[str], objects: dict[Call, str]) -> tuple[list[str], str]:
    """The lines that build a call's containers, and the call itself."""
    owner = [objects[call.on]] if call.on else []
    target = ".".join([*owner, call.name] if call.name else owner)
    if call.arguments is None:
        return [], target
    lines, values = [], []
    for name, argument in zip(names, call.arguments):
        if isinstance(argument, int | float | str | None):
            values.append(literal(argument))
            continue
        values.append(name)
        if not isinstance(argument, Call):
            lines.append(
                f"{name} = {list_source(argument) if isinstance(argument, list) else literal(argument)}"
            )
    if call.name in BUILT_IN:
        return lines, f"{BUILT_IN[call.name]}({owner[0]})"
    if call.name == "__getitem__":
        return lines, f"{owner[0]}[{values[0]}]"
    by_position, by_name = call.split(values)
    return lines, f"{target}({', '.join([*by_position, *map('='.join, by_name.items())])})"


def difference_source(found: Disparity, value: str) -> list[str]:
    lines = [f"result = {value}", f"got = {path_source(found.path)}"] if found.path else [f"got = {value}"]
    if isinstance(found, Differs):
        if is_score(found.path, found.expected):
            lines.append("got = got[1] if hasattr(got, '__len__') else got")
        return [*lines, f"assert {condition_source(found.expected)}, got"]
    if isinstance(found, WrongLength):
        return [*lines, f"assert hasattr(got, '__iter__') and len(list(got)) == {found.expected}, got"]
    return [*lines, f"assert set(got.keys()) == set({list_source(found.expected)}), got"]


def verdict_source(mismatch: Mismatch, call: str, names: list[str], objects: dict[Call, str]) -> list[str]:
    symptom, last = mismatch.symptom, mismatch.calls[-1]
    if isinstance(symptom, Disparity):
        right = mismatch.answers[-1].value
        if isinstance(right, list) and right and isinstance(right[0], list):  # Rows may come as a DataFrame.
            return [f"rows = {call}", *difference_source(symptom, 'getattr(rows, "values", rows)')]
        return difference_source(symptom, call)
    if isinstance(symptom, WrongInArgument):
        return [call, *difference_source(symptom.difference, names[symptom.place])]
    if isinstance(symptom, ChangesArgument):
        name = names[symptom.place]
        copied = f'before = __import__("copy").deepcopy({name})'
        is_pandas = hasattr((last.arguments or ())[symptom.place], "equals")
        same = f"{name}.equals(before)" if is_pandas else f"repr({name}) == repr(before)"
        return [copied, call, f"assert {same}, {name}"]
    if isinstance(symptom, DoesNotRaise):
        return [*expecting(symptom.kind, call), "else:", f'{INDENT}assert False, "{symptom.kind}"']
    if isinstance(symptom, NotSelf) and last.on:
        return [f"assert {call} is {objects[last.on]}"]
    if isinstance(symptom, NotCallable):
        return [f"assert callable({call})"]
    if isinstance(symptom, Unsteady):
        return [f"got = {call}", "return repr(list(got) if hasattr(got, '__next__') else got)"]
    return [call]


def expecting(kind: str, call: str) -> list[str]:
    return ["try:", INDENT + call, f"except {kind}:", f"{INDENT}pass"]


def framed(lines: list[str], run: str = "reproduce()") -> str:
    """The code to paste. It is a function, so that its names cannot replace the student's own."""
    body = textwrap.indent("\n".join(lines), INDENT)
    return f"{OPENING}\ndef reproduce():\n{body}\n\n{run}\n"


def snippet(mismatch: Mismatch) -> str:
    owners = [call for call in mismatch.calls if any(call in other.needs for other in mismatch.calls)]
    objects = {}
    for number, call in enumerate(owners, start=1):
        stem = "model" if (call.name or "")[:1].isupper() else "made"
        objects[call] = f"{stem}{number}" if len(owners) > 1 else stem
    taken = {*objects.values(), *dir(builtins), *(str(call.root.name) for call in mismatch.calls)}
    lines = []
    for call, answer in zip(mismatch.calls, mismatch.answers):
        names = argument_names(call, answer, objects, taken)
        setup, source = call_source(call, names, objects)
        lines += setup
        if call is mismatch.calls[-1]:
            lines += verdict_source(mismatch, source, names, objects)
        elif answer.raises:
            lines += expecting(answer.raises, source)
        else:
            lines.append(f"{objects[call]} = {source}" if call in objects else source)
    if mismatch.symptom == Unsteady():
        return framed(lines, "assert len({reproduce() for _ in range(20)}) == 1")
    return framed(lines)
