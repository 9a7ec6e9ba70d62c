"""The folder that students get: the starter, the visible checks with their answers, and a README."""

import re
from typing import Any

import msgspec
import tomlkit
from msgspec.structs import replace

from ..course.assignment import Asked, OwnCheck, inside_path
from ..course.course_errors import CourseError
from ..course.course_file import FILE_NAME, FORMAT
from ..course.exam import Exam
from ..course.exam_loader import ANSWERS_FILE, KIT_SETTINGS, PYTEST_FILE
from ..course.schema import Words, as_text
from ..grading.exam.answer_key import record_answers
from ..grading.exam.terms import Terms
from ..language.text import Language, Text, say
from ..system.code_versions import names_to_install
from .starter import starter
from .templating import render

README = "README.md"
SEED = 314_159_265  # No one grades with it by chance, so recorded answers are no help in a grade.


def course_language(exam: Exam) -> Language | None:
    """Turkish, if the instructor's own words are. English words say little: they may be the pack's."""
    table = exam.course.table
    words = [table.title, exam.assignment.title, *(rule.statement for rule in table.rules)]
    return "tr" if any(isinstance(one, str) and re.search("[ğışİĞŞ]", one) for one in words) else None


def visible_checks(terms: Terms) -> dict[str, OwnCheck]:
    exam, asked = terms.exam, terms.check_names()
    return {name: check for name, check in exam.own_checks.items() if name in asked and not check.hidden}


def handed_out(terms: Terms, starter_name: str) -> dict[str, bytes]:
    """The instructor's own files."""
    exam = terms.exam
    names = [file for check in visible_checks(terms).values() for file in check.paths]
    names += map(inside_path, exam.assignment.files)
    for place, check in enumerate(exam.assignment.checks):
        if check.hidden and inside_path(check.file) in names:
            cause = say("students get {file}, so put hidden checks in a file of their own", file=check.file)
            raise CourseError(exam.file_name, f"assignment.{exam.name}.checks[{place}].file", cause)
    for name in names:
        if name.lower() in (FILE_NAME, starter_name, PYTEST_FILE, ANSWERS_FILE, README.lower()):
            cause = say("a kit has its own {file}; give yours another name", file=name)
            raise CourseError(exam.file_name, f"assignment.{exam.name}", cause)
    return {name: exam.files[name] for name in names}


def without_empties(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_empties(item) for key, item in value.items() if item not in (None, "", [], {})}
    return list(map(without_empties, value)) if isinstance(value, list) else value


def course_file(terms: Terms, has_answers: bool) -> str:
    """It is built anew, since the instructor's has comments, other assignments and hidden checks."""
    exam = terms.exam

    def filled(words: Words) -> Words:
        text: Text = as_text(words).changed(lambda one: exam.words(Text.verbatim(one), "en"))
        return text.en if text.en == text.tr else text

    checks = [replace(check, statement=filled(check.statement)) for check in visible_checks(terms).values()]
    asked = {key for _, check in exam.checks_in(terms.parts) for key in (exam.part_of(check), check.subject)}
    assignment = replace(
        exam.assignment,
        title=filled(exam.assignment.title),
        solution=None,
        answers=ANSWERS_FILE if has_answers else None,
        points={name: points for name, points in exam.assignment.points.items() if name in asked},
        checks=checks,
        asks=[Asked(signature=one.signature, builds_on=one.builds_on) for one in exam.own_subjects.values()],
    )
    rules = [
        {"id": rule.id, "statement": filled(rule.statement), "title": filled(rule.title)}
        for rule in exam.course.table.rules
        if any(check.rule == rule.id for check in checks)
    ]
    table = {
        "format": FORMAT,
        "extends": exam.course.table.extends,
        "rule": rules,
        "assignment": {exam.name: assignment},
    }
    return tomlkit.dumps(without_empties(msgspec.to_builtins(table)))


def student_kit(terms: Terms) -> dict[str, bytes]:
    """By their paths. The starter is first."""
    exam, checks = terms.exam, terms.exam.checks_in(terms.parts)
    first = starter(exam, terms.language, terms.parts)
    files = {first.name: first.text.encode()}
    if not exam.name:
        return files
    hidden = [
        check for _, check in checks if check.id in exam.own_checks and exam.own_checks[check.id].hidden
    ]
    files |= handed_out(terms, first.name)
    files[README] = render(
        "kit.md",
        terms.language,
        exam=exam,
        file=first.name,
        packages=names_to_install(exam.assignment.needs),
        names=[subject.name for subject in exam.subjects_in(terms.parts)],
        visible=sum(check.points for _, check in checks if check not in hidden),
        hidden=sum(check.points for check in hidden),
    ).encode()
    if len(hidden) < len(checks):
        has_answers = any(check.is_trial for check in visible_checks(terms).values())
        files[FILE_NAME] = course_file(terms, has_answers).encode()
        files[PYTEST_FILE] = KIT_SETTINGS.encode()
        if has_answers:
            files[ANSWERS_FILE] = record_answers(exam, visible_checks(terms), SEED, terms.bounds()).as_bytes()
    return files
