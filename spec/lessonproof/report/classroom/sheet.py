"""An instructor's Moodle worksheet or Canvas gradebook, as a CSV file."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from ...grading.classroom.names import folded
from ...system.errors import InputError
from ...system.files import MEGABYTE, decode, read_bytes

MAX_MEGABYTES = 20
# Titles, folded, in English and Turkish.
MOODLE_ID = ("identifier", "tanimlayici")
MOODLE_GRADE = ("grade", "not", "puan")
MOODLE_MAXIMUM = ("maximumgrade", "enyukseknot", "maksimumnot")
MOODLE_SCALE = ("scale", "olcek")
MOODLE_GROUP = ("group", "grup")
MOODLE_COMMENT = ("feedbackcomments", "geribildirimyorumlari")
NAME = ("fullname", "tamadi", "adisoyadi", "adsoyad", "student", "lastname", "firstname")
CANVAS_FIXED = re.compile(
    r"student$|(last|first)name$|id$|sis|section$|integrationid|rootaccount|notes$|.*(current|final|override)"
)
CANVAS_ASSIGNMENT = re.compile(r"\(\d+\)\s*$")
PARTICIPANT = re.compile(r"[^\W\d]+ ?\d+")
ID = re.compile(r"(?P<title>\D*)(?P<number>\d+)(?:[.,]0+)?\s*")  # A spreadsheet may add decimals.
NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")
TWO_DECIMALS = re.compile(r"\d+[.,]\d\d")


@dataclass(frozen=True)
class Row:
    """One student's."""

    place: int
    lms_id: str
    title: str  # What stands before the id: `Participant`, which is the name under blind marking.
    name: str
    group: str
    grade: str
    maximum: str  # Empty if the sheet states none.
    comment: str


def cell(cells: list[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def is_canvas_header(titles: Collection[str]) -> bool:
    return "id" in titles and ("student" in titles or "lastname" in titles)


def is_header(cells: list[str], below: list[list[str]]) -> bool:
    titles = set(map(folded, cells))
    if len(cells) < 3:
        return False
    if is_canvas_header(titles) or titles & set(MOODLE_ID):
        return True
    # In a language that we do not know, Moodle's first student still opens with a word and a number.
    first = next((later[0] for later in below if any(later)), "")
    return all(cells[:3]) and bool(PARTICIPANT.fullmatch(first))


def find_header(text: str, path: Path) -> tuple[str, list[list[str]], int]:
    """The separator, the lines, and the place of the header, which a title may stand above."""
    csv.field_size_limit(MAX_MEGABYTES * MEGABYTE)  # Moodle puts whole essays in a cell.
    for separator in ",;\t":
        try:
            lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        except csv.Error as error:
            raise InputError(f"{path}: not a CSV file: {error}") from error
        for place, cells in enumerate(lines):
            if is_header(cells, lines[place + 1 : place + 4]):
                return separator, lines, place
    raise InputError(
        f"{path}: found no header of a Moodle worksheet (Identifier) or a Canvas gradebook (Student, ID)"
    )


class Sheet:
    def __init__(self, path: Path, column: str | None) -> None:
        content = read_bytes(path, MAX_MEGABYTES)
        text = decode(content, path)
        self.path = path
        self.mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        self.newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        self.separator, self.lines, top = find_header(text, path)
        self.header = self.lines[top]
        self.titles = list(map(folded, self.header))
        self.is_canvas = is_canvas_header(self.titles)
        self.id_column = self.titled(("id",) if self.is_canvas else MOODLE_ID) or 0
        self.grade_column = self.find_grade_column(column)
        self.comment_column = self.titled(MOODLE_COMMENT)
        self.rows = self.read_rows(top)

    def titled(self, titles: Collection[str]) -> int | None:
        return next((column for column, title in enumerate(self.titles) if title in titles), None)

    def find_grade_column(self, wanted: str | None) -> int:
        columns = range(len(self.header))
        if wanted:
            bare = [folded(CANVAS_ASSIGNMENT.sub("", title)) for title in self.header]
            found = [n for n in columns if folded(wanted) in (self.titles[n], bare[n])]
        elif self.is_canvas:
            numbered = [n for n in columns if CANVAS_ASSIGNMENT.search(self.header[n])]
            found = numbered or [
                n for n in columns if self.titles[n] and not CANVAS_FIXED.match(self.titles[n])
            ]
        else:
            found = [n for n in columns if self.titles[n] in MOODLE_GRADE]
        if len(found) != 1:
            choices = ", ".join(repr(self.header[n]) for n in found or columns)
            raise InputError(f"{self.path}: name the grade column with --column; it is one of {choices}")
        if cell(self.titles, found[0] + 1) in MOODLE_SCALE:
            raise InputError(f"{self.path}: the assignment is graded on a scale; set it to points in Moodle")
        return found[0]

    def read_rows(self, top: int) -> list[Row]:
        ids = {}
        for place in range(top + 1, len(self.lines)):
            if found := ID.fullmatch(cell(self.lines[place], self.id_column)):
                ids[place] = found
        if not ids:
            title = self.header[self.id_column]
            raise InputError(f"{self.path}: no row has a student's id in the column {title!r}")
        name_columns = [n for n, title in enumerate(self.titles) if title in NAME] or [self.id_column + 1]
        group_column, maxima = self.titled(MOODLE_GROUP), self.maxima(list(ids))
        rows = []
        for (place, found), maximum in zip(ids.items(), maxima):
            cells = self.lines[place]
            row = Row(
                place=place,
                lms_id=found["number"],
                title=found["title"].strip(),
                name=" ".join(cell(cells, column).strip() for column in name_columns),
                group=cell(cells, group_column).strip(),
                grade=cell(cells, self.grade_column).strip(),
                maximum=maximum.strip(),
                comment=cell(cells, self.comment_column),
            )
            if any(maxima) and not NUMBER.fullmatch(row.maximum):
                raise InputError(f"{self.path}: the maximum for {row.name} is {row.maximum!r}, not a number")
            rows.append(row)
        return rows

    def maxima(self, places: list[int]) -> list[str]:
        if self.is_canvas:
            possible = next((cells for cells in self.lines if "pointspossible" in map(folded, cells)), [])
            return [cell(possible, self.grade_column)] * len(places)
        if (column := self.titled(MOODLE_MAXIMUM)) is not None:
            return [cell(self.lines[place], column) for place in places]
        # In a language that we do not know, it follows the grade: one figure for all, with two decimals.
        following = [cell(self.lines[place], self.grade_column + 1) for place in places]
        foreign = self.titled(MOODLE_ID) is None
        if foreign and len(set(following)) == 1 and TWO_DECIMALS.fullmatch(following[0]):
            return following
        return [""] * len(places)

    def with_cells(self, changes: Mapping[tuple[int, int], str]) -> bytes:
        """The file, with the cells at these places and columns changed."""
        lines = [list(cells) for cells in self.lines]
        for (place, column), text in changes.items():
            lines[place] += [""] * (column + 1 - len(lines[place]))
            lines[place][column] = text
        written = io.StringIO()
        csv.writer(written, delimiter=self.separator, lineterminator=self.newline).writerows(lines)
        return self.mark + written.getvalue().encode()
