"""All that a class run reports, as files by their names in `--out`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from ...classroom.attention import Attention, Graded, attention_list, is_settled
from ...classroom.changes import GradeChange
from ...classroom.gradebook.filling import Gradebook
from ...classroom.roster import Student
from ...grading.exam.results import Grade, as_json
from ...grading.exam.terms import Terms
from .moodle_zip import feedback_zip, moodle_folders
from .pages import class_page, page_name, student_page
from .spreadsheet import grades_csv, marks_csv

GRADES, EXCEL, RESULTS, INDEX = "grades.csv", "grades-excel-tr.csv", "results.json", "index.html"
GRADEBOOK, MOODLE_ZIP, TO_MARK = "gradebook.csv", "feedback.zip", "to-mark.csv"
BOM = "\N{BYTE ORDER MARK}"  # Excel needs it to read UTF-8.


def page_path(student: str) -> str:
    return f"feedback/{page_name(student)}"


def file_names(students: Sequence[Student], with_gradebook: bool, with_marks_sheet: bool) -> list[str]:
    """What may be written, known before anyone is graded."""
    names = [GRADES, EXCEL, RESULTS, INDEX, *(page_path(student.id) for student in students)]
    if with_gradebook:
        names.append(GRADEBOOK)
    if with_gradebook and any(student.moodle_folder for student in students):
        names.append(MOODLE_ZIP)
    if with_marks_sheet:
        names.append(TO_MARK)
    return names


@dataclass(frozen=True)
class ClassReport:
    graded: list[Graded]
    of_the_download: list[Attention]
    changes: list[GradeChange] | None  # None on the first run.
    gradebook: Gradebook | None
    terms: Terms
    versions: dict[str, str]
    with_marks_sheet: bool

    @property
    def grades(self) -> list[Grade]:
        return [one.grade for one in self.graded]

    @cached_property
    def attention(self) -> list[Attention]:
        return attention_list(
            self.graded, [*self.of_the_download, *(self.gradebook.attention if self.gradebook else ())]
        )

    def results(self) -> dict[str, Any]:
        language = self.terms.language
        attention = [
            {"kind": one.kind, "student": one.student, "message": one.message[language]}
            for one in self.attention
        ]
        changes = [
            {
                "student": one.student,
                "before": one.before,
                "after": one.after,
                "message": one.message[language],
            }
            for one in self.changes or []
        ]
        results = as_json(self.terms.seed, self.grades, self.terms.exam)
        for submission, one in zip(results["submissions"], self.graded):
            submission |= {
                "score": one.final.score,
                "max_score": one.final.max_score,
                "computed_score": one.grade.score,
                "computed_max_score": one.grade.max_score,
                "marks": msgspec.to_builtins(one.final.marks),
                "finished": not one.attention,
                "late": one.student.late,
            }
        return results | {"versions": self.versions, "attention": attention, "changes": changes}

    def page_of(self, one: Graded) -> str:
        return student_page(one.final, self.terms, one.student.late, is_settled(one, self.attention))

    def moodle_pages(self) -> dict[str, str]:
        recipients = self.gradebook.recipients if self.gradebook else {}
        return {
            folder: self.page_of(one)
            for one in self.graded
            if one.student.id in recipients
            for folder in moodle_folders(one.student, recipients[one.student.id])
        }

    def files(self) -> dict[str, bytes]:
        exam = self.terms.exam
        texts = {page_path(one.student.id): self.page_of(one) for one in self.graded}
        texts[GRADES] = grades_csv(self.graded, exam, ",")
        texts[EXCEL] = BOM + grades_csv(self.graded, exam, ";")
        texts[INDEX] = class_page(self.graded, self.terms, self.attention, self.changes)
        texts[RESULTS] = json.dumps(self.results(), ensure_ascii=False, indent=1) + "\n"
        if self.with_marks_sheet:
            texts[TO_MARK] = BOM + marks_csv(self.graded, ";" if self.terms.language == "tr" else ",")
        files = {name: text.encode(errors="backslashreplace") for name, text in texts.items()}
        if self.gradebook:
            files[GRADEBOOK] = self.gradebook.content
        if pages := self.moodle_pages():
            files[MOODLE_ZIP] = feedback_zip(pages)
        return files
