"""Watches a lesson's variables from inside its process, and changes held-out rows on request."""

import ast
import functools
import hashlib
import pickle
from collections.abc import Callable
from typing import Any

import msgspec

from .survey import as_number
from .wire import Observation, Plan

FUNCTIONS = {
    f.__name__: f for f in (abs, all, any, float, int, len, max, min, range, round, sorted, sum, zip)
}


def is_table(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(row, dict) for row in value)


def alter(table: list[dict[Any, Any]], places: list[int]) -> None:
    """Stretch each float and move each other value to its column's next level, which flips a label."""
    for column in list(table[0]):
        values = [row.get(column) for row in table]
        if all(isinstance(value, float) for value in values):
            for place in places:
                table[place][column] = table[place][column] * 1.37 + 0.61
        elif all(isinstance(value, int | str) for value in values):
            levels = sorted(set(values), key=repr)
            following = dict(zip(levels, levels[1:] + levels[:1]))
            for place in places if len(levels) < len(table) else ():  # Identifiers stay.
                table[place][column] = following[values[place]]


class Observer:
    def __init__(self, namespace: dict[str, Any], plan: Plan) -> None:
        self.namespace, self.plan = namespace, plan
        self.steps, self.at = 0, (0, 1)
        self.bound: dict[str, tuple[int, int]] = {}
        self.returns = {name: hashlib.sha256() for name in plan.calls}
        self.wrapped: dict[str, Any] = {}
        self.table: list[Any] = []
        self.table_step, self.unaltered = 0, ""
        self.variables: dict[str, dict[str, Any]] = {}

    def enter(self, block: int) -> None:
        self.step(1)
        self.at = (block, 1)

    def leave(self) -> None:
        """A figure keeps the first value that a block leaves it, as later blocks often reuse a name."""
        for name, source in self.plan.variables.items():
            first, now = self.variables.get(name, {}), self.answer(source, as_number)
            if "value" not in first:
                self.variables[name] = now
            elif now.get("value") != first["value"]:
                first.setdefault("changes_in", self.at[0])

    def step(self, line: int) -> None:
        """The statement at `self.at` has run, and the one at `line` is next."""
        self.steps += 1
        names, plan = self.namespace, self.plan
        if len(names) != len(self.bound):
            self.bound.update(dict.fromkeys(names.keys() - self.bound.keys(), self.at))
        self.at = (self.at[0], line)
        for name in self.returns:
            if callable(names.get(name)) and names[name] is not self.wrapped.get(name):
                names[name] = self.wrapped[name] = self.recording(name, names[name])
        table = names.get(plan.table or "")
        if not isinstance(table, list):
            return
        if plan.alter:
            self.interfere(table, *plan.alter)
        elif not all(name in names for name in plan.splits.values()):
            # Rows are changed as soon as the table is whole: a leak may come before the split.
            same = list(map(id, table)) == list(map(id, self.table))
            self.table, self.table_step = list(table), self.table_step if same else self.steps

    def interfere(self, table: list[Any], step: int, places: list[int]) -> None:
        """A later section may build the same table anew, and its rows are then changed too."""
        if self.steps == step:
            self.unaltered = repr(table)
        if self.unaltered and table is not self.table and repr(table) == self.unaltered:
            alter(table, places)
            self.table = table

    def recording(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def record(*args: Any, **keywords: Any) -> Any:
            result = function(*args, **keywords)
            try:
                self.returns[name].update(pickle.dumps(result))
            except (pickle.PicklingError, AttributeError, TypeError) as error:
                raise TypeError(f"what {name} returns cannot be observed: {error}") from None
            return result

        return record

    def answer(self, expression: str, convert: Callable[[Any], Any]) -> dict[str, Any]:
        """An expression's value or error, and where its first variable was set."""
        import simpleeval

        functions = FUNCTIONS | {name: value for name, value in self.namespace.items() if callable(value)}
        functions = {name: f for name, f in functions.items() if name in expression}
        at = None
        try:
            used = [node for node in ast.walk(ast.parse(expression.strip())) if isinstance(node, ast.Name)]
            used.sort(key=lambda node: (node.lineno, node.col_offset))
            at = next((self.bound[node.id] for node in used if node.id in self.bound), None)
            names = self.namespace | {"spec": self.plan.spec}
            return {
                "value": convert(simpleeval.EvalWithCompoundTypes(None, functions, names).eval(expression)),
                "at": at,
            }
        except (simpleeval.NameNotDefined, simpleeval.FunctionNotDefined) as error:
            name = getattr(error, "name", None) or error.func_name
            return {"error": f"the lesson does not define {name}", "at": at}
        except Exception as error:
            return {"error": f"{type(error).__name__}: {error}", "at": at}

    def locate(self, rows: Any) -> list[list[Any]]:
        """Each row with its place in the table, or None. A split may hold copies of the rows."""
        if not is_table(rows) or not is_table(self.table) or not self.table:
            raise TypeError(f"it and {self.plan.table} must be lists of dicts, the table made first")
        places = {id(row): place for place, row in enumerate(self.table)}
        copies = (
            {} if all(id(row) in places for row in rows) else {repr(r): p for p, r in enumerate(self.table)}
        )
        return [[row, places[id(row)] if id(row) in places else copies.get(repr(row))] for row in rows]

    def finish(self) -> Observation:
        self.step(1)
        plan, first_run = self.plan, self.plan.alter is None
        returns = {name: digest.hexdigest() for name, digest in self.returns.items()}
        learned = {name: self.answer(name, lambda function: returns[function.__name__]) for name in returns}
        for value in plan.values:
            learned[value] = self.answer(value, lambda it: hashlib.sha256(pickle.dumps(it)).hexdigest())
        if not first_run:
            return msgspec.convert({"learned": learned}, Observation)
        observed = {
            "learned": learned,
            "table_step": self.table_step,
            "splits": {part: self.answer(name, self.locate) for part, name in plan.splits.items()},
            "variables": self.variables,
            "probes": {probe: self.answer(probe, bool) for probe in plan.probes},
        }
        return msgspec.convert(observed, Observation)
