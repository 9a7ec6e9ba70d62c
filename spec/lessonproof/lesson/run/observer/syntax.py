"""What the text of an expression or a statement says: the names that it uses, and what kind of step it is."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from ..events import Trait

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
ORDERS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE)
CALLS: dict[Trait, str] = {
    "cross-validates": r"cross_val(_score|_predict|idate)|(learning|validation)_curve",
    "draws": r"rand(om|n|int|range)?|integers|choices?|gauss|uniform|\w*normal|\w+variate|binomial|poisson"
    r"|permutation",
    "picks": r"(nan)?arg(max|min)|idx(max|min)|index",
    "ranks": r"arg(sort|partition)|sort_values|n(larg|small)est|most_common|mode|median|quantile|percentile",
    "resumes": r"partial_fit",
}
LABEL = re.compile(r"y|labels?|targets?|etiket\w*|hedef", re.IGNORECASE)


def children_of(node: ast.AST) -> list[ast.AST]:
    """Several times quicker than `ast.iter_child_nodes`, and each run of a lesson reads its code anew."""
    found: list[Any] = []
    for name, part in vars(node).items():
        if name not in ("ctx", "op", "ops"):
            found += part if type(part) is list else [part]
    return [one for one in found if isinstance(one, ast.AST)]


@cache
def walk(node: ast.AST) -> list[ast.AST]:
    """The node and all within it, as they were when first asked for: before they were rewritten."""
    return [node, *(inner for child in children_of(node) for inner in walk(child))]


def called(node: ast.AST) -> str:
    """The last name of what a call calls."""
    if not isinstance(node, ast.Call):
        return ""
    return node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")


def free_names(node: ast.AST, local: frozenset[str] = frozenset()) -> Iterator[ast.Name]:
    """Those that belong to the scope in which the node stands."""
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
    """`table` in `table.loc[rows]`."""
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


def is_ordering(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ORDERS)


@cache
def traits_of_call(name: str) -> list[Trait]:
    return [trait for trait, pattern in CALLS.items() if re.fullmatch(pattern, name)]


def traits_of(node: ast.AST) -> list[Trait]:
    traits = list(traits_of_call(called(node)))
    has_key = any(keyword.arg == "key" for keyword in getattr(node, "keywords", ()))
    if has_key and called(node) in ("max", "min", "sorted", "sort"):
        traits.append("picks")
    if is_ordering(node):
        traits.append("compares")
    elif isinstance(node, ast.Subscript | ast.Compare):
        traits.append("looks-up")
    if isinstance(node, COMPREHENSIONS) and any(loop.ifs for loop in node.generators):
        traits.append("filters")
    if isinstance(node, ast.stmt) and any(isinstance(one, ast.If | ast.Try) for one in walk(node)):
        traits.append("filters")
    if isinstance(node, (*COMPREHENSIONS, ast.stmt)):
        inner = {trait for one in walk(node) for trait in traits_of_call(called(one))}
        traits += sorted(inner & {"draws", "cross-validates"})
    return traits


def assigns_labels(statement: ast.stmt) -> bool:
    """As `y = price > cut` does."""
    if not any(map(is_ordering, walk(statement))):
        return False
    parts = [part for target in getattr(statement, "targets", ()) for part in walk(target)]
    names = (getattr(part, "id" if isinstance(part, ast.Name) else "value", None) for part in parts)
    return any(isinstance(name, str) and LABEL.fullmatch(name) for name in names)


def kept_as_best(node: ast.stmt) -> list[str]:
    """What is set under `if score > best: best = score`."""
    if not (isinstance(node, ast.If) and any(map(is_ordering, walk(node.test)))):
        return []
    names = [name for one in node.body if isinstance(one, ast.Assign) for name in stored(one)]
    return names if {name.id for name in free_names(node.test)} & set(names) else []


def flows_in(node: ast.stmt, around: list[ast.Name]) -> Iterator[tuple[list[str], list[ast.Name]]]:
    """For each statement or heading within: the variables that it sets, and those that they come from."""
    children = list(children_of(node))
    body = [one for one in children if isinstance(one, ast.stmt | ast.ExceptHandler | ast.match_case)]
    own = [one for one in children if one not in body] if body else [node]
    reads = [name for one in own for name in free_names(one) if isinstance(name.ctx, ast.Load)] + around
    yield [name for one in own for name in (*stored(one), *changed_in_place(one))], reads
    for inner in body:
        if not isinstance(inner, DEFINITIONS):
            yield from flows_in(inner, reads)  # type: ignore[arg-type]


def outcomes_of(node: ast.stmt) -> Iterator[tuple[str, list[ast.Name], bool]]:
    """Each variable that a loop or branch sets, all that it comes from, and whether it is a choice."""
    branches = [one for one in walk(node) if isinstance(one, ast.If)]
    inner = [
        one
        for loop in walk(node)
        if isinstance(loop, ast.For | ast.While) and loop is not node
        for one in walk(loop)
    ]
    breaking = [one for one in branches if any(isinstance(line, ast.Break) for line in one.body)]
    stops = [one.test for one in breaking if one not in inner and one is not node]
    flows = list(flows_in(node, [name for test in stops for name in free_names(test)]))
    best = {name for branch in branches for name in kept_as_best(branch)}
    for name in dict.fromkeys(name for sets, _ in flows for name in sets):
        sources: dict[str, ast.Name] = {}
        pending = [name]
        while pending:
            wanted = pending.pop()
            for read in (read for sets, reads in flows if wanted in sets for read in reads):
                if read.id not in sources:
                    sources[read.id] = read
                    pending.append(read.id)
        yield name, list(sources.values()), bool(stops) or name in best
