"""Rewrites a lesson's own calls to scikit-learn, so that `fits` hears of them.

The library is not patched, so what it does inside a pipeline or a cross-validation is never seen. No frame
of ours is on the stack during a call, so its warnings and tracebacks stay as they are.
"""

import ast
import re
from collections.abc import Callable

from ...wire import At
from ..roles import role_in
from ..statements import called, stored
from . import fits

METRIC = re.compile(
    r"score|error|loss|matrix|report|curve|accura|metric|evaluat|from_predictions|crosstab"
    r"|mse|mae|auc|do[gğ]ruluk|hata|skor|de[gğ]erlendir",
    re.IGNORECASE,
)


def hook(name: str, *arguments: ast.expr, keywords: list[ast.keyword] | None = None) -> ast.Call:
    """By import, as joblib may send a function of the lesson's to a process where we have set nothing up."""
    module = ast.parse(f"__import__({fits.__name__!r}, fromlist=['LOG']).LOG.{name}", mode="eval").body
    for node in ast.walk(module):
        ast.copy_location(node, arguments[-1])
    return ast.Call(module, list(arguments), keywords or [])


class FitCalls(ast.NodeTransformer):
    def __init__(self, at: Callable[[int], At]) -> None:
        self.at = at
        self.predictions: set[str] = set()  # The variables that were given one.

    def has_prediction(self, node: ast.AST) -> bool:
        return any(
            called(one) in fits.PREDICTS or (isinstance(one, ast.Name) and one.id in self.predictions)
            for one in ast.walk(node)
        )

    def scored(self, node: ast.expr) -> ast.expr:
        """An operand of a comparison, or an argument of a metric."""
        is_prediction = self.has_prediction(node) and not isinstance(node, ast.Starred)
        visited: ast.expr = self.visit(node)
        return ast.copy_location(hook("scored", visited), node) if is_prediction else visited

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if self.has_prediction(node.value):
            self.predictions.update(*map(stored, node.targets))
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        match node:
            case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
                if not isinstance(right, ast.Constant):
                    node.left, node.comparators = self.scored(left), [self.scored(right)]
                    return node
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        is_constant = isinstance(node.left, ast.Constant) or isinstance(node.right, ast.Constant)
        if not isinstance(node.op, ast.Sub) or is_constant:
            return self.generic_visit(node)
        node.left, node.right = self.scored(node.left), self.scored(node.right)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = called(node)
        is_method = name in fits.METHODS and isinstance(node.func, ast.Attribute)
        if not is_method and name != fits.SPLIT:
            if not METRIC.search(name):
                return self.generic_visit(node)
            node.func = self.visit(node.func)
            node.args = [self.scored(argument) for argument in node.args]
            for keyword in node.keywords:
                keyword.value = self.scored(keyword.value)
            return node
        rows = node.args[0] if node.args else ast.Constant(None)
        names = " ".join(one.id for one in ast.walk(rows) if isinstance(one, ast.Name))
        is_held_out = role_in(names) in ("validation", "test")
        site = (name, self.at(node.func.end_lineno or node.lineno), is_held_out)
        self.generic_visit(node)
        where = ast.copy_location(ast.Constant(site), node)  # type: ignore[arg-type]
        ready = hook("before", where, node.func, *node.args, keywords=node.keywords)
        call = ast.copy_location(ast.Call(ast.copy_location(ready, node), [], []), node)
        return ast.copy_location(hook("after", where, call), node)
