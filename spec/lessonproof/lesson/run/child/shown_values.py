"""Notes the numbers behind a block's output, from inside the lesson's process.

A printed figure has lost digits that a difference needs, and often has no label but the code that gave it.
Only top-level statements are looked at. Functions and classes are compiled as they were written.
"""

import ast
import sys
import types
from typing import Any

from ....system.syntax import DEFINITIONS, called
from .held_numbers import safely
from .messages import Named

# The code reaches `note` through a module of this name, so it gains no global and no builtin.
NOTER = "lessonproof_noter"
MOST_VALUES = 2000  # For one block.


def noted(node: ast.expr) -> ast.expr:
    """The expression, changed to pass each value that it shows through the note, before any rounding."""
    match node:
        case ast.Constant(str()) | ast.Starred(ast.GeneratorExp()):
            pass
        case ast.JoinedStr(values):
            node.values = [noted(value) for value in values]
        case ast.FormattedValue(value) | ast.Starred(value):
            node.value = noted(value)
        case ast.Tuple(elts) | ast.List(elts):
            node.elts = [noted(element) for element in elts]
        case ast.Dict(keys, values) if all(keys):
            node.values = [noted(value) for value in values]
        case ast.DictComp(value=value):
            node.value = noted(value)
        case ast.GeneratorExp(element) | ast.ListComp(element):
            node.elt = noted(element)
        case ast.BinOp(ast.Constant(str()), ast.Mod(), right):
            node.right = noted(right)
        case ast.BinOp(left, ast.Add(), right) if any(
            isinstance(part, ast.JoinedStr) for part in ast.walk(node)
        ):
            node.left, node.right = noted(left), noted(right)
        case ast.Call(ast.Attribute(owner, "round") as method) if getattr(owner, "id", "") not in (
            "np",
            "numpy",
        ):
            method.value = noted(owner)
        case ast.Call(args=[first, *rest]) if called(node) in ("round", "str", "float"):
            node.args = [noted(first), *rest]
        case ast.Call(args=arguments) if called(node) in ("print", "display", "format", "join"):
            node.args = [noted(argument) for argument in arguments]
        case _:
            source = ast.copy_location(ast.Constant(ast.unparse(node)[:200]), node)
            note = ast.parse(f"__import__({NOTER!r}).note", mode="eval").body
            for part in ast.walk(note):
                ast.copy_location(part, node)
            return ast.copy_location(ast.Call(note, [source, node], []), node)
    return node


def names_set_in(statement: ast.stmt) -> list[str]:
    """The names that the statement sets, apart from the counters of loops."""
    nodes = list(ast.walk(statement))
    loops = (node.target for node in nodes if isinstance(node, ast.For | ast.comprehension))
    counters = {name for target in loops for name in ast.walk(target)}
    names = (node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    return [name.id for name in names if name not in counters]


class ShownValues(ast.NodeTransformer):
    """Rewrites each block to note the numbers that it shows. `take` returns them after the block."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.shown: Named = []
        self.names: list[str] = []
        sys.modules[NOTER] = types.ModuleType(NOTER)
        vars(sys.modules[NOTER])["note"] = self.note

    def visit_Module(self, node: ast.Module) -> ast.Module:
        for statement in node.body:
            if not isinstance(statement, (ast.For, ast.While, *DEFINITIONS)):
                self.names += names_set_in(statement)
        last = node.body[-1] if node.body else None
        if isinstance(last, ast.Expr) and called(last.value) not in ("print", "display"):
            last.value = noted(last.value)
        self.generic_visit(node)
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        return node if isinstance(node, (*DEFINITIONS, ast.expr)) else super().generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.Expr:
        if called(node.value) in ("print", "display"):
            node.value = noted(node.value)
        return node

    def note(self, source: str, value: Any) -> Any:
        if len(self.shown) < MOST_VALUES:
            self.shown += [
                (source, number) for name, number in safely("", value) if not name.startswith(("len", "."))
            ]
        return value

    def take(self) -> tuple[Named, Named]:
        """What the block gave to be shown, and what the variables that it set now hold."""
        names = [name for name in dict.fromkeys(self.names) if name[0] != "_" and name in self.namespace]
        variables = [pair for name in names for pair in safely(name, self.namespace[name])]
        shown, self.shown, self.names = self.shown, [], []
        return shown, variables[:MOST_VALUES]
