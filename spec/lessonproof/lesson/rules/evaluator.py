"""Evaluates a rule's `holds`. What uses the lesson's own names is asked of its run; the rest is done here."""

import ast
from collections.abc import Iterator, Mapping
from typing import Any

import simpleeval

from ...course.expressions import parsed
from ...language.text import Text, say, shorten
from ...system.syntax import COMPREHENSIONS, free_names
from ..run.child.evaluation import FUNCTIONS, SpecParameters
from ..run.child.messages import Answer
from ..run.sources import where_set
from .facts import Facts
from .no_value import NotJudged, NotThere, NoValue

SIGNS = {ast.NotEq: "≠ ", ast.NotIn: "≠ ", ast.Lt: "< ", ast.LtE: "≤ ", ast.Gt: "> ", ast.GtE: "≥ "}
TURNED = str.maketrans("<>≤≥", "><≥≤")


def names_in(node: ast.AST) -> set[str]:
    """The names whose values come from the lesson: its own variables, and `lesson`."""
    return {name.id for name in free_names(node)} - {"spec", *FUNCTIONS}


def questions_in(node: ast.AST) -> Iterator[str]:
    """The parts that the lesson's run must evaluate, with the sides of each test, to say why it fails."""
    names = names_in(node)
    if names and "lesson" not in names and isinstance(node, ast.expr):
        yield ast.unparse(node)
        if not isinstance(node, ast.Compare | ast.BoolOp):
            return
    for child in ast.iter_child_nodes(node) if not isinstance(node, COMPREHENSIONS) else ():
        yield from questions_in(child)


class Evaluator(simpleeval.EvalWithCompoundTypes):  # type: ignore[misc]
    def __init__(self, facts: Facts, settings: dict[str, Any], answers: Mapping[str, Answer]) -> None:
        super().__init__(None, dict(FUNCTIONS), {"lesson": facts, "spec": SpecParameters(settings)})
        self.facts, self.answers = facts, answers

    def _eval(self, node: ast.AST) -> Any:
        text = ast.unparse(node)
        answer = self.answers.get(text) if names_in(node) else None
        if answer is None:
            return super()._eval(node)
        if answer.lacks:
            raise NotThere(say("it does not define `{name}`", name=answer.lacks))
        if answer.error:
            raise NotJudged(answer.error)
        if at := where_set(self.facts.lesson, text):
            self.facts.places.append((at, None))
        return answer.value

    def value_of(self, node: ast.expr) -> Any:
        try:
            return self.eval(ast.unparse(node), node)
        except NoValue:
            raise
        except Exception as error:
            raise NotJudged(f"{type(error).__name__}: {error}") from error

    def is_true(self, node: ast.expr) -> bool:
        answer = self.answers.get(ast.unparse(node))
        if answer is None and isinstance(node, ast.BoolOp):
            combine = any if isinstance(node.op, ast.Or) else all
            return combine(map(self.is_true, node.values))
        value = self.value_of(node)
        if answer is None:
            return bool(value)
        if answer.is_true is None:
            raise NotJudged(say("`{expression}` is neither true nor false", expression=ast.unparse(node)))
        return answer.is_true

    def fault_in(self, node: ast.expr) -> Text | None:
        """Why it is false, with the expected and the found value."""
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
            return next(filter(None, map(self.fault_in, node.values)), None)
        self.facts.places, self.facts.leaks_read = [], None
        if self.is_true(node):
            return None
        text = ast.unparse(node)
        if not isinstance(node, ast.Compare) or len(node.ops) > 1:
            return say("`{holds}` is false", holds=text)
        found, expected, sign = node.left, node.comparators[0], SIGNS.get(type(node.ops[0]), "")
        if not names_in(found):
            found, expected, sign = expected, found, sign.translate(TURNED)
        values = [shorten(repr(self.value_of(side)), 120) for side in (expected, found)]
        return say(
            "expected {expected}, found {found} (`{holds}`)",
            expected=sign + values[0],
            found=values[1],
            holds=text,
        )


def questions_of(expression: str) -> list[str]:
    return list(questions_in(parsed(expression)))
