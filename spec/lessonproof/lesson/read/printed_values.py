"""Printed values that happen to be valid Python, such as `b = [1, 7]` and `Ridge(alpha=3)`."""

import ast
import builtins
import re

from ...system.syntax import parse

CONSTRUCTOR = re.compile(
    r"(?:\w+\.)*[A-Z]\w*|array|tensor|range|(?:frozen)?set|np\.(?:float|u?int)\d+|datetime\.\w+"
)


def names_a_value(call: ast.Call, code_above: str) -> bool:
    """Whether the call is how a value prints: it names a class, or something that the code never defines."""
    name = ast.unparse(call.func)
    if CONSTRUCTOR.fullmatch(name) and f"def {name}" not in code_above:
        return True
    root = name.partition(".")[0]
    is_known = hasattr(builtins, root) or re.search(rf"(?<![.\w]){re.escape(root)}\b|import \*", code_above)
    return not is_known


def is_value(node: ast.expr, code_above: str) -> bool:
    """Whether it computes nothing: it has literals, and what `repr` puts around them."""
    for part in ast.walk(node):
        if isinstance(part, ast.Call):
            if not names_a_value(part, code_above):
                return False
        elif isinstance(part, ast.BinOp | ast.Subscript | ast.comprehension | ast.Lambda | ast.JoinedStr):
            return False
    return not isinstance(node, ast.Name | ast.Attribute) or ast.unparse(node) in ("nan", "inf")


def labels_of_values(text: str, code_above: str) -> set[str] | None:
    """The names before its `=` signs, if the text only states values. None if it does anything else."""
    tree = parse(text)
    if isinstance(tree, SyntaxError):
        return None
    labels = set()
    for statement in tree.body:
        if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr):
            return None
        if statement.value and not is_value(statement.value, code_above):
            return None
        for target in getattr(statement, "targets", []):
            labels |= {node.id for node in ast.walk(target) if isinstance(node, ast.Name)}
    return labels
