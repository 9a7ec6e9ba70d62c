"""Fills the grade column of an instructor's own Moodle worksheet or Canvas gradebook."""

import codecs
import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..grading.classroom.roster import Student, folded
from ..grading.exam.results import Grade
from ..system.errors import InputError
from ..system.files import decode, read_bytes

MAX_MEGABYTES = 20
MOODLE_ID = ("identifier", "tanimlayici")
MOODLE_NAME = ("fullname", "tamadi", "adisoyadi", "adsoyad")
MOODLE_GRADE = ("grade", "not", "puan")
MOODLE_MAXIMUM = ("maximumgrade", "enyukseknot", "maksimumnot")
CANVAS_FIXED = re.compile(
    r"student$|(last|first)name$|id$|sis|section$|integrationid|rootaccount|notes$|.*(current|final|override)"
)
NUMBER = re.compile(r"\s*\d+([.,]\d+)?\s*")


def find_header(text: str, path: Path) -> tuple[str, list[list[str]], int]:
    """The separator, the rows, and the place of the header, which a title may stand above."""
    csv.field_size_limit(MAX_MEGABYTES * 2**20)  # Moodle puts whole essays in a cell.
    for separator in ",;\t":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        except csv.Error as error:
            raise InputError(f"{path}: not a CSV file: {error}") from error
        for place, row in enumerate(rows):
            names = set(map(folded, row))
            below = next((later for later in rows[place + 1 : place + 4] if any(later)), [""])
            moodle = names & set(MOODLE_ID) or (all(row[:3]) and re.fullmatch(r"[^\W\d]+ ?\d+", below[0]))
            if len(row) > 2 and (moodle or ("id" in names and names & {"student", "lastname"})):
                return separator, rows, place
    raise InputError(
        f"{path}: found no header of a Moodle worksheet (Identifier) or a Canvas gradebook (Student, ID)"
    )


class Gradebook:
    def __init__(self, path: Path, column: str | None) -> None:
        content = read_bytes(path, MAX_MEGABYTES)
        text = decode(content, path)
        self.path, self.mark = path, codecs.BOM_UTF8 * content.startswith(codecs.BOM_UTF8)
        self.newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        self.separator, self.rows, top = find_header(text, path)
        header = self.rows[top]
        self.names = names = list(map(folded, header))
        self.canvas = "id" in names and bool({"student", "lastname"} & set(names))
        self.id_column = next(
            (n for n, name in enumerate(names) if name in (("id",) if self.canvas else MOODLE_ID)), 0
        )
        self.name_columns = [
            n for n, name in enumerate(names) if name in (*MOODLE_NAME, "student", "lastname", "firstname")
        ]
        self.column = self.grade_column(header, column)
        self.body = [row for row in self.rows[top + 1 :] if self.lms_id(row)]
        self.possible = next((row for row in self.rows if "pointspossible" in map(folded, row)), [])
        if not self.body:
            raise InputError(f"{path}: no row has a student's id in the column {header[self.id_column]!r}")
        self.unscaled = "" in list(map(self.maximum, self.body))

    def grade_column(self, header: list[str], wanted: str | None) -> int:
        if wanted:
            titles = [folded(re.sub(r"\(\d+\)\s*$", "", title)) for title in header]
            found = [n for n, name in enumerate(self.names) if folded(wanted) in (name, titles[n])]
        elif self.canvas:
            found = [n for n, name in enumerate(self.names) if re.search(r"\(\d+\)\s*$", header[n])]
            found = found or [n for n, name in enumerate(self.names) if name and not CANVAS_FIXED.match(name)]
        else:
            found = [n for n, name in enumerate(self.names) if name in MOODLE_GRADE]
        if len(found) != 1:
            choices = ", ".join(repr(header[n]) for n in found or range(len(header)))
            raise InputError(f"{self.path}: name the grade column with --column; it is one of {choices}")
        return found[0]

    def cell(self, row: list[str], column: int) -> str:
        return row[column] if column < len(row) else ""

    def lms_id(self, row: list[str]) -> str:
        found = re.fullmatch(r"\D*(\d+)(?:[.,]0+)?\s*", self.cell(row, self.id_column))
        return found[1] if found else ""

    def name(self, row: list[str]) -> str:
        return " ".join(self.cell(row, column) for column in self.name_columns)

    def maximum(self, row: list[str]) -> str:
        """Empty if the sheet states none. Moodle keeps it after the grade, in every language."""
        named = next((n for n, name in enumerate(self.names) if name in MOODLE_MAXIMUM), None)
        if named is None and not self.canvas:
            following = self.cell(row, self.column + 1)
            return following if NUMBER.fullmatch(following) else ""
        stated = (self.cell(self.possible, self.column) if named is None else self.cell(row, named)).strip()
        if (stated or not self.canvas) and not NUMBER.fullmatch(stated):
            raise InputError(f"{self.path}: the maximum for {self.name(row)} is {stated!r}, not a number")
        return stated

    def spelled(self, row: list[str], grade: Grade) -> str:
        maximum = self.maximum(row)
        out_of = float(maximum.replace(",", ".") or 0) or grade.max_score
        text = f"{grade.score * out_of / grade.max_score:.2f}".removesuffix(".00")
        comma = "," in maximum or ("." not in maximum and self.separator == ";")
        return text.replace(".", ",") if comma else text

    def fill(self, graded: Sequence[tuple[Student, Grade]]) -> tuple[bytes, list[str]]:
        """The filled file, and what a person must look at. A name is used only where there is no LMS id."""
        rows = defaultdict(list)
        for row in self.body:
            rows[self.lms_id(row)].append(row)
            rows[name_key(self.name(row))].append(row)
        claims = Counter(student.lms_id or name_key(student.name) for student, _ in graded)
        remarks = ["the gradebook states no maximum, so scores are not scaled"] * self.unscaled
        matched = set()
        for student, grade in graded:
            key = student.lms_id or name_key(student.name)
            if len(rows[key]) != 1 or claims[key] != 1:
                remarks.append(
                    f"unmatched submission: {student.id}" + " (more than one of that name)" * bool(rows[key])
                )
                continue
            row = rows[key][0]
            matched.add(id(row))
            if grade.faulty:
                remarks.append(f"left as it was, for a fault of the grader: {student.id}")
            else:
                row += [""] * (self.column + 1 - len(row))
                row[self.column] = self.spelled(row, grade)
        remarks += [
            f"no submission: {self.name(row)} ({self.lms_id(row)})"
            for row in self.body
            if id(row) not in matched
        ]
        sheet = io.StringIO()
        csv.writer(sheet, delimiter=self.separator, lineterminator=self.newline).writerows(self.rows)
        return self.mark + sheet.getvalue().encode(), remarks


def name_key(name: str) -> str:
    """`Yılmaz, Ayşe` and `ayse_yilmaz` are one name, and no name is taken for an id."""
    return "name:" + " ".join(sorted(filter(None, map(folded, re.split(r"[\s,_.-]+", name)))))
