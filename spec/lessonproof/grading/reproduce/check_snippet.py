"""Code to paste that runs a check itself, on the seed that failed.

It serves where the check works on a result before comparing it, so that several results are right.
"""

import ast
from collections.abc import Iterator

from ...course.solution import names_in
from ...system.syntax import names_set_by
from .compare import Disparity
from .snippet import difference_source, framed


def needed_for(name: str, source: str) -> Iterator[str]:
    """The function, with the imports, constants and helpers that it uses."""
    body, needed, kept = ast.parse(source).body, {name}, set()
    while new := [one for one in body if one not in kept and needed.intersection(names_set_by(one))]:
        kept.update(new)
        needed |= names_in(*new)
    return (ast.unparse(one) for one in body if one in kept)


def check_snippet(source: str, name: str, parameters: list[str], seed: str, found: Disparity | None) -> str:
    """With no difference, the check only raises."""
    given = {"implementation": "types.SimpleNamespace(**globals())", "rng": f"random.Random({seed!r})"}
    lines = ["import random, types", *needed_for(name, source)]
    lines.append(f"result = {name}({', '.join(given[one] for one in parameters)})")
    lines.append("result = list(result) if hasattr(result, '__next__') else result")
    lines += (
        [line for line in difference_source(found, "result") if line != "result = result"] if found else []
    )
    return framed(lines)
