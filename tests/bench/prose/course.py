"""The course's lessons in the shape of a rendered template. Their ledgers know each number for any seed."""

import os
import re
from pathlib import Path

from lessonproof.lesson.prose.listed import find_listing
from lessonproof.lesson.read.files import read_lesson
from lessonproof.pack.loader import load_pack

from .templates import CASES, Result, execute, suffix, turkish_words

# Each gives a table of 1,260 rows, which the lessons' slices need. The last three were never tuned on.
SEEDS = [20260218, 20324372, 32300039, 35300129, 37100183, 41100033, 44300129, 44800144]
ENDING = re.compile(r"’\w+")


def lessons():
    folder = os.environ.get("LESSONPROOF_LESSONS")
    return [Path(folder, f"{name}.md") for name in ("naive-bayes", "ensembles")] if folder else []


def result_for(number, ending, unchanged):
    """A suffix that the templates' table does not know is left open, as `’?`."""
    written, value = number.written, number.bound.derivation.value
    if unchanged or written.fits(value):
        return Result(written.text + ending, "w" if number.kind == "words" else "0")
    if number.kind == "words":
        return Result(" ".join(turkish_words(abs(round(value)))) + "?", "w")
    right = written.respell(value)
    cases = [case for case in (*CASES[:-1], "sini", "sinde") if ending == f"’{suffix(written.text, case)}"]
    return Result(right + (f"’{suffix(right, cases[0])}" if cases else "’?" if ending else ""), "0")


def render(path, seed):
    lesson, pack = read_lesson(path), load_pack()
    ledger = next(ledger for own, ledger in pack.ledgers.items() if own.stem == path.stem)
    listing = find_listing(lesson, ledger, "tr", pack.lookup(seed, ledger.carried_names | {"seed": seed}))
    parts, namespace = [["# Deftersiz"]], {}  # Under its own title it would find its ledger.
    for region in lesson.regions[1:]:
        if region.kind == "code":
            parts.append(execute(region.text.replace(f"= {SEEDS[0]}", f"= {seed}") + "\n", namespace))
        elif region.kind != "output":
            own = sorted(
                (one for one in listing.numbers if one.region is region), key=lambda one: one.written.start
            )
            pieces, position = [], 0
            for number in own:
                ending = found[0] if (found := ENDING.match(region.text, number.written.end)) else ""
                pieces += [
                    region.text[position : number.written.start],
                    result_for(number, ending, seed == SEEDS[0]),
                ]
                position = number.written.end + len(ending)
            parts.append([*pieces, region.text[position:]])
    return parts
