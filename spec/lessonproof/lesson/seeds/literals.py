"""Finds the seeds that are written in a lesson's code, and writes others in their place."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ..prose.figures.constants import Signatures, named_children
from ..run.sources import trees_of

SEED = re.compile(
    r"(?i:(?:\w*_)?(?:seed|tohum|tohumu|random_?state)(?:_?\d*))|\w*[a-z]Seed"
    r"|default_rng|Random|SeedSequence|PCG64|MT19937|PRNGKey"
)
LIMIT = 2**32  # NumPy's older generator and scikit-learn take no larger seed.


@dataclass(frozen=True)
class Seed:
    name: str
    value: int
    block: int
    line: int
    start: int  # In the bytes of its line.
    end: int


def named_nodes(tree: ast.AST, signatures: Signatures) -> Iterator[tuple[ast.AST, str]]:
    """Each expression, with the variable, parameter or function that it is given to."""
    pending = [(tree, "")]
    while pending:
        node, name = pending.pop()
        if isinstance(node, ast.FunctionDef):
            signatures[node.name] = [parameter.arg for parameter in node.args.args]
        elif isinstance(node, ast.AnnAssign) and node.value:
            pending.append((node.value, getattr(node.target, "id", "")))
        elif isinstance(node, ast.Dict):
            pending += [
                (one, str(key.value))
                for key, one in zip(node.keys, node.values)
                if isinstance(key, ast.Constant)
            ]
        if name:
            yield node, name
        children = list(named_children(node, name, signatures))
        if isinstance(node, ast.Compare):  # What a seed is compared with is no seed.
            children = [(child, "") for child, _ in children]
        pending += reversed(children)


def find_seeds(sources: Sequence[str], names: Collection[str]) -> list[Seed]:
    """The whole numbers given to one of `names`, or with no names to anything that looks like a seed."""
    signatures: Signatures = {}
    found = [(block, *pair) for block, tree in trees_of(sources) for pair in named_nodes(tree, signatures)]
    if not names:
        names = {name for _, _, name in found if SEED.fullmatch(name)}
        names |= {node.id for _, node, name in found if name in names and isinstance(node, ast.Name)}
    seeds = {
        node: Seed(name, node.value, block, node.lineno, node.col_offset, node.end_col_offset or 0)
        for block, node, name in found
        if name in names and isinstance(node, ast.Constant) and type(node.value) is int
    }
    return list(seeds.values())


def reseeded(sources: Sequence[str], seeds: Sequence[Seed], shift: int) -> list[str]:
    """The code with `shift` added to each seed, so seeds that were equal stay equal."""
    blocks = [source.encode().splitlines(keepends=True) for source in sources]
    for seed in sorted(seeds, key=lambda seed: -seed.start):
        line = blocks[seed.block][seed.line - 1]
        value = seed.value + shift
        if seed.value < LIMIT:
            value %= LIMIT
        blocks[seed.block][seed.line - 1] = line[: seed.start] + str(value).encode() + line[seed.end :]
    return [b"".join(lines).decode() for lines in blocks]
