"""Puts each grade in its student's row of a sheet, where there is no doubt whose row that is."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ...grading.classroom.attention import Attention, Graded
from ...grading.classroom.names import agree, folded, name_words
from ...grading.classroom.roster import Student
from ...grading.exam.results import Grade
from ...language.messages import say
from ...language.text import Language, Text
from .pages import broken_rules
from .sheet import NUMBER, Row, Sheet

EMPTY = ("", "-")
SIGNATURE = "lessonproof:"
OUR_COMMENT = re.compile(rf"(<p>)?{SIGNATURE} \d+/\d+\.( [^.<:]+: [\w, -]+\.)?(</p>)?")  # Moodle adds tags.


@dataclass(frozen=True)
class Match:
    rows: list[Row]  # Several for a team.
    problem: Text | None = None  # Why the grade cannot go to these rows, or to any.


@dataclass(frozen=True)
class Gradebook:
    content: bytes
    attention: list[Attention]
    recipients: dict[str, list[Row]]  # By the id of each submission whose grade is sure, and surely theirs.
    filled: int
    replaced: int  # Of the filled cells, those that held another grade.


class Matcher:
    def __init__(self, rows: list[Row]) -> None:
        self.by_id: dict[str, list[Row]] = defaultdict(list)
        self.by_name: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        self.by_group: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            self.by_id[row.lms_id].append(row)
            self.by_name[tuple(name_words(row.name))].append(row)
            if folded(row.group):
                self.by_group[folded(row.group)].append(row)

    def match(self, student: Student) -> Match:
        if student.moodle_folder and (members := self.by_group.get(folded(student.name))):
            if len({row.group for row in members}) > 1:
                return Match(members, say("several groups have that name"))
            return Match(members)
        if student.lms_id:
            rows = self.by_id.get(student.lms_id, [])
        else:
            rows = self.by_name.get(tuple(name_words(student.name)), [])
        if not rows:
            return Match([], say("the gradebook has no row for it"))
        if len(rows) > 1:
            return Match(rows, say("several rows fit it"))
        (row,) = rows
        # A number alone proves nothing: it may be a group's, another course's, or no id at all.
        if not agree(student.name, row.name) and not is_blind(student, row):
            return Match([], say("its number, {number}, is that of {name}", number=row.lms_id, name=row.name))
        return Match(rows)


def is_blind(student: Student, row: Row) -> bool:
    """Before Moodle 4.1, a team's name stands before each member's."""
    return bool(row.title) and folded(student.name.rpartition("-")[2]) == folded(row.title)


def matches(sheet: Sheet, students: Sequence[Student]) -> list[Match]:
    found = list(map(Matcher(sheet.rows).match, students))
    claims = Counter(row.place for match in found for row in match.rows)
    contested = say("another submission fits the same row")
    return [
        Match(match.rows, contested) if any(claims[row.place] > 1 for row in match.rows) else match
        for match in found
    ]


def number(text: str) -> float:
    return float(text.replace(",", ".") or 0)


def scaled(grade: Grade, row: Row, separator: str) -> str:
    """With the decimal mark of the sheet's maximum, or else the one that goes with its separator."""
    out_of = number(row.maximum) or grade.max_score
    text = f"{grade.score * out_of / grade.max_score:.2f}".removesuffix(".00")
    if "," in row.maximum or ("." not in row.maximum and separator == ";"):
        return text.replace(".", ",")
    return text


def comment(grade: Grade, language: Language) -> str:
    score = f"{SIGNATURE} {grade.score}/{grade.max_score}."
    rules = broken_rules(grade)
    if not rules:
        return score
    return f"{score} {say('Rules to look at: {rules}.', rules=', '.join(rules))[language]}"


def fill(sheet: Sheet, graded: Sequence[Graded], keep_grades: bool, language: Language) -> Gradebook:
    found = matches(sheet, [one.student for one in graded])
    attention, recipients = [], {}
    for one, match in zip(graded, found):
        if match.problem:
            message = say("unmatched submission: {who}: {why}", who=one.student.id, why=match.problem)
            attention.append(Attention("unmatched", message, one.student.id))
        elif not one.attention:
            recipients[one.student.id] = match.rows

    changes: dict[tuple[int, int], str] = {}
    filled = replaced = 0
    for one in graded:
        for row in recipients.get(one.student.id, []):
            text, is_empty = scaled(one.grade, row, sheet.separator), row.grade in EMPTY
            if not is_empty and not NUMBER.fullmatch(row.grade):  # Such as EX, for excused.
                message = say(
                    "left as {cell}: {who}, who earned {text}", cell=row.grade, who=row.name, text=text
                )
                attention.append(Attention("cell_kept", message, one.student.id))
            elif is_empty or not keep_grades:
                changes[row.place, sheet.grade_column] = text
                filled += 1
                if not is_empty and number(row.grade) != number(text):
                    replaced += 1
                if sheet.comment_column is not None and may_replace(row.comment):
                    changes[row.place, sheet.comment_column] = comment(one.grade, language)

    if not all(number(row.maximum) for row in sheet.rows):
        attention.append(
            Attention("unscaled", say("the gradebook states no maximum, so scores are not scaled"))
        )
    claimed = {row.place for match in found for row in match.rows}
    attention += [no_submission(row) for row in sheet.rows if row.place not in claimed]
    return Gradebook(sheet.with_cells(changes), attention, recipients, filled, replaced)


def may_replace(old_comment: str) -> bool:
    return not old_comment.strip() or bool(OUR_COMMENT.fullmatch(old_comment.strip()))


def no_submission(row: Row) -> Attention:
    return Attention("no_submission", say("no submission: {who} ({number})", who=row.name, number=row.lms_id))
