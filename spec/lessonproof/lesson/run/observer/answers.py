"""The ledger's expressions, evaluated in the lesson's namespace."""

import ast
import math
import numbers
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from ..wire import Answer, At
from .tables import is_a

FUNCTIONS = {
    function.__name__: function
    for function in (abs, all, any, float, int, len, max, min, range, round, sorted, sum, zip)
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
    return list(value)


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

    def answer(self, expression: str, convert: Callable[[Any], Any]) -> Answer:
        import simpleeval

        own = {name: self.namespace[name] for name in words_in(expression) if name in self.namespace}
        functions = FUNCTIONS | {name: value for name, value in own.items() if callable(value)}
        evaluator = simpleeval.EvalWithCompoundTypes(None, functions, own | {"spec": self.spec})
        at = None
        try:
            at = self.place_of(expression)
            return Answer(convert(evaluator.eval(expression)), at=at)
        except simpleeval.NameNotDefined as error:
            return Answer(error=f"the lesson does not define {error.name}", at=at)
        except simpleeval.FunctionNotDefined as error:
            return Answer(error=f"the lesson does not define {error.func_name}", at=at)
        except Exception as error:
            return Answer(error=f"{type(error).__name__}: {error}", at=at)
