"""What kind of step an expression or a statement is, as far as its text tells."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from ....system.syntax import (
    COMPREHENSIONS,
    DEFINITIONS,
    called,
    changed_in_place,
    children_of,
    free_names,
    stored,
    walk,
)
from ...run.child.events import StepTrait

ORDERS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE)
CALLS: dict[StepTrait, str] = {
    "cross-validates": r"cross_val(_score|_predict|idate)|(learning|validation)_curve",
    "draws": r"rand(om|n|int|range)?|integers|choices?|gauss|uniform|\w*normal|\w+variate|binomial|poisson"
    r"|permutation",
    "picks": r"(nan)?arg(max|min)|idx(max|min)|index",
    "ranks": r"arg(sort|partition)|sort_values|n(larg|small)est|most_common|mode|median|quantile|percentile",
    "resumes": r"partial_fit",
}
LABEL = re.compile(r"y|labels?|targets?|etiket\w*|hedef", re.IGNORECASE)


def is_ordering(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ORDERS)


@cache
def traits_of_call(name: str) -> list[StepTrait]:
    return [trait for trait, pattern in CALLS.items() if re.fullmatch(pattern, name)]


def traits_of(node: ast.AST) -> list[StepTrait]:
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
    """Whether it makes the labels by a comparison, as `y = price > cut` does."""
    if not any(map(is_ordering, walk(statement))):
        return False
    parts = [part for target in getattr(statement, "targets", ()) for part in walk(target)]
    names = (getattr(part, "id" if isinstance(part, ast.Name) else "value", None) for part in parts)
    return any(isinstance(name, str) and LABEL.fullmatch(name) for name in names)


def kept_as_best(node: ast.stmt) -> list[str]:
    """The names that are set in a branch such as `if score > best: best = score`."""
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
