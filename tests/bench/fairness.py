"""Grades the right solutions on many seeds, and every catalogued mistake on a few."""

import sys
from concurrent.futures import ProcessPoolExecutor

from catalogue import MISTAKES, SOLUTIONS, cases_for, caught_by_own_rule, grader

SEEDS_FOR_MISTAKES, SEEDS_FOR_SOLUTIONS = range(201, 203), range(2000, 2020)


def unfair(seed):
    faults = []
    for name, path in SOLUTIONS.items():
        with grader(path.read_bytes(), seed) as examiner:
            outcomes = map(examiner.outcome, examiner.names)
            faults += [f"{name}, seed {seed}: {o.id}: {o.message}" for o in outcomes if o.status != "passed"]
    cases_for.cache_clear()
    return faults


def missed(task):
    return [] if caught_by_own_rule(*task) else ["{}, seed {}: not caught by its own rule".format(*task)]


def count_failing(work, tasks):
    failing = 0
    with ProcessPoolExecutor() as pool:
        for faults in pool.map(work, tasks):
            failing += bool(faults)
            for fault in faults:
                print(fault, flush=True)
    return failing


if __name__ == "__main__":
    trials = [(name, seed) for seed in SEEDS_FOR_MISTAKES for name in MISTAKES]
    blunt = count_failing(missed, trials)
    print(f"{len(MISTAKES)} mistakes: caught in {len(trials) - blunt} of {len(trials)} trials", flush=True)
    harsh, seeds = count_failing(unfair, SEEDS_FOR_SOLUTIONS), len(SEEDS_FOR_SOLUTIONS)
    print(f"{len(SOLUTIONS)} right solutions: all score 100 on {seeds - harsh} of {seeds} seeds")
    sys.exit(bool(blunt or harsh))
