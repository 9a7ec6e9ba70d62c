"""`python -m bench.prose [tuned | unseen | course | keys | speed | FOLDER]...`

A folder holds true notebooks that others wrote, each in a folder of its own.
"""

import contextlib
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from lessonproof.lesson.run.runner import Runner

from . import course, keys, public, speed
from .accuracy import Trial, after_an_edit, quoting_printed, with_no_history
from .templates import SEEDS, edits_of, render


def lessons_of(group):
    """Each lesson's file name and language, its versions for three seeds, and its edited versions for any."""
    if group == "course":
        for path in course.lessons():
            yield path.name, "tr", [course.render(path, seed) for seed in course.SEEDS], {}
    for path in sorted(Path(__file__).with_name(group).glob("*.template")):
        edited = {edit: [render(path, seed, edit) for seed in SEEDS[:2]] for edit in edits_of(path)}
        yield path.stem, path.name.split(".")[1], [render(path, seed) for seed in SEEDS], edited


def measure_lesson(runner, path, language, seeded, edited):
    totals = defaultdict(Counter)
    printed = quoting_printed(seeded, language)
    for kind, (first, _) in edited.items():
        totals[f"no ledger, {kind}"] = after_an_edit(Trial(runner, path, seeded[0]), first)[0]
    trial = Trial(runner, path, seeded[0])
    totals["no ledger, seed"], report = after_an_edit(trial, seeded[1])
    trial.review(report)
    for kind, new in {"seed": seeded[2], **{kind: second for kind, (_, second) in edited.items()}}.items():
        with trial.undone():
            totals[f"reviewed, {kind}"] = after_an_edit(trial, new, printed)[0]
    return totals


def share(counts, part, whole):
    return f"{counts[part]} of {counts[whole]} ({100 * counts[part] / max(counts[whole], 1):.1f}%)"


def describe(name, counts):
    if name == "no history":
        warnings, typos = share(counts, "warnings", "numerals"), share(counts, "typos caught", "typos")
        swaps = share(counts, "swaps caught", "swaps")
        return f"warnings {warnings}, typos caught {typos}, swaps caught {swaps}"
    shown = ["silent", "first", "offered"] if name.startswith("no ledger") else ["silent", "followed"]
    parts = [f"{part} {share(counts, part, 'stale')}" for part in shown]
    if name.startswith("reviewed"):
        parts.append(f"printed ones followed {share(counts, 'printed followed', 'printed stale')}")
    parts.append(f"words silent {share(counts, 'word silent', 'word stale')}")
    return ", ".join([*parts, *(f"{part} {counts[part]}" for part in ("questions", "written", "wrong"))])


def measure(group, runner, scratch):
    totals = defaultdict(Counter)
    for name, language, seeded, edited in lessons_of(group):
        path = Path(scratch, f"{group}-{name}", name)
        path.parent.mkdir()
        totals["no history"].update(with_no_history(Trial(runner, path, seeded[0]), seeded[1:]))
        for kind, counts in measure_lesson(runner, path, language, seeded, edited).items():
            totals[kind].update(counts)
            if kind.startswith("no ledger"):
                totals["no ledger, all"].update(counts)
    for kind, counts in sorted(totals.items()):
        print(f"{group}, {kind}: {describe(kind, counts)}", flush=True)


if __name__ == "__main__":
    with contextlib.closing(Runner()) as runner, tempfile.TemporaryDirectory() as scratch:
        for group in sys.argv[1:] or ["tuned", "unseen", "course", "keys", "speed"]:
            if group == "speed":
                speed.measure(Path(scratch))
            elif Path(group).is_dir():
                public.measure(runner, group)
            elif group == "keys":
                keys.measure(runner, Path(scratch))
            else:
                measure(group, runner, scratch)
