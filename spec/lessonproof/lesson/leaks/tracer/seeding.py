"""Finds where a lesson's code gives a seed to a generator or a model."""

import ast
import re
from collections.abc import Callable

from ....system.syntax import called
from ...run.child.events import At, Seeding
from .notes import Notes
from .step_traits import traits_of

GENERATORS = ("Random", "default_rng", "RandomState")


def watch_seeds(block: ast.Module, notes: Notes, at: Callable[[int], At], code: str) -> list[Seeding]:
    """`code` is the whole lesson's."""
    seeds_later = re.search(r"(?<!random)\.seed\(", code)  # As in `rng = Random(); rng.seed(7)`.
    found: list[Seeding] = []

    def watched(seed: ast.expr, call: ast.Call) -> ast.expr:
        if any("draws" in traits_of(one) for one in ast.walk(seed) if isinstance(one, ast.Call)):
            return seed  # It is drawn from another generator.
        is_of_a_generator = called(call) in GENERATORS and not seeds_later
        found.append(Seeding(at(call.lineno), is_of_a_generator=is_of_a_generator))
        return notes.around(seed, found[-1])

    for call in [node for node in ast.walk(block) if isinstance(node, ast.Call)]:
        if called(call) in GENERATORS and not call.args and not call.keywords:
            call.args.append(ast.copy_location(ast.Constant(None), call))  # It means the same.
        takes_a_seed = called(call) in (*GENERATORS, "seed", "manual_seed")
        if takes_a_seed and call.args and not isinstance(call.args[0], ast.Starred):
            call.args[0] = watched(call.args[0], call)
        for keyword in call.keywords:
            if keyword.arg in ("random_state", "seed"):
                keyword.value = watched(keyword.value, call)
    return found
