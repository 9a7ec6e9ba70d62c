"""Whether a lesson's code may hold rows out. One that cannot is not traced. A false sign only costs a run."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations_with_replacement

from ...system.syntax import called, owner
from ..model.document import Lesson
from ..run.runs import Run
from ..run.sources import sources_of, trees_of, words_of
from .graph import FEWEST_ROWS
from .set_names import role_in

FITS_OR_SPLITS = re.compile(
    r"(?i)(^|_)fit|train|e[gğ]itim|fold(?!er)|cross_val|_curve|.split|split.|shuffle|permutation"
)
SPLITTERS = {"train_test_split", "random_split", "array_split"}
SMALLEST_PART = 3
TAKE_ROWS = {"sample", "drop", "head", "tail", "query", "take", "filter", "delete", "islice"}


def is_column(index: ast.expr) -> bool:
    return isinstance(index, ast.Constant) or (
        isinstance(index, ast.List) and all(map(is_column, index.elts))
    )


def parts_taken(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Each variable that the node may take some rows of, with the code that says which."""
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load) and not is_column(node.slice):
        yield owner(node), node
    elif isinstance(node, ast.Call) and called(node) in TAKE_ROWS:
        arguments = [one.id for one in node.args if isinstance(one, ast.Name)]
        if isinstance(node.func, ast.Attribute) and isinstance(node.func.value, ast.Name):
            arguments.append(node.func.value.id)
        yield from ((name, node) for name in arguments)
    elif isinstance(node, ast.comprehension) and node.ifs:
        yield ast.unparse(node.iter), node
    elif isinstance(node, ast.For) and any(isinstance(one, ast.If | ast.IfExp) for one in ast.walk(node)):
        yield from ((ast.unparse(node.iter), one) for one in ast.walk(node) if isinstance(one, ast.Call))


def unpacks_parts(node: ast.AST) -> bool:
    """Whether it unpacks a call's results, as `early, late = divide(rows)` does."""
    if not (isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple | ast.List)):
        return False
    return isinstance(node.value, ast.Call) and called(node.value) != "subplots"


def splits_an_array(node: ast.AST) -> bool:
    """True of `np.split(rows, [80])`, and false of `text.split(",")`."""
    return (
        isinstance(node, ast.Call)
        and called(node) == "split"
        and any(isinstance(one, ast.Name) for one in node.args[:1])
    )


def has_parts_of_a_table(run: Run) -> bool:
    """Whether the lengths of two or three top-level variables add up to that of another."""
    sizes = {size for result in run.results for name, size in result.variables if name.startswith("len(")}
    sizes = {size for size in sizes if size >= SMALLEST_PART}
    pairs = {one + other for one, other in combinations_with_replacement(sizes, 2)}
    return any(
        whole in pairs or any(whole - part in pairs for part in sizes)
        for whole in sizes
        if whole >= FEWEST_ROWS
    )


def shows_a_split(lesson: Lesson, has_folds: bool) -> bool:
    """Whether the code calls a function that splits, or names both training and held-out rows."""
    nodes = [node for _, tree in trees_of(sources_of(lesson), keep_timed=True) for node in ast.walk(tree)]
    roles = {role_in(getattr(node, "id", None) or getattr(node, "attr", "")) for node in nodes}
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    roles |= {role_in(text) for text in texts if text.isalpha()}
    if has_folds:  # The scores of folds are named "train" and "test" too.
        return roles >= {"train", "validation", "test"}
    names_sets = "train" in roles and not roles.isdisjoint(("validation", "test"))
    return names_sets or any(called(node) in SPLITTERS for node in nodes)


def may_hold_rows_out(lesson: Lesson) -> bool:
    """Whether the code names a set, fits or splits, or takes two parts of one table."""
    words = words_of(lesson)
    if any(role_in(word) in ("test", "validation") or FITS_OR_SPLITS.search(word) for word in words):
        return True
    nodes = [node for _, tree in trees_of(sources_of(lesson), keep_timed=True) for node in ast.walk(tree)]
    parts = defaultdict(set)
    for table, part in (pair for node in nodes for pair in parts_taken(node)):
        parts[table].add(ast.dump(part))
    return any(unpacks_parts(node) or splits_an_array(node) for node in nodes) or any(
        len(own) > 1 for own in parts.values()
    )
