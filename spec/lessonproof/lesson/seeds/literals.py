"""Finds the seeds that are written in a lesson's code, and writes others in their place."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ...system.syntax import parse
from ..numbers.figures.constants import Signatures, named_children

SEED = re.compile(
    r"(?i:(?:\w*_)?(?:seed|tohum|tohumu|random_?state)(?:_?\d*))|\w*[a-z]Seed"
    r"|default_rng|Random|SeedSequence|PCG64|MT19937|PRNGKey"
)
MAGIC = re.compile(r"(?m)^([ \t]*)[%!][%!]?[^\W\d].*")
LIMIT = 2**32  # NumPy's older generator and scikit-learn take no larger seed.


@dataclass(frozen=True)
class Seed:
    name: str
    value: int
    block: int
    line: int
    start: int  # In the bytes of its line.
    end: int


def named_numbers(source: str, signatures: Signatures) -> Iterator[tuple[ast.Constant, str]]:
    tree = parse(source)
    if isinstance(tree, SyntaxError):
        tree = parse(MAGIC.sub(r"\1pass", source))
    pending: list[tuple[ast.AST, str]] = [] if isinstance(tree, SyntaxError) else [(tree, "")]
    while pending:
        node, name = pending.pop()
        if isinstance(node, ast.FunctionDef):
            signatures[node.name] = [parameter.arg for parameter in node.args.args]
        elif isinstance(node, ast.AnnAssign) and node.value:
            pending.append((node.value, getattr(node.target, "id", "")))
        elif isinstance(node, ast.Constant) and type(node.value) is int:
            yield node, name
        pending += reversed(list(named_children(node, name, signatures)))


def find_seeds(sources: Sequence[str], names: Collection[str]) -> list[Seed]:
    """Whole numbers given to one of `names`; or if there is none, to whatever is named like a seed."""
    seeds = []
    signatures: Signatures = {}
    for block, source in enumerate(sources):
        for node, name in named_numbers(source, signatures):
            if name in names or (not names and SEED.fullmatch(name)):
                assert isinstance(node.value, int) and node.end_col_offset
                seeds.append(Seed(name, node.value, block, node.lineno, node.col_offset, node.end_col_offset))
    return seeds


def reseeded(sources: Sequence[str], seeds: Sequence[Seed], shift: int) -> list[str]:
    """Seeds that were equal stay equal."""
    blocks = [source.encode().splitlines(keepends=True) for source in sources]
    for seed in sorted(seeds, key=lambda seed: -seed.start):
        line = blocks[seed.block][seed.line - 1]
        value = seed.value + shift
        if seed.value < LIMIT:
            value %= LIMIT
        blocks[seed.block][seed.line - 1] = line[: seed.start] + str(value).encode() + line[seed.end :]
    return [b"".join(lines).decode() for lines in blocks]
