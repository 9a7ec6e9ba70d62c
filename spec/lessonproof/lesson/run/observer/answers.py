"""The ledger's expressions, evaluated in the lesson's namespace."""

import ast
import math
import numbers
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from ..events import At
from ..wire import Answer
from .fingerprint import is_a

FUNCTIONS = {
    function.__name__: function
    for function in (
        abs,
        all,
        any,
        bool,
        float,
        int,
        len,
        list,
        max,
        min,
        range,
        round,
        set,
        sorted,
        str,
        sum,
        tuple,
        dict,
        zip,
    )
}


def words_in(code: str) -> set[str]:
    return set(re.findall(r"\w+", unicodedata.normalize("NFKC", code)))  # As Python reads a name.


def as_number(value: Any) -> int | float:
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise TypeError(f"it is {str(value)[:40]}, not a number")
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def as_rows(value: Any) -> list[dict[Any, Any]]:
    if is_a(value, "pandas", "DataFrame"):
        value = value.to_dict("records")
    if not isinstance(value, list | tuple) or not all(isinstance(row, dict) for row in value):
        raise TypeError("to be held against the course's, a set must be a list of dicts or a DataFrame")
    return [dict(row) for row in value]


def as_plain(value: Any) -> Any:
    """As JSON can carry it. What it cannot becomes its text."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple | range):
        return list(map(as_plain, value))
    if isinstance(value, dict):
        return {str(key): as_plain(one) for key, one in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value)
    return value if isinstance(value, int | float | str | None) else repr(value)


class Settings(dict[str, Any]):
    """The spec's parameters, read as `spec.table.rows`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the spec has no parameter {name}")
        return Settings(self[name]) if isinstance(self[name], dict) else self[name]


class Answerer:
    def __init__(self, namespace: dict[str, Any], spec: dict[str, Any]) -> None:
        self.namespace, self.spec = namespace, spec
        self.first_set: dict[str, At] = {}

    def note_new_names(self, at: At) -> None:
        self.first_set.update(dict.fromkeys(self.namespace.keys() - self.first_set.keys(), at))

    def place_of(self, expression: str) -> At | None:
        """Where its first variable was set."""
        used = [node for node in ast.walk(ast.parse(expression.strip())) if isinstance(node, ast.Name)]
        used.sort(key=lambda node: (node.lineno, node.col_offset))
        return next((self.first_set[node.id] for node in used if node.id in self.first_set), None)

    def answer(
        self, expression: str, convert: Callable[[Any], Any], spec: dict[str, Any] | None = None
    ) -> Answer:
        own = {name: self.namespace[name] for name in words_in(expression) if name in self.namespace}
        names = {"__builtins__": FUNCTIONS, **own, "spec": Settings(spec or self.spec)}
        at = None
        try:
            at, tree = self.place_of(expression), ast.parse(expression.strip(), mode="eval")
            if any(isinstance(node, ast.Attribute) and node.attr.startswith("_") for node in ast.walk(tree)):
                raise ValueError("an expression may read no private attribute")
            return Answer(convert(eval(compile(tree, "<expression>", "eval"), names)), at=at)
        except Exception as error:
            if isinstance(error, NameError) and error.name in words_in(expression) - own.keys():
                return Answer(error=f"the lesson does not define {error.name}", at=at, lacks=error.name)
            return Answer(error=f"{type(error).__name__}: {error}", at=at)
