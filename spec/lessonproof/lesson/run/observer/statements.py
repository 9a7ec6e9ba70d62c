"""Which names each top-level statement sets and reads, and on which lines."""

import ast
from collections.abc import Callable, Iterator

from ..wire import At, Part

Reads = dict[str, At]
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, *DEFINITIONS[:2])
PICKS = {"argmax", "argmin", "idxmax", "idxmin", "nanargmax", "nanargmin"}


def called(node: ast.AST) -> str:
    """The last name of what a call calls."""
    if not isinstance(node, ast.Call):
        return ""
    return node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")


def stored(node: ast.AST) -> set[str]:
    names = (one for one in ast.walk(node) if isinstance(one, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def free_names(node: ast.AST, local: frozenset[str] = frozenset()) -> Iterator[ast.Name]:
    """The uses of top-level names."""
    if isinstance(node, SCOPES):
        inner = list(ast.walk(node))
        own = stored(node) | {one.arg for one in inner if isinstance(one, ast.arg)}
        local |= own - {name for one in inner if isinstance(one, ast.Global) for name in one.names}
    if isinstance(node, ast.Name) and node.id not in local:
        yield node
    for child in ast.iter_child_nodes(node):
        yield from free_names(child, local)


def owner(node: ast.AST) -> str | None:
    """`table` in `table.loc[rows]`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def changed_in_place(node: ast.AST) -> list[str]:
    targets: list[ast.AST] = [
        one
        for one in ast.walk(node)
        if isinstance(one, ast.Attribute | ast.Subscript) and isinstance(one.ctx, ast.Store)
    ]
    match node:
        case ast.Expr(ast.Call(ast.Attribute() as method)):
            targets.append(method)
    return [name for name in map(owner, targets) if name]


def picks_the_best(node: ast.AST) -> bool:
    for call in ast.walk(node):
        has_key = any(keyword.arg == "key" for keyword in getattr(call, "keywords", ()))
        if called(call) in PICKS or (called(call) in ("max", "min") and has_key):
            return True
    return False


def keeps_the_best(node: ast.AST) -> bool:
    """As in `if score > best: best = score`."""
    match node:
        case ast.If(ast.Compare(left, [ast.Gt() | ast.GtE() | ast.Lt() | ast.LtE()], [right]), body):
            sides = {side.id for side in (left, right) if isinstance(side, ast.Name)}
            return any(isinstance(one, ast.Assign) and stored(one) & sides for one in body)
    return False


def split_targets(node: ast.stmt) -> list[str]:
    """The names that are given what `train_test_split` returns."""
    match node:
        case ast.Assign([ast.Tuple(names) | ast.List(names)], call) if called(call) == "train_test_split":
            return [getattr(name, "id", "") for name in names]
    return []


class Reader:
    """Remembers the lesson's functions, as a statement also reads what the functions that it calls do."""

    def __init__(self, at: Callable[[int], At]) -> None:
        self.at = at
        self.functions: dict[str, Reads] = {}

    def reads(self, node: ast.AST) -> Reads:
        found: Reads = {}
        for name in free_names(node):
            if isinstance(name.ctx, ast.Load) or isinstance(node, (ast.AugAssign, *DEFINITIONS)):
                found.setdefault(name.id, self.at(name.lineno))
        return found

    def through_functions(self, reads: Reads) -> Reads:
        found, pending = dict(reads), list(reads)
        while pending:
            for name, at in self.functions.get(pending.pop(0), {}).items():
                if name not in found:
                    found[name] = at
                    pending.append(name)
        return found

    def parts(self, node: ast.AST, around: Reads, chooses: bool = False) -> Iterator[Part]:
        """One for each simple statement and heading. `around` is what the headings above it read."""
        if isinstance(node, DEFINITIONS):
            self.functions[node.name] = self.reads(node)
            return
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            self.functions.update(dict.fromkeys(stored(node), self.reads(node)))
        children = list(ast.iter_child_nodes(node))
        body = [one for one in children if isinstance(one, ast.stmt | ast.ExceptHandler | ast.match_case)]
        own = [one for one in children if one not in body] if body else [node]
        reads = self.through_functions({name: at for one in own for name, at in self.reads(one).items()})
        reads |= {name: at for name, at in around.items() if name not in reads}
        binds = [name.id for one in own for name in free_names(one) if isinstance(name.ctx, ast.Store)]
        chooses = chooses or keeps_the_best(node) or any(map(picks_the_best, own))
        if isinstance(node, ast.For | ast.AsyncFor):
            yield Part(reads, counters=binds)
        else:
            binds += [name for one in own for name in changed_in_place(one)]
            stops = isinstance(node, ast.If) and any(isinstance(one, ast.Break) for one in body)
            yield Part(reads, binds, [], chooses or stops, stops)
        for inner in body:
            yield from self.parts(inner, reads, chooses)
