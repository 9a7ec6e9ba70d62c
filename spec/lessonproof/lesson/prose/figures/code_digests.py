"""What each block computes, as a digest that a new seed, a new setting or another data file leaves as it is.

It is made of the block's code and of all earlier code that the block draws on, without numbers and comments.
It must be the same on every Python, so it is not made of `ast.dump`.
"""

import ast
import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ....system.cache import digest_of
from ....system.syntax import DEFINITIONS, called, changed_in_place, names_set_by, stored
from ...leaks.set_names import role_in
from ...model.document import as_typed
from ...run.sources import tree_of

WORD = re.compile(r"[^\W\d]\w*")
FILE_NAME = re.compile(r"\S+\.[a-z][a-z0-9]{1,6}")
UNTOLD = (ast.Constant, ast.JoinedStr, ast.FormattedValue, ast.expr_context)
# The functions and parameters whose numbers say what is measured. Such a number is no setting.
CHOOSERS = re.compile(r"(nan)?(percentile|quantiles?|norm)|pos_label|labels|axis|ord")


def is_a_list(node: ast.AST) -> bool:
    return isinstance(node, ast.List | ast.Tuple) or called(node) in ("range", "arange", "linspace")


def chooses_what_is_measured(node: ast.AST) -> bool:
    """Whether its numbers say what is measured, as in `label == 1` or `percentile(ages, 50)`."""
    if isinstance(node, ast.Compare):
        return any(isinstance(operator, ast.Eq | ast.NotEq) for operator in node.ops)
    name = node.arg if isinstance(node, ast.keyword) else called(node)
    return CHOOSERS.fullmatch(name or "") is not None


def named_choices(statement: ast.stmt, constants: dict[str, object]) -> Iterator[object]:
    """The constants that choose what is measured by name, as `Q` does in `percentile(ages, Q)`."""
    for node in filter(chooses_what_is_measured, ast.walk(statement)):
        for part in ast.iter_child_nodes(node):
            given = part.value if isinstance(part, ast.keyword) else part
            if isinstance(given, ast.Name) and given.id in constants:
                yield constants[given.id]


def tokens_of(node: ast.AST, keeps_lists: bool, keeps_numbers: bool = False) -> Iterator[object]:
    """The code's words without its numbers. An index, as in `scores[1]`, stays, and so does a file's set."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant):
        node = node.operand  # A number's sign is part of the number.
    if not isinstance(node, UNTOLD):
        yield type(node).__name__
    match node:
        case ast.Constant(str(text)):
            yield from filter(None, [role_in(text)]) if FILE_NAME.fullmatch(text) else WORD.findall(text)
        case ast.Constant(value):
            yield from [repr(value)] if keeps_numbers or type(value) not in (int, float) else ()
        case ast.FormattedValue(value):
            yield from tokens_of(value, keeps_lists)
        case ast.Subscript(value, index):
            yield from tokens_of(value, keeps_lists)
            for part in index.elts if isinstance(index, ast.Tuple) else [index]:
                is_an_item = isinstance(part, ast.Constant | ast.UnaryOp)
                yield from [ast.unparse(part)] if is_an_item else tokens_of(part, keeps_lists)
        case ast.Slice(lower, upper, step):
            for bound in (lower, upper, step):
                yield from [*(tokens_of(bound, keeps_lists) if bound else [None]), ":"]
        case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):  # `SEED, ROWS = 7, 400` is no list.
            for part in (*names, *values):
                yield from tokens_of(part, keeps_lists)
        case _:
            yield from (field for _, field in ast.iter_fields(node) if isinstance(field, str))
            keeps_numbers |= chooses_what_is_measured(node) or (keeps_lists and is_a_list(node))
            for child in ast.iter_child_nodes(node):
                yield from tokens_of(child, keeps_lists, keeps_numbers)


def names_changed_by(statement: ast.stmt) -> list[str]:
    """The names that it sets or changes. A call such as `train(model)` may change its argument."""
    if isinstance(statement, DEFINITIONS):
        return [statement.name]
    call = statement.value if isinstance(statement, ast.Expr) else None
    given = []
    if (
        isinstance(call, ast.Call)
        and isinstance(call.func, ast.Name)
        and called(call) not in ("print", "display")
    ):
        given = [one.id for one in call.args if isinstance(one, ast.Name)]
    return [*names_set_by(statement), *changed_in_place(statement), *given]


def names_read_by(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    if isinstance(statement, DEFINITIONS):
        own = (node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        return names.difference(own, (node.arg for node in nodes if isinstance(node, ast.arg)))
    is_partial = isinstance(statement, ast.AugAssign | ast.If)  # The old value goes on, or may.
    return names.union(stored(statement)) if is_partial else names


def modules_in(statements: Iterable[ast.AST]) -> Iterator[str]:
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def helper_tokens(statement: ast.stmt, folder: Path) -> Iterator[object]:
    """The tokens of each module beside the lesson that the statement imports, directly or not."""
    modules = list(modules_in([statement]))
    for module in modules:
        place = folder / module.replace(".", "/")
        for path in (place.with_suffix(".py"), place / "__init__.py"):
            with contextlib.suppress(OSError, ValueError):
                if tree := tree_of(path.read_text("utf-8-sig"), False):
                    yield from tokens_of(tree, keeps_lists=False)
                    inner = [name for one in modules_in(ast.walk(tree)) for name in (one, f"{module}.{one}")]
                    modules += [name for name in dict.fromkeys(inner) if name not in modules]


def code_digests(codes: Sequence[str], folder: Path, keeps_lists: bool) -> list[str]:
    """A digest for each block. With `keeps_lists` the numbers of lists count, as they order the output."""
    meanings: dict[str, str] = {}  # For each name, a digest of the code that has made it.
    reads_of: dict[str, set[str]] = {}  # For each function, the names that it reads when it is called.
    constants: dict[str, object] = {}
    digests = []
    for code in codes:
        tree = tree_of(as_typed(code).rstrip(), True)
        parts: list[object] = [] if tree else WORD.findall(code)
        for statement in tree.body if tree else ():
            reads = sorted(names_read_by(statement))
            if isinstance(statement, DEFINITIONS):
                reads_of[statement.name] = set(reads)
            for name in reads:
                reads += sorted(reads_of.get(name, set()).difference(reads))
            match statement:
                case ast.Assign([ast.Name(name)], ast.Constant(int() | float() as value)):
                    constants[name] = value
            tokens = [*tokens_of(statement, keeps_lists), *helper_tokens(statement, folder)]
            tokens += named_choices(statement, constants)
            parts.append(digest_of(tokens, [meanings.get(name) for name in reads]))
            meanings |= dict.fromkeys(names_changed_by(statement), str(parts[-1]))
        digests.append(digest_of(parts))
    return digests
