"""A lesson's code as it is run, and what its text alone tells."""

import ast
from collections.abc import Sequence
from functools import lru_cache

from ...system.magics import without_magics
from ...system.syntax import names_set_by, parse
from ..model.document import Lesson, as_typed
from .child.evaluation import words_in
from .child.events import At


def sources_of(lesson: Lesson) -> list[str]:
    """The code of each block as it is run."""
    return ["" if "skip" in block.traits else as_typed(block.code.text).rstrip() for block in lesson.blocks]


def words_of(lesson: Lesson) -> set[str]:
    return words_in("\n".join(sources_of(lesson)))


@lru_cache(maxsize=1024)
def tree_of(source: str, keep_timed: bool) -> ast.Module | None:
    code = without_magics(source, keep_timed)
    tree = parse(code) if isinstance(code, str) else None
    return tree if isinstance(tree, ast.Module) else None


def trees_of(sources: Sequence[str], keep_timed: bool = False) -> list[tuple[int, ast.Module]]:
    """The syntax tree of each block that parses without its magics. They are shared, so change none."""
    return [(block, tree) for block, source in enumerate(sources) if (tree := tree_of(source, keep_timed))]


def where_set(lesson: Lesson, expression: str) -> At | None:
    """The top-level statement that first sets the expression's first variable."""
    places: dict[str, At] = {}
    for block, tree in trees_of(sources_of(lesson), keep_timed=True):
        for statement in tree.body:
            for name in names_set_by(statement):
                places.setdefault(name, (block, statement.lineno))
    parsed = parse(expression.strip())
    nodes = ast.walk(parsed) if isinstance(parsed, ast.Module) else ()
    used = [node for node in nodes if isinstance(node, ast.Name)]
    used.sort(key=lambda node: (node.lineno, node.col_offset))
    return next((places[node.id] for node in used if node.id in places), None)
