"""grades.csv, by part and by rule."""

import csv
import io
from collections.abc import Sequence

from ...grading.classroom.attention import Graded
from ...grading.exam.results import Grade
from ...pack.exam import Exam

FORMULA = tuple("=+-@＝＋－＠")


def as_text(cell: str) -> str:
    """A cell that a spreadsheet would not take for a formula."""
    if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(FORMULA):
        return f"'{cell}"
    return cell


def rules_in(grade: Grade, exam: Exam) -> list[str]:
    return [rule for rule in exam.rules if rule in grade.totals("rule")]


def grades_csv(graded: Sequence[Graded], exam: Exam, separator: str) -> str:
    """Points are whole numbers, so no decimal mark depends on the locale."""
    parts, rules = list(graded[0].grade.totals("part")), rules_in(graded[0].grade, exam)
    sheet = io.StringIO()
    writer = csv.writer(sheet, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["id", "lms_id", "score", "max_score", *parts, *rules, "grader_fault", "in_doubt"])
    for one in graded:
        grade = one.grade
        by_part, by_rule = grade.totals("part"), grade.totals("rule")
        points = [by_part[part][0] for part in parts] + [by_rule[rule][0] for rule in rules]
        flags = [int(grade.faulty), int(one.attention is not None)]
        writer.writerow(
            [as_text(grade.id), one.student.lms_id, grade.score, grade.max_score, *points, *flags]
        )
    return sheet.getvalue()
