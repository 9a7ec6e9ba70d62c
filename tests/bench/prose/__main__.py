"""`python -m bench.prose [course | tuned | unseen | blind | speed]...`"""

import contextlib
import sys
import tempfile
from collections import Counter
from itertools import permutations
from pathlib import Path

from lessonproof.lesson.run.runner import Runner

from . import course, speed, templates
from .accuracy import after_a_new_seed, with_no_history

SEEDS = [11, 12, 13]


def lessons_of(group):
    """Each lesson's file name, its versions for several seeds, and the changes of seed to try."""
    if group == "course":
        for path in course.lessons():
            versions = [course.render(path, seed) for seed in course.SEEDS]
            yield path.name, versions, [(0, new) for new in range(1, len(versions))]
    for path in sorted(Path(__file__).with_name(group).glob("*.template")):
        versions = [templates.render(path, seed) for seed in SEEDS]
        yield path.stem, versions, list(permutations(range(len(SEEDS)), 2))


def share(counts, part, whole):
    return f"{counts[part]} of {counts[whole]} ({100 * counts[part] / max(counts[whole], 1):.1f}%)"


def measure(group, runner, scratch):
    totals = {"--fix": Counter(), "--fix --since": Counter(), "no history": Counter()}
    for name, versions, changes in lessons_of(group):
        path = Path(scratch, f"{group}-{name}", name)
        path.parent.mkdir()
        for old, new in changes:
            for mode in ("--fix", "--fix --since"):
                counts = after_a_new_seed(runner, path, versions[old], versions[new], "--since" in mode)
                totals[mode] += counts
            print(f"  {name}, {old} to {new}: {share(counts, 'fixed', 'stale')}", flush=True)
        totals["no history"] += with_no_history(runner, path, versions[0], versions[1:])
    for mode in ("--fix", "--fix --since"):
        counts = totals[mode]
        fixed, missed = share(counts, "fixed", "stale"), share(counts, "missed", "stale")
        words = f"{share(counts, 'words fixed', 'words stale')}, missed {counts['words missed']}"
        print(f"{group}, {mode}: fixed {fixed}, missed {missed}; words {words}; wrong {counts['wrong']}")
    counts = totals["no history"]
    print(
        f"{group}, no history: warnings {share(counts, 'warnings', 'numerals')}, "
        f"typos {share(counts, 'typos caught', 'typos')}, swaps {share(counts, 'swaps caught', 'swaps')}",
        flush=True,
    )


if __name__ == "__main__":
    with contextlib.closing(Runner()) as runner, tempfile.TemporaryDirectory() as scratch:
        for group in sys.argv[1:] or ["course", "tuned", "unseen", "blind", "fresh", "speed"]:
            speed.measure(Path(scratch)) if group == "speed" else measure(group, runner, scratch)
