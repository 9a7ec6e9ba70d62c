"""grades.csv, by part and by rule."""

import csv
import io
from collections.abc import Sequence

from ..grading.classroom.roster import Student
from ..grading.exam.results import Grade
from ..pack.loader import Pack


def as_text(cell: str) -> str:
    """A spreadsheet takes a cell that opens with one of these as a formula."""
    return (
        f"'{cell}"
        if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
        else cell
    )


def rules_in(grade: Grade, pack: Pack) -> list[str]:
    return [rule for rule in pack.rules if rule in grade.totals("rule")]


def grades_csv(graded: Sequence[tuple[Student, Grade]], pack: Pack, separator: str) -> str:
    """Points are whole numbers, so no decimal mark depends on the locale."""
    parts, rules = list(graded[0][1].totals("part")), rules_in(graded[0][1], pack)
    sheet = io.StringIO()
    writer = csv.writer(sheet, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["id", "lms_id", "score", "max_score", *parts, *rules, "grader_fault"])
    for student, grade in graded:
        totals = grade.totals("part") | grade.totals("rule")
        points = [totals[key][0] for key in (*parts, *rules)]
        writer.writerow(
            [as_text(grade.id), student.lms_id, grade.score, grade.max_score, *points, int(grade.faulty)]
        )
    return sheet.getvalue()
