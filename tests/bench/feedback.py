"""Grades mistakes as a student would, and tries the first `reproduce` of each on wrong and right code.

Arguments: a seed, and a file of mistakes (default: the catalogue).
"""

import sys
import tomllib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from catalogue import HERE, PLAIN, SOLUTIONS, edited, grader, raises

SHORT = 4000


def judged(seed, mistake):
    source = edited(PLAIN, *mistake["edits"])
    with grader(source, seed) as examiner:
        own = [name for name in examiner.names if examiner.checks[name][1].subject == mistake["name"]]
        outcomes = (examiner.outcome(name) for name in own)
        first = next((outcome for outcome in outcomes if outcome.status == "failed"), None)
        code = examiner.explained(first.id).reproduce if first else None
    rights = [path.read_text("utf-8") for path in SOLUTIONS.values()]
    works = bool(code) and raises(source + code) and not any(raises(right + code) for right in rights)
    marks = {
        "caught": bool(first),
        "reproduced": works,
        f"in under {SHORT} characters": works and len(code) < SHORT,
    }
    if "rule" in mistake:
        marks["first under its own rule"] = bool(first) and first.rule == mistake["rule"]
    if not all(marks.values()):
        missed = next(mark for mark, held in marks.items() if not held)
        print(f"{mistake['id']}: not {missed} ({first and first.id}, {len(code or '')})", flush=True)
    return Counter(mark for mark, held in marks.items() if held)


if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else 1
    file = Path(sys.argv[2]) if sys.argv[2:] else HERE / "mistakes.toml"
    mistakes = tomllib.loads(file.read_text("utf-8"))["mistake"]
    with ProcessPoolExecutor() as pool:
        totals = sum(pool.map(partial(judged, seed), mistakes), Counter())
    print(f"{len(mistakes)} mistakes: " + ", ".join(f"{count} {mark}" for mark, count in totals.items()))
