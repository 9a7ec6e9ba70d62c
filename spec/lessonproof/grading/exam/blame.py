"""Whether an exception in a check's own code can come from what the submission gave it."""

import ast
import traceback
from pathlib import Path

from ...course.solution import names_in
from ...system.syntax import changed_in_place, parse, stored

BINDERS = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr, ast.withitem, ast.comprehension, ast.Expr)


def tainted_names(module: ast.Module, line: int) -> set[str]:
    """The names at a line that may hold something from the submission: parameters, and what they make."""
    outer = [node for node in module.body if node.lineno <= line <= (node.end_lineno or line)]
    nodes = [node for top in outer for node in ast.walk(top)]
    imported = {
        (one.asname or one.name).partition(".")[0] for one in ast.walk(module) if isinstance(one, ast.alias)
    }
    tainted = {node.arg for node in nodes if isinstance(node, ast.arg)}
    tainted |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    flows = [
        (names_in(node), {*stored(node), *changed_in_place(node)})
        for node in nodes
        if isinstance(node, BINDERS)
    ]
    flows += [(names_in(node.iter), names_in(node.target)) for node in nodes if isinstance(node, ast.For)]
    while new := {name for read, bound in flows if read & tainted for name in bound} - tainted - imported:
        tainted |= new
    return tainted


def is_slip(error: BaseException, folder: Path) -> bool:
    """Whether the expression that raised holds nothing of the submission's, as `pytest.aprox` does."""
    frames = [
        one for one in traceback.extract_tb(error.__traceback__) if Path(one.filename).is_relative_to(folder)
    ]
    if not frames:
        return False
    frame = frames[-1]
    module = parse(Path(frame.filename).read_text(encoding="utf-8-sig", errors="replace"))
    if isinstance(module, SyntaxError) or frame.lineno is None or frame.colno is None:
        return False
    start, end = (frame.lineno, frame.colno), (frame.end_lineno or 0, frame.end_colno or 0)
    inside = [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.Name | ast.Raise) and start <= (node.lineno, node.col_offset) < end
    ]
    if any(isinstance(node, ast.Raise) for node in inside):  # The check's own way to say "wrong".
        return False
    return names_in(*inside).isdisjoint(tainted_names(module, frame.lineno))
