"""What Python source says without being run: the names that it uses, sets and changes.

It is also loaded in a lesson's process, so it uses the standard library only.
"""

import ast
import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def parse(code: str) -> ast.Module | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error))
    except SystemError:  # Python 3.11 may raise it when another thread parses meanwhile (CPython 106905).
        return parse(code)


def children_of(node: ast.AST) -> list[ast.AST]:
    """The same as `ast.iter_child_nodes`, but several times quicker."""
    found: list[Any] = []
    for name, part in vars(node).items():
        if name not in ("ctx", "op", "ops"):
            found += part if type(part) is list else [part]
    return [one for one in found if isinstance(one, ast.AST)]


@cache
def walk(node: ast.AST) -> list[ast.AST]:
    """The node and all within it. The list is cached, so it stays the same after the tree is rewritten."""
    return [node, *(inner for child in children_of(node) for inner in walk(child))]


def called(node: ast.AST) -> str:
    """The name of the function that a call calls: `fit` in `model.fit(X)`. Empty for any other node."""
    if not isinstance(node, ast.Call):
        return ""
    return node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")


def free_names(node: ast.AST, local: frozenset[str] = frozenset()) -> Iterator[ast.Name]:
    """The names in the node that belong to the scope round it, and not to a lambda or comprehension."""
    if isinstance(node, DEFINITIONS):
        return
    if isinstance(node, ast.Lambda):
        local |= {one.arg for one in walk(node.args) if isinstance(one, ast.arg)}
    if isinstance(node, COMPREHENSIONS):
        local |= {name.id for loop in node.generators for name in free_names(loop.target)}
    if isinstance(node, ast.Name) and node.id not in local:
        yield node
    for child in children_of(node):
        yield from free_names(child, local)


@cache
def stored(node: ast.AST) -> list[str]:
    return [name.id for name in free_names(node) if isinstance(name.ctx, ast.Store)]


def owner(node: ast.AST) -> str:
    """The variable at the start of an expression: `table` in `table.loc[rows]`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


@cache
def changed_in_place(node: ast.AST) -> list[str]:
    """The variables whose objects the statement may change."""
    parts = (one for one in walk(node) if isinstance(one, ast.Attribute | ast.Subscript))
    targets: list[ast.AST] = [part for part in parts if not isinstance(part.ctx, ast.Load)]
    for call in (one for one in walk(node) if isinstance(one, ast.Call)):
        if "shuffle" in called(call):
            targets += call.args[:1]
        elif isinstance(call.func, ast.Attribute) and (call is getattr(node, "value", None)):
            targets += [call.func] if isinstance(node, ast.Expr) else []
    return [name for name in map(owner, targets) if name]


def names_set_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [(alias.asname or alias.name).partition(".")[0] for alias in statement.names]
    return [statement.name] if isinstance(statement, DEFINITIONS) else stored(statement)


def dotted(node: ast.AST) -> str:
    """The name as written: `a.b` for `a.b`, and `(...).c` for `a.b().c`."""
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return getattr(node, "id", "(...)")
