"""A feedback page for each student, and one page for the class."""

import hashlib
import math
import shlex
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import PurePosixPath
from statistics import median

from ...classroom.attention import Attention, Graded
from ...classroom.changes import GradeChange
from ...classroom.marks import Final, item_titles, points_text
from ...course.course_file import FILE_NAME
from ...grading.exam.results import Grade
from ...grading.exam.terms import Terms
from ...language.labels import folded
from ...language.text import printable
from ..feedback import FAULTY, protection_line
from ..templating import render
from .spreadsheet import rules_in

BANDS = 10


def page_name(student: str) -> str:
    """A file name that is safe on any system, and differs for any two students."""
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


def own_command(grade: Grade, terms: Terms) -> str:
    """The command with which a student can grade their file again, or their folder if it took several."""
    name = PurePosixPath(grade.file).name
    file = shlex.quote(f"./{name}" if name.startswith("-") else name or ".")
    if terms.exam.assignment.solution or any(outcome.hidden for outcome in grade.checks):
        return f"lessonproof grade {file} --course {FILE_NAME} --lang {terms.language}"
    return f"lessonproof grade {file} {replay_options(terms)}"


def student_page(final: Final, terms: Terms, late: bool = False, is_settled: bool = True) -> str:
    """A student's feedback page. It links to no other page, as those hold others' grades."""
    exam, grade = terms.exam, final.computed
    return render(
        "student.html",
        terms.language,
        grade=grade,
        final=final,
        late=late,
        is_settled=is_settled,
        points_text=points_text,
        item_names={item: title[terms.language] for item, title in item_titles(terms).items()},
        exam=exam,
        own_command=own_command(grade, terms),
        unusable=grade.unusable,
        unfinished=FAULTY,
        protections=protection_line(grade, terms.language),
        statements={check.id: check.statement for _, check in exam.checks},
        printable=printable,
    )


def score_bands(grades: Sequence[Final]) -> list[tuple[str, int]]:
    """Each band's label and its number of students. Full marks are a band of their own."""
    full = grades[0].max_score
    width = math.ceil(full / BANDS)
    bands = []
    for low in range(0, full, width):
        high = min(low + width, full) - 1
        label = f"{low}–{high}" if high > low else str(low)
        bands.append((label, sum(low <= grade.score < high + 1 for grade in grades)))
    return [*bands, (str(full), sum(grade.score == full for grade in grades))]


def class_page(
    graded: Sequence[Graded],
    terms: Terms,
    attention: Sequence[Attention],
    changes: Sequence[GradeChange] | None,
) -> str:
    exam, grades, finals = terms.exam, [one.grade for one in graded], [one.final for one in graded]
    ran = [one for one in grades if not one.unusable and any(outcome.written for outcome in one.checks)]
    firsts = Counter(outcome.id for grade in ran for outcome in grade.first_failures)
    checks = {check.id: (rule, check) for rule, check in exam.checks}
    rules = rules_in(grades[0], exam)
    breakers: dict[str, list[str]] = {rule: [] for rule in rules}
    for grade in ran:
        for rule in grade.broken_rules:
            breakers[rule].append(grade.id)
    return render(
        "class.html",
        terms.language,
        graded=graded,
        exam=exam,
        seed=terms.seed,
        attention=[list(group) for _, group in groupby(attention, key=lambda one: one.kind)],
        changes=changes,
        by_hand=any(final.has_manual_side for final in finals),
        median=median(final.score for final in finals),
        points_text=points_text,
        bands=score_bands(finals),
        rules=rules,
        breakers=[
            (exam.rules[rule], breakers[rule]) for rule in sorted(rules, key=lambda one: -len(breakers[one]))
        ],
        crashers=[grade.id for grade in ran if any(mistake.first.crashed for mistake in grade.mistakes)],
        ran=len(ran),
        mistakes=[(*checks[name], count) for name, count in firsts.most_common(10)],
        page_name=page_name,
    )
