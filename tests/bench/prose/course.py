"""The course's lessons in the shape of a rendered template. Their ledgers know each number for any seed."""

import os
from pathlib import Path

from lessonproof.course.expressions import evaluate_number
from lessonproof.course.loader import load_pack
from lessonproof.lesson.model.sentences import find_sentences
from lessonproof.lesson.prose.ledger.find_entries import find_entries
from lessonproof.lesson.read.formats import read_lesson

from .templates import CASES, Result, execute, suffix, turkish_words

SEEDS = [20260218, 41100033, 44300129]  # Each gives a table of 1,260 rows, which the lessons' slices need.


def lessons():
    folder = os.environ.get("LESSONPROOF_LESSONS")
    return [Path(folder, f"{name}.md") for name in ("naive-bayes", "ensembles")] if folder else []


def result_for(mention, value, unchanged):
    """A suffix that the templates' table does not know is left open, as `’?`."""
    written, ending = mention.numeral, mention.written[len(mention.numeral.text) :]
    if unchanged or written.fits(value):
        return Result(written.text + ending, "w" if mention.word else "0")
    if mention.word:
        return Result(" ".join(turkish_words(abs(round(value)))) + "?", "w")
    right = written.respell(value)
    cases = [case for case in (*CASES[:-1], "sini", "sinde") if ending == f"’{suffix(written.text, case)}"]
    return Result(right + (f"’{suffix(right, cases[0])}" if cases else "’?" if ending else ""), "0")


def render(path, seed):
    lesson, pack = read_lesson(path), load_pack()
    ledger = next(ledger for own, ledger in pack.ledgers.items() if own.stem == path.stem)
    lookup = pack.lookup(seed, ledger.carried_names | {"seed": seed})
    listed = find_entries(ledger, find_sentences(lesson, "tr"), lookup, set()).numbers
    parts, namespace = [["# Deftersiz"]], {}  # Under its own title it would find its ledger.
    for region in lesson.regions[1:]:
        if region.kind == "code":
            parts.append(execute(region.text.replace(f"= {SEEDS[0]}", f"= {seed}") + "\n", namespace))
        elif region.kind != "output":
            pieces, position = [], 0
            for mention in sorted((one for one in listed if one.region is region), key=lambda one: one.end):
                value = evaluate_number(listed[mention].entry.expression, lookup).value
                pieces += [
                    region.text[position : mention.numeral.start],
                    result_for(mention, value, seed == SEEDS[0]),
                ]
                position = mention.end
            parts.append([*pieces, region.text[position:]])
    return parts
