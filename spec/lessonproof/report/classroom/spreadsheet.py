"""grades.csv, by part and by rule, and the sheet for marking by hand."""

import csv
import io
from collections.abc import Iterable, Sequence

from ...classroom.attention import Graded
from ...classroom.marks import COLUMNS, as_plain_cell
from ...course.exam import Exam
from ...grading.exam.results import Grade


def rules_in(grade: Grade, exam: Exam) -> list[str]:
    return [rule for rule in exam.rules if rule in grade.totals("rule")]


def csv_text(rows: Iterable[Sequence[str | float | None]], separator: str) -> str:
    """Semicolons go with decimal commas."""

    def cell(value: str | float | None) -> str | float:
        if isinstance(value, float) and separator == ";":
            return str(value).replace(".", ",")
        return as_plain_cell(value) if isinstance(value, str) else "" if value is None else value

    sheet = io.StringIO()
    writer = csv.writer(sheet, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(cell, row) for row in rows)
    return sheet.getvalue()


def grades_csv(graded: Sequence[Graded], exam: Exam, separator: str) -> str:
    items, rules = list(graded[0].final.items), rules_in(graded[0].grade, exam)
    titles = ["grader_fault", "in_doubt", "computed_score", "computed_max_score", "finished", "late"]
    rows: list[Sequence[str | float | None]] = [
        ["id", "lms_id", "score", "max_score", *items, *rules, *titles]
    ]
    for one in graded:
        grade, final, by_rule = one.grade, one.final, one.grade.totals("rule")
        rows.append(
            [
                *(grade.id, one.student.lms_id, final.score, final.max_score),
                *(earned for earned, _ in final.items.values()),
                *(by_rule[rule][0] for rule in rules),
                *(int(grade.faulty), int(one.in_doubt), grade.score, grade.max_score),
                *(int(not one.attention), int(one.student.late)),
            ]
        )
    return csv_text(rows, separator)


def marks_csv(graded: Sequence[Graded], separator: str) -> str:
    """Every mark so far and an empty row for each that is missing, so that it can replace the marks file."""
    rows: list[Sequence[str | float | None]] = [COLUMNS]
    for one in graded:
        rows += [(one.student.id, item, mark.points, mark.comment) for item, mark in one.final.marks.items()]
        rows += [(one.student.id, item, None, "") for item in one.final.unmarked]
    return csv_text(rows, separator)
