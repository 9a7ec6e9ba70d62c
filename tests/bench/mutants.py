"""Grades every Cosmic Ray mutant of the plain solution, and prints those that still score 100."""

import ast
import difflib
import re
from concurrent.futures import ProcessPoolExecutor

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

from catalogue import PLAIN, grader

SEED = 1
# Nobody types a shift, a power or `is` in place of a plus or a less-than.
UNREALISTIC = re.compile(r"Operator_\w+_(Mod|Pow|[LR]Shift|Bit\w+|Is|IsNot)$")
LINES = PLAIN.splitlines()


def mutations():
    nodes = list(ast_nodes(get_ast(PLAIN)))
    for name in plugins.operator_names():
        operator = plugins.get_operator(name)
        if not operator.arguments() and not UNREALISTIC.search(name):
            count = sum(1 for node in nodes for _ in operator().mutation_positions(node))
            yield from ((name, occurrence) for occurrence in range(count))


def survives(mutation):
    mutant = mutate_code(PLAIN, plugins.get_operator(mutation[0])(), mutation[1])
    change = list(difflib.unified_diff(LINES, mutant.splitlines(), n=0, lineterm=""))[2:]
    line = int(change[0].split()[1].split(",")[0][1:])
    below = [getattr(node, "name", None) for node in ast.parse(PLAIN).body if node.end_lineno >= line]
    with grader(mutant, SEED, timeout=4) as examiner:
        # The next contract name in the file is the likeliest to use the changed line.
        nearest = [name for name in below if name in examiner.exam.subjects] + list(examiner.exam.subjects)
        order = sorted(examiner.names, key=lambda name: nearest.index(examiner.checks[name][1].subject))
        for outcome in map(examiner.outcome, order):
            if outcome.status == "error":
                return f"GRADER FAULT {line}: {change[-1][1:].strip()}: {outcome.message}"
            if outcome.status != "passed":
                return None
    return f"{line}: {change[-1][1:].strip()}"


if __name__ == "__main__":
    every, survivors = list(mutations()), 0
    with ProcessPoolExecutor() as pool:
        for survivor in filter(None, pool.map(survives, every)):
            survivors += 1
            print(survivor, flush=True)
    print(f"{len(every)} mutants, {survivors} survive")
