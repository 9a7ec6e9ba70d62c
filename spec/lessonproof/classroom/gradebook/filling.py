"""Puts each grade in its student's row of a sheet, where there is no doubt whose row that is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ...grading.exam.results import Grade
from ...language.text import Language, say
from ..attention import Attention, Graded
from ..marks import Final, rounded_points
from ..record import CellHistory, Written
from ..roster import Student
from .cells import SIGNATURE, after_looking, after_writing, bare_comment, our_comment
from .matching import matches
from .sheet import Sheet, SheetRow

# Which filled cells take the new grade: none, those that hold a grade of ours, or all that hold a number.
Overwrite = Literal["none", "ours", "all"]


@dataclass(frozen=True)
class Gradebook:
    content: bytes
    attention: list[Attention]
    # By the id of each submission whose grade is sure, and surely theirs.
    recipients: dict[str, list[SheetRow]]
    filled: int
    replaced: int  # Of the filled cells, those that held another grade.
    cells: dict[str, CellHistory]  # For the record, by the id of the row.


def scaled(score: float, max_score: int, row: SheetRow) -> float:
    return rounded_points(score * (row.maximum or max_score) / max_score)


def spelled(grade: float, row: SheetRow) -> str:
    return f"{grade:.2f}".removesuffix(".00").replace(".", row.decimal_mark)


def comment(final: Final, language: Language) -> str:
    grade = final.computed
    text = f"{SIGNATURE} {final.score}/{final.max_score}"
    if final.has_manual_side:
        text += f" ({say('computed')[language]} {grade.score}/{grade.max_score})"
    if rules := grade.broken_rules:
        return f"{text}. {say('Rules to look at: {rules}.', rules=', '.join(rules))[language]}"
    return f"{text}."


def may_be_skipped(sheet: Sheet, rows: Sequence[SheetRow]) -> Attention:
    """Moodle's importer holds its own date against the row's, which it can read in English only."""
    names = ", ".join(row.name for row in rows)
    box = say(
        "Allow updating records that have been modified more recently in Moodle than in the spreadsheet"
    )
    if "identifier" in sheet.titles:
        message = say(
            "Moodle will skip {names} if their grade was changed there after the worksheet's date, "
            'unless you tick "{box}". Export it again instead, so that no such change is lost',
            names=names,
            box=box,
        )
    else:
        message = say(
            "Moodle may skip {names}: their grade has a date, which it can read in English only. "
            'If nobody has graded there since the export, tick "{box}" when you upload',
            names=names,
            box=box,
        )
    return Attention("may_be_skipped", message)


class Filler:
    """Decides for each cell whether to write the grade, or to leave it and ask for attention."""

    def __init__(
        self, sheet: Sheet, cells: Mapping[str, CellHistory], overwrite: Overwrite, language: Language
    ) -> None:
        self.sheet, self.overwrite, self.language = sheet, overwrite, language
        self.cells = dict(cells)
        for row in sheet.rows:
            self.cells[row.lms_id] = after_looking(cells.get(row.lms_id, CellHistory()), row, sheet.stamp)
        self.changes: dict[tuple[int, int], str] = {}
        self.attention: list[Attention] = []
        self.filled = 0
        self.altered: list[SheetRow] = []

    def may_write(self, row: SheetRow, grade: float) -> bool:
        if row.is_empty:
            return True
        if row.number is None or self.overwrite == "none":  # A word, such as EX for excused, always stays.
            return False
        return not self.cells[row.lms_id].theirs or (self.overwrite == "all" and row.number != grade)

    def offer(self, one: Graded, row: SheetRow) -> None:
        grade = scaled(one.final.score, one.final.max_score, row)
        text, cell = spelled(grade, row), self.cells[row.lms_id]
        if row.is_locked:
            if row.number != grade:
                message = say(
                    "locked in Moodle, so left as it is: {who}, who earned {text}. "
                    "Unlock it, and export again",
                    who=row.name,
                    text=text,
                )
                self.attention.append(Attention("cell_locked", message, one.student.id))
            return
        if not self.may_write(row, grade):
            if row.number != grade:
                message = say(
                    "left as {cell}: {who}, who earned {text}", cell=row.grade, who=row.name, text=text
                )
                self.attention.append(Attention("cell_kept", message, one.student.id))
            return
        if row.is_empty and cell.theirs:
            message = say(
                "filled in, though an earlier export had {cell} there: {who}. "
                "If this export is the older one, export again",
                cell=cell.theirs,
                who=row.name,
            )
            self.attention.append(Attention("cell_emptied", message, one.student.id))
        self.changes[row.place, self.sheet.grade_column] = text
        self.filled += 1
        if row.number != grade:
            self.altered.append(row)
        remark = ""
        if self.sheet.comment_column is not None and (our_comment(row) or not bare_comment(row)):
            remark = self.changes[row.place, self.sheet.comment_column] = comment(one.final, self.language)
        self.cells[row.lms_id] = after_writing(cell, grade, remark)


def fill(
    sheet: Sheet,
    graded: Sequence[Graded],
    cells: Mapping[str, CellHistory],
    overwrite: Overwrite,
    language: Language,
) -> Gradebook:
    """`cells` is what the record knows of this sheet's grade column."""
    found = matches(sheet, [one.student for one in graded])
    filler = Filler(sheet, cells, overwrite, language)
    attention, recipients = [], {}
    for one, match in zip(graded, found):
        if match.problem:
            message = say("unmatched submission: {who}: {why}", who=one.student.id, why=match.problem)
            attention.append(Attention("unmatched", message, one.student.id))
        elif not one.attention:
            recipients[one.student.id] = match.rows
            for row in match.rows:
                filler.offer(one, row)
    attention += filler.attention
    if dated := [row for row in filler.altered if row.graded_on]:
        attention.append(may_be_skipped(sheet, dated))
    if not all(row.maximum for row in sheet.rows):
        attention.append(
            Attention("unscaled", say("the gradebook states no maximum, so scores are not scaled"))
        )
    claimed = {row.place for match in found for row in match.rows}
    attention += [no_submission(row) for row in sheet.rows if row.place not in claimed]
    replaced = sum(not row.is_empty for row in filler.altered)
    return Gradebook(
        sheet.with_cells(filler.changes), attention, recipients, filler.filled, replaced, filler.cells
    )


def no_submission(row: SheetRow) -> Attention:
    return Attention("no_submission", say("no submission: {who} ({number})", who=row.name, number=row.lms_id))


def cells_shown_by(
    sheet: Sheet, students: Sequence[Student], grades: Mapping[str, Grade]
) -> dict[str, CellHistory]:
    """What a run that kept no record wrote into `sheet`: the cells that hold the grades which it stored."""
    cells = {}
    for student, match in zip(students, matches(sheet, students)):
        if match.problem or not (grade := grades.get(student.id)):
            continue
        for row in match.rows:
            if row.number == (written := scaled(grade.score, grade.max_score, row)):
                cells[row.lms_id] = CellHistory([Written(written, our_comment(row))])
    return cells
