"""The numbers that are written in a block's code, with the names that stand beside them."""

import ast
import re
from collections.abc import Iterator

from ....language.numerals import find_numerals
from ....system.syntax import parse

Signatures = dict[str, list[str]]  # The parameters of the lesson's own functions.
Constant = tuple[str, float]  # Its name, which is empty if nothing names it, and its value.


def name_of(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", None) or ""


def named_children(node: ast.AST, name: str, signatures: Signatures) -> Iterator[tuple[ast.AST, str]]:
    """Each child of the node, with the name that its numbers go by."""
    names: dict[ast.AST, str] = {}
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            yield from zip(values, map(name_of, targets))
            return
        case ast.Assign([target, *_], value) | ast.For(target, value) | ast.comprehension(target, value):
            names[value] = name_of(target)
        case ast.keyword(keyword, value):
            names[value] = keyword or ""
        case ast.Call(function, arguments):
            names = dict.fromkeys(arguments, name_of(function))
            names.update(zip(arguments, signatures.get(name_of(function), [])))
        case ast.arguments():
            names.update(zip(reversed(node.defaults), (parameter.arg for parameter in reversed(node.args))))
        case ast.Compare(left, _, others):
            names = dict.fromkeys(others, name_of(left))
    inherited = name if isinstance(node, ast.Tuple | ast.List | ast.UnaryOp) else ""
    for child in ast.iter_child_nodes(node):
        yield child, names.get(child, inherited)


def written_in(text: str) -> list[Constant]:
    numerals = (
        numeral for numeral in find_numerals(text, "code") if len(numeral.text) < 16 and numeral.places >= 0
    )
    return [("", float(one.value) if one.places else int(one.value)) for one in numerals]


def find_constants(code: str, signatures: Signatures) -> list[Constant]:
    """The constants, in their order. The functions that the code defines are added to `signatures`."""
    tree = parse(re.sub(r"(?m)^(\s*)(?:%%.*|!.*|%\w+ *)", r"\1", code))
    if isinstance(tree, SyntaxError):
        return written_in(code)
    constants = []
    pending: list[tuple[ast.AST, str]] = [(tree, "")]
    while pending:
        node, name = pending.pop()
        match node:
            case ast.FunctionDef():
                signatures[node.name] = [parameter.arg for parameter in node.args.args]
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)) if value < 1e300:
                constants.append((name, -value))
            case ast.Constant(int() | float() as value) if not isinstance(value, bool) and value < 1e300:
                constants.append((name, value))
            case ast.Constant(str() as text) if len(text) < 200:
                constants += written_in(text)
            case ast.FormattedValue(shown):
                pending.append((shown, ""))  # Its format, such as `>8.4f`, holds no figure.
                continue
        pending += reversed(list(named_children(node, name, signatures)))
    return constants
