"""The expressions of a ledger and of the rules, evaluated in the lesson's namespace."""

import ast
import builtins
import math
import numbers
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from .messages import Answer, LessonJob, Observation

BUILTINS = "abs all any bool dict float int len list max min range round set sorted str sum tuple zip"
FUNCTIONS = {name: getattr(builtins, name) for name in BUILTINS.split()}


def words_in(code: str) -> set[str]:
    return set(re.findall(r"\w+", unicodedata.normalize("NFKC", code)))  # As Python reads a name.


def as_number(value: Any) -> int | float:
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise TypeError(f"it is {str(value)[:40]}, not a number")
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def as_plain(value: Any) -> Any:
    """The value in a form that JSON can carry. Anything else becomes its `repr`."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple | range):
        return list(map(as_plain, value))
    if isinstance(value, dict):
        return {str(key): as_plain(one) for key, one in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value)
    return value if isinstance(value, int | float | str | None) else repr(value)


def truth_of(value: Any) -> bool | None:
    """An array or a table is true if all its cells are. None if the value has no truth."""
    try:
        for _ in getattr(value, "shape", ()):
            value = value.all() if hasattr(value, "all") else value
        return bool(value)
    except Exception:
        return None


class SpecParameters(dict[str, Any]):
    """The spec's parameters, read as `spec.table.rows`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the spec has no parameter {name}")
        return SpecParameters(self[name]) if isinstance(self[name], dict) else self[name]


def answer(
    expression: str, convert: Callable[[Any], Any], namespace: dict[str, Any], spec: dict[str, Any]
) -> Answer:
    own = {name: namespace[name] for name in words_in(expression) if name in namespace}
    names = {"__builtins__": FUNCTIONS, **own, "spec": SpecParameters(spec)}
    try:
        tree = ast.parse(expression.strip(), mode="eval")
        if any(isinstance(node, ast.Attribute) and node.attr.startswith("_") for node in ast.walk(tree)):
            raise ValueError("an expression may read no private attribute")
        return Answer(convert(eval(compile(tree, "<expression>", "eval"), names)))
    except Exception as error:
        if isinstance(error, NameError) and error.name in words_in(expression) - own.keys():
            return Answer(error=f"the lesson does not define {error.name}", lacks=error.name)
        return Answer(error=f"{type(error).__name__}: {error}")


class Answerer:
    """Answers a job's plan: the ledger's variables between blocks, and the rest after the last."""

    def __init__(self, namespace: dict[str, Any], job: LessonJob) -> None:
        self.namespace, self.job, self.plan = namespace, job, job.plan
        self.variables: dict[str, Answer] = {}
        self.variables_by_word: dict[str, list[str]] = {}
        for name, source in self.plan.variables.items():
            for word in words_in(re.sub(r"\b\d\w*", "", source)):
                self.variables_by_word.setdefault(word, []).append(name)

    def variables_in_reach(self, block: int) -> Iterable[str]:
        """The ledger's variables that the block may have set. Asking for all after each is slow."""
        if block == len(self.job.blocks) - 1:
            return self.plan.variables
        words = words_in(self.job.blocks[block].source) - FUNCTIONS.keys()
        return {name for word in words for name in self.variables_by_word.get(word, ())}

    def end_block(self, block: int) -> None:
        """A variable keeps the first value that a block leaves in it, as later blocks often reuse a name."""
        for name in self.variables_in_reach(block):
            first = self.variables.get(name)
            now = answer(self.plan.variables[name], as_number, self.namespace, self.plan.spec)
            if first is None or first.error:
                self.variables[name] = now
            elif now.value != first.value and first.changes_in is None:
                self.variables[name] = replace(first, changes_in=block)

    def test(self, expression: str, spec: dict[str, Any]) -> Answer:
        """The truth is found here, as a value that JSON cannot carry is sent as a text."""
        found = answer(expression, lambda value: (as_plain(value), truth_of(value)), self.namespace, spec)
        return found if found.error else Answer(found.value[0], is_true=found.value[1])

    def finish(self) -> Observation:
        asked = {
            owner: {expression: self.test(expression, tests.spec) for expression in tests.expressions}
            for owner, tests in self.plan.asked.items()
        }
        return Observation(self.variables, asked)
