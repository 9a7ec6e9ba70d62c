"""Expressions over parameters and figures, in exact arithmetic."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor
from typing import Any

import simpleeval

from ..language.text import Text, say
from ..system.errors import Explained
from ..system.syntax import dotted

Lookup = Callable[[str], Any]
FUNCTIONS = {function.__name__: function for function in (abs, ceil, floor, len, max, min, round, sum)}
OPERATORS = simpleeval.DEFAULT_OPERATORS | {ast.Div: lambda top, bottom: Fraction(top) / bottom}
PLACEHOLDER = re.compile(r"\$\{([^}]+)\}")
# A call of one of these names a figure of the lesson. Its text is handed to the lookup, as a name is.
ORIGINS = ("printed", "key", "greatest", "least", "total", "rows", "variable", "constant")
ADDRESS = re.compile(rf"""\b(?:{"|".join(ORIGINS)})\((?:"(?:\\.|[^"\\])*"|'[^']*'|[^"'()])*\)""")


class ExpressionError(Explained):
    """An expression cannot be computed."""


class Unfound(ExpressionError):
    """The expression is sound, but this run does not give its figure."""


class Blocked(Unfound):
    """The figure is missing for a reason that is already reported, such as a crash."""


@dataclass(frozen=True)
class Derivation:
    expression: str
    value: Any
    inputs: dict[str, Any]

    @property
    def carried(self) -> bool:
        return any(name.startswith("carried.") for name in self.inputs)

    def __str__(self) -> str:
        """The arithmetic, as in `a.x - a.y = 0.75 - 0.5 = 0.25`."""
        filled = re.sub(
            rf"{ADDRESS.pattern}|[^\W\d][\w.]*",
            lambda name: show(self.inputs.get(name[0], name[0])),
            self.expression,
        )
        return " = ".join(dict.fromkeys([self.expression, filled, show(self.value)]))


def exact(value: Any) -> Any:
    """A float as the decimal that it prints as."""
    if isinstance(value, list):
        return [exact(item) for item in value]
    return Fraction(repr(value)) if isinstance(value, float) else value


def show(value: Any, digits: int = 6) -> str:
    if isinstance(value, list):
        return f"[{', '.join(show(item, digits) for item in value)}]"
    if isinstance(value, Fraction | float):
        return str(int(value)) if value == int(value) else f"{float(value):.{digits}g}"
    return str(value)


@lru_cache(maxsize=4096)
def parsed(expression: str) -> ast.expr:
    return ast.parse(expression.strip(), mode="eval").body


def cause_of(error: Exception) -> Text:
    """The usual errors in our own words, so that they can be translated."""
    if isinstance(error, SyntaxError):
        return say("it is not an expression")
    if isinstance(error, ZeroDivisionError):
        return say("it divides by zero")
    if isinstance(error, simpleeval.FunctionNotDefined):
        return say("there is no function `{name}`", name=error.func_name)
    if isinstance(error, TypeError):
        return say("its values do not go together ({words})", words=error)
    return Text.verbatim(str(error))


@lru_cache(maxsize=4096)
def evaluate(expression: str, lookup: Lookup) -> Derivation:
    """A lookup must give a name the same value each time, as the result is kept."""
    inputs = {}

    def resolve(node: ast.AST) -> Any:
        name = dotted(node)
        if isinstance(node, ast.Call):
            name = str(ast.get_source_segment(expression.strip(), node))
        try:
            inputs[name] = exact(lookup(name))
        except KeyError:
            raise ExpressionError(say("unknown name `{name}`", name=name)) from None
        return inputs[name]

    evaluator = simpleeval.SimpleEval(operators=OPERATORS, functions=FUNCTIONS, names={})
    call = evaluator.nodes[ast.Call]
    evaluator.nodes |= {
        ast.Call: lambda node: resolve(node) if dotted(node.func) in ORIGINS else call(node),
        ast.Name: resolve,
        ast.Attribute: resolve,
        ast.Constant: lambda node: exact(node.value),
    }
    try:
        value = evaluator.eval(expression, parsed(expression))
        if isinstance(value, int | Fraction):
            float(value)  # A number past a float's range could not be shown later.
    except ZeroDivisionError:
        raise ExpressionError(say("`{expression}` divides by zero", expression=expression)) from None
    except (
        simpleeval.InvalidExpression,
        SyntaxError,
        ArithmeticError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        message = say(
            "`{expression}` cannot be computed: {error}", expression=expression, error=cause_of(error)
        )
        raise ExpressionError(message) from error
    return Derivation(expression, value, inputs)


def evaluate_number(expression: str, lookup: Lookup) -> Derivation:
    derivation = evaluate(expression, lookup)
    if not isinstance(derivation.value, int | float | Fraction):
        raise ExpressionError(say("`{expression}` is not a number", expression=expression))
    return derivation


def evaluate_claim(expression: str, lookup: Lookup) -> Derivation:
    derivation = evaluate(expression, lookup)
    if not isinstance(derivation.value, bool):
        raise ExpressionError(say("`{expression}` is neither true nor false", expression=expression))
    return derivation


def fill(template: str, lookup: Lookup) -> str:
    """Put in the value of each `${expression}`."""
    return PLACEHOLDER.sub(lambda found: show(evaluate(found[1], lookup).value, 12), template).strip()
