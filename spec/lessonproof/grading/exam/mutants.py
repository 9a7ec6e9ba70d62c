"""Small mistakes in a solution, to see whether its checks notice them.

mutmut and Cosmic Ray drive a project's own test command and keep their own state, and neither offers its
mutations as a library.
"""

import ast
import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...language.text import shorten

OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
PAIRS = [("min", "max"), ("any", "all"), ("argmin", "argmax"), ("floor", "ceil"), ("pstdev", "stdev")]
OPPOSITES = dict(PAIRS) | {second: first for first, second in PAIRS}
FORGETTABLE = ("abs", "list", "sorted", "reversed", "round", "sqrt", "set")  # Calls that are easily left out.


class Mutant(NamedTuple):
    line: int
    old: str
    new: str
    source: str


def changed(node: Any, **fields: Any) -> ast.AST:
    other: ast.AST = copy.copy(node)
    vars(other).update(fields)
    return other


def miscalled(call: ast.Call) -> Iterator[ast.AST]:
    field = "attr" if isinstance(call.func, ast.Attribute) else "id"
    name = getattr(call.func, field, "")
    if name in OPPOSITES:
        yield changed(call, func=changed(call.func, **{field: OPPOSITES[name]}))
    if name in FORGETTABLE and call.args:
        yield call.args[0]
    if name == "copy" and isinstance(call.func, ast.Attribute) and not call.args:
        yield call.func.value


def slips(node: ast.AST) -> Iterator[ast.AST]:
    """The wrong versions that may take this node's place."""
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (changed(node, op=other()) for other in OPERATORS.get(type(node.op), ()))
    if isinstance(node, ast.BoolOp):
        yield node.values[0]
    if isinstance(node, ast.Compare):
        for place, operator in enumerate(node.ops):
            for other in OPERATORS[type(operator)]:
                yield changed(node, ops=[*node.ops[:place], other(), *node.ops[place + 1 :]])
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield ast.Constant(not node.value if isinstance(node.value, bool) else node.value + 1)
    if isinstance(node, ast.Call):
        yield from miscalled(node)
    if isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    if is_call or isinstance(node, ast.Raise | ast.Break | ast.Continue):
        yield ast.Pass()


def mutants(module: ast.Module, statement: ast.stmt) -> Iterator[Mutant]:
    """The module with one slip each, within a function or class of it, in the order of the source."""
    inside = ast.walk(statement) if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ()
    nodes = [node for node in inside if isinstance(node, ast.expr | ast.stmt)]
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
        for slip in slips(node):
            # The copy takes the slip for the node's copy, as if that had been made already.
            source = ast.unparse(copy.deepcopy(module, memo={id(node): slip}))
            yield Mutant(node.lineno, shorten(ast.unparse(node), 60), shorten(ast.unparse(slip), 60), source)
