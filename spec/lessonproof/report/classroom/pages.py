"""A feedback page for each student, and one page for the class."""

import hashlib
import math
import shlex
from collections import Counter
from collections.abc import Sequence
from statistics import median

from ...grading.classroom.attention import Attention
from ...grading.classroom.names import folded
from ...grading.exam.results import Grade, Outcome
from ...grading.exam.terms import Terms
from ...language.text import printable
from ..feedback import FAULTY, protection_line, unusable
from ..templating import render
from .spreadsheet import rules_in

BANDS = 10


def page_name(student: str) -> str:
    """Safe on any file system, and different for any two students."""
    stem = folded(student).encode("ascii", "ignore").decode()[:40] or "student"
    return f"{stem}-{hashlib.sha256(ascii(student).encode()).hexdigest()[:8]}.html"


def replay_options(terms: Terms) -> str:
    """The options that give this grade again. Confinement is left out, as it depends on the machine."""
    options = ["--seed", str(terms.seed)]
    if terms.course:
        options += ["--course", terms.course.name]
    if terms.course and terms.course.assignment:
        options += ["--assignment", terms.course.assignment]
    for part in terms.parts:
        options += ["--part", part]
    if terms.pack:
        options += ["--pack", terms.pack]
    if terms.timeout != Terms.timeout:
        options += ["--timeout", f"{terms.timeout:g}"]
    return shlex.join([*options, "--lang", terms.language])


def student_page(grade: Grade, terms: Terms, class_page: str | None) -> str:
    """`class_page` is where the way back leads. A page that is sent to a student has none."""
    pack = terms.spec
    return render(
        "student.html",
        terms.language,
        grade=grade,
        pack=pack,
        replay=replay_options(terms),
        class_page=class_page,
        unusable=unusable(grade),
        unfinished=FAULTY,
        protections=protection_line(grade, terms.language),
        statements={check.id: check.statement for _, check in pack.checks},
        printable=printable,
    )


def score_bands(grades: Sequence[Grade]) -> list[tuple[str, int]]:
    """Each band's label and its number of students. Full marks are a band of their own."""
    full = grades[0].max_score
    width = math.ceil(full / BANDS)
    bands = []
    for low in range(0, full, width):
        high = min(low + width, full) - 1
        label = f"{low}–{high}" if high > low else str(low)
        bands.append((label, sum(low <= grade.score <= high for grade in grades)))
    return [*bands, (str(full), sum(grade.score == full for grade in grades))]


def first_failures(grade: Grade) -> list[Outcome]:
    """A name's first failure is the likeliest cause of its others."""
    firsts: dict[str, Outcome] = {}
    for outcome in grade.checks:
        if outcome.status == "failed" and outcome.written:
            firsts.setdefault(outcome.name, outcome)
    return list(firsts.values())


def broken_rules(grade: Grade) -> list[str]:
    """Code that is not written yet, or that never ran, breaks none."""
    if unusable(grade):
        return []
    failed = [outcome for outcome in grade.checks if outcome.status == "failed" and outcome.written]
    return list(dict.fromkeys(outcome.rule for outcome in failed))


def class_page(grades: Sequence[Grade], terms: Terms, attention: Sequence[Attention]) -> str:
    pack = terms.spec
    scoring = [grade for grade in grades if grade.score]  # Work that never ran says nothing about the rules.
    firsts = Counter(outcome.id for grade in scoring for outcome in first_failures(grade))
    checks = {check.id: (rule, check) for rule, check in pack.checks}
    rules = rules_in(grades[0], pack)
    breakers: dict[str, list[str]] = {rule: [] for rule in rules}
    for grade in scoring:
        for rule in broken_rules(grade):
            breakers[rule].append(grade.id)
    named = {one.student for one in attention}
    unrun = [grade for grade in grades if unusable(grade) and grade.id not in named]
    return render(
        "class.html",
        terms.language,
        grades=grades,
        pack=pack,
        seed=terms.seed,
        attention=attention,
        unrun=[(grade.id, printable(unusable(grade))) for grade in unrun],
        median=median(grade.score for grade in grades),
        bands=score_bands(grades),
        rules=rules,
        breakers=[
            (pack.rules[rule], breakers[rule]) for rule in sorted(rules, key=lambda one: -len(breakers[one]))
        ],
        scoring=len(scoring),
        mistakes=[(*checks[name], count) for name, count in firsts.most_common(10)],
        page_name=page_name,
    )
