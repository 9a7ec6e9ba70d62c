"""A feedback page for each student, and one page for the class."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from statistics import median

from ..grading.classroom.roster import folded
from ..grading.exam.results import Grade, Outcome
from ..language.text import Language, printable
from ..pack.loader import Pack
from .spreadsheet import rules_in
from .templating import render

BANDS = 10


def page_name(student: str) -> str:
    """Safe on any file system, and different for any two students."""
    stem = folded(student).encode("ascii", "ignore").decode()[:40] or "student"
    return f"{stem}-{hashlib.sha256(ascii(student).encode()).hexdigest()[:8]}.html"


def student_page(grade: Grade, pack: Pack, seed: int, language: Language) -> str:
    wrong: dict[str, list[Outcome]] = {}
    for outcome in grade.checks:
        if outcome.status in ("failed", "error"):  # Checks that fail for one cause say so once.
            wrong.setdefault(outcome.message, []).append(outcome)
    statements = {check.id: check.statement for _, check in pack.checks}
    values = {"grade": grade, "pack": pack, "seed": seed, "wrong": wrong, "statements": statements}
    return render("student.html", language, printable=printable, **values)


def class_page(grades: Sequence[Grade], pack: Pack, seed: int, language: Language, remarks: list[str]) -> str:
    full = grades[0].max_score
    bands = Counter(grade.score * BANDS // full for grade in grades)
    edges = [-(-band * full // BANDS) for band in range(BANDS + 1)]
    labels = [f"{low}–{high - 1}" for low, high in zip(edges, edges[1:])] + [str(full)]
    # A name's first failure is its likeliest cause. Work that never ran says nothing about the rules.
    firsts = Counter(
        next(outcome.id for outcome in grade.checks if outcome.name == name and outcome.status == "failed")
        for grade in grades
        if grade.score
        for name in dict.fromkeys(outcome.name for outcome in grade.checks if outcome.status == "failed")
    )
    checks = {check.id: (rule, check) for rule, check in pack.checks}
    return render(
        "class.html",
        language,
        grades=grades,
        pack=pack,
        seed=seed,
        remarks=remarks,
        median=median(grade.score for grade in grades),
        bands=[(label, bands[band]) for band, label in enumerate(labels)],
        rules=rules_in(grades[0], pack),
        mistakes=[(*checks[name], count) for name, count in firsts.most_common(10)],
        page_name=page_name,
    )
