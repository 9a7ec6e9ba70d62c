"""All that a class run reports, as files by their names in `--out`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

from ...grading.classroom.attention import Attention, Concern, Graded, ignored
from ...grading.classroom.roster import Student
from ...grading.exam.results import Grade, as_json
from ...grading.exam.terms import Terms
from ..feedback import UNCONFINED
from .gradebook import Gradebook
from .moodle_zip import feedback_zip, moodle_folders
from .pages import class_page, page_name, student_page
from .spreadsheet import grades_csv

GRADES, EXCEL, RESULTS, INDEX = "grades.csv", "grades-excel-tr.csv", "results.json", "index.html"
GRADEBOOK, MOODLE_ZIP = "gradebook.csv", "feedback.zip"


def page_path(student: str) -> str:
    return f"feedback/{page_name(student)}"


def file_names(students: Sequence[Student], with_gradebook: bool) -> list[str]:
    """What may be written, known before anyone is graded."""
    names = [GRADES, EXCEL, RESULTS, INDEX, *(page_path(student.id) for student in students)]
    if with_gradebook:
        names.append(GRADEBOOK)
    if any(student.moodle_folder for student in students):
        names.append(MOODLE_ZIP)
    return names


@dataclass(frozen=True)
class ClassReport:
    graded: list[Graded]
    ignored: list[str]
    gradebook: Gradebook | None
    terms: Terms
    versions: dict[str, str]

    @property
    def grades(self) -> list[Grade]:
        return [one.grade for one in self.graded]

    @cached_property
    def attention(self) -> list[Attention]:
        found = [one.attention for one in self.graded if one.attention]
        found += map(ignored, self.ignored)
        if self.gradebook:
            found += self.gradebook.attention
        if any(grade.confinement == "none" and not grade.faulty for grade in self.grades):
            found.append(Attention("unconfined", UNCONFINED))
        return sorted(found, key=lambda one: get_args(Concern).index(one.kind))

    def results(self) -> dict[str, Any]:
        attention = [
            {"kind": one.kind, "student": one.student, "message": one.message[self.terms.language]}
            for one in self.attention
        ]
        results = as_json(self.terms.seed, self.grades, self.terms.spec)
        return results | {"versions": self.versions, "attention": attention}

    def moodle_pages(self) -> dict[str, str]:
        pages = {}
        for one in self.graded:
            if one.attention or (self.gradebook and one.student.id not in self.gradebook.recipients):
                continue
            rows = self.gradebook.recipients[one.student.id] if self.gradebook else None
            for folder in moodle_folders(one.student, rows):
                pages[folder] = student_page(one.grade, self.terms, class_page=None)
        return pages

    def files(self) -> dict[str, bytes]:
        pack = self.terms.spec
        texts = {page_path(one.id): student_page(one, self.terms, f"../{INDEX}") for one in self.grades}
        texts[GRADES] = grades_csv(self.graded, pack, ",")
        texts[EXCEL] = "\N{BYTE ORDER MARK}" + grades_csv(self.graded, pack, ";")
        texts[INDEX] = class_page(self.grades, self.terms, self.attention)
        texts[RESULTS] = json.dumps(self.results(), ensure_ascii=False, indent=1) + "\n"
        files = {name: text.encode(errors="backslashreplace") for name, text in texts.items()}
        if self.gradebook:
            files[GRADEBOOK] = self.gradebook.content
        if pages := self.moodle_pages():
            files[MOODLE_ZIP] = feedback_zip(pages)
        return files
