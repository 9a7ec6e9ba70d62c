"""An instructor's Moodle worksheet or Canvas gradebook, as a CSV file."""

import codecs
import csv
import hashlib
import io
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from ...language.labels import folded
from ...language.text import say
from ...system.errors import InputError
from ...system.files import MEGABYTE, decode, read_bytes

MAX_MEGABYTES = 20
# Titles, folded, in English and Turkish. Those that --column cannot name are in some other languages too.
MOODLE_ID = ("identifier", "tanimlayici")
MOODLE_GRADE = ("grade", "not", "puan")
MOODLE_MAXIMUM = ("maximumgrade", "enyukseknot", "maksimumnot")
MOODLE_SCALE = ("scale", "olcek")
MOODLE_GROUP = ("group", "grup", "gruppe", "groupe", "grupo", "gruppo", "groep")
MOODLE_COMMENT = ("feedbackcomments", "geribildirimyorumlari", "feedbackalskommentar")
MOODLE_STATUS = ("status", "durum")
MOODLE_CHANGEABLE = ("gradecanbechanged", "notdegistirilebilir")
MOODLE_NO = ("no", "hayir")
MOODLE_LATE = re.compile(r"\b(late|sonrası|geç|zu spät)\b", re.IGNORECASE)
NAME = ("fullname", "tamadi", "adisoyadi", "adsoyad", "student", "lastname", "firstname")
CANVAS_FIXED = re.compile(
    r"student$|(last|first)name$|id$|sis|section$|integrationid|rootaccount|notes$|.*(current|final|override)"
)
CANVAS_ASSIGNMENT = re.compile(r"\(\d+\)\s*$")
PARTICIPANT = re.compile(r"[^\W\d]\D{0,30}\d+")  # Such as `Teilnehmer/in11`.
ID = re.compile(r"(?P<title>\D*)(?P<number>\d+)(?:[.,]0+)?\s*")  # A spreadsheet may add decimals.
NUMBER = re.compile(r"-?\d+([.,]\d+)?")
GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[.,\s])\d{3}((?P=mark)\d{3})*)(?P<rest>(?!(?P=mark))[.,]\d+)?"
)
TWO_DECIMALS = re.compile(r"\d+[.,]\d\d")


@dataclass(frozen=True)
class SheetRow:
    """One student's row of the sheet."""

    place: int
    lms_id: str
    title: str  # What stands before the id: `Participant`, which is the name under blind marking.
    name: str
    group: str
    grade: str
    number: float | None  # The grade, unless the cell is empty or holds a word.
    maximum: float  # 0 if the sheet states none.
    decimal_mark: str
    comment: str
    late: bool
    graded_on: str  # Moodle's "Last modified (grade)", if it is a date.
    is_locked: bool = False  # Moodle takes no grade for it from a worksheet.

    @property
    def is_empty(self) -> bool:
        return self.grade in ("", "-")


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
            raise InputError(say("{path}: not a CSV file: {error}", path=path, error=error)) from error
        for place, cells in enumerate(lines):
            if is_header(cells, lines[place + 1 : place + 4]):
                return separator, lines, place
    raise InputError(
        say(
            "{path}: found no header of a Moodle worksheet (Identifier) or a Canvas gradebook (Student, ID)",
            path=path,
        )
    )


class Sheet:
    def __init__(self, path: Path, column: str | None) -> None:
        content = read_bytes(path, MAX_MEGABYTES)
        text = decode(content, path)
        self.path = path
        # A later export with the same bytes is another one: a grade may have been changed and put back.
        self.stamp = hashlib.sha256(content + str(path.stat().st_mtime_ns).encode()).hexdigest()[:16]
        self.mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        self.newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        self.separator, self.lines, top = find_header(text, path)
        self.header = self.lines[top]
        self.titles = list(map(folded, self.header))
        self.is_canvas = is_canvas_header(self.titles)
        self.id_column = self.titled(("id",) if self.is_canvas else MOODLE_ID) or 0
        self.grade_column = self.find_grade_column(column)
        self.column_key = self.find_column_key()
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
            raise InputError(
                say(
                    "{path}: name the grade column with --column; it is one of {choices}",
                    path=self.path,
                    choices=choices,
                )
            )
        if cell(self.titles, found[0] + 1) in MOODLE_SCALE:
            raise InputError(
                say("{path}: the assignment is graded on a scale; set it to points in Moodle", path=self.path)
            )
        return found[0]

    def find_column_key(self) -> str:
        """A name for the grade column that outlasts a new title in Canvas, and another language in Moodle."""
        if not self.is_canvas:
            return "moodle"
        numbered = CANVAS_ASSIGNMENT.search(self.header[self.grade_column])
        return folded(numbered[0]) if numbered else self.titles[self.grade_column]

    def date_column(self) -> int | None:
        """In any language, Moodle's last title with brackets is "Last modified (grade)"."""
        bracketed = [n for n, title in enumerate(self.header) if title.strip().endswith(")")]
        return bracketed[-1] if bracketed and not self.is_canvas else None

    def ungrouped(self, text: str) -> str | None:
        """The number without marks between thousands, or None if `1,000` could as well mean one.

        Moodle writes no such marks. Canvas does, and its decimal comma goes with semicolons.
        """
        found = GROUPED.fullmatch(text)
        if not found:
            return text
        if not found["rest"] and NUMBER.fullmatch(text):
            if not self.is_canvas:
                return text
            if found["mark"] == self.usual_decimal_mark:
                return None
        return found["whole"].replace(found["mark"], "") + (found["rest"] or "")

    @property
    def usual_decimal_mark(self) -> str:
        return "," if self.separator == ";" else "."

    def number(self, text: str) -> float | None:
        plain = self.ungrouped(text) or ""
        return float(plain.replace(",", ".")) if NUMBER.fullmatch(plain) else None

    def require_maximum(self, text: str, who: str) -> None:
        if self.ungrouped(text) is None:
            cause = say(
                "{path}: the maximum '{text}' is ambiguous; write it with two decimals",
                path=self.path,
                text=text,
            )
            raise InputError(cause)
        if self.number(text) is None:
            cause = say(
                "{path}: the maximum for {who} is '{text}', not a number", path=self.path, who=who, text=text
            )
            raise InputError(cause)

    def read_rows(self, top: int) -> list[SheetRow]:
        ids = {}
        for place in range(top + 1, len(self.lines)):
            if found := ID.fullmatch(cell(self.lines[place], self.id_column)):
                ids[place] = found
        if not ids:
            title = self.header[self.id_column]
            raise InputError(
                say("{path}: no row has a student's id in the column '{title}'", path=self.path, title=title)
            )
        name_columns = [n for n, title in enumerate(self.titles) if title in NAME] or [self.id_column + 1]
        group_column, status_column = self.titled(MOODLE_GROUP), self.titled(MOODLE_STATUS)
        date_column, changeable_column = self.date_column(), self.titled(MOODLE_CHANGEABLE)
        maxima = [text.strip() for text in self.maxima(list(ids))]
        has_maxima, rows = any(maxima), []
        for (place, found), maximum in zip(ids.items(), maxima):
            cells = self.lines[place]
            name = " ".join(cell(cells, column).strip() for column in name_columns)
            grade, date = cell(cells, self.grade_column).strip(), cell(cells, date_column)
            if has_maxima:
                self.require_maximum(maximum, name)
            decimal_mark = re.search("[.,]", self.ungrouped(maximum) or "")
            row = SheetRow(
                place=place,
                lms_id=found["number"],
                title=found["title"].strip(),
                name=name,
                group=cell(cells, group_column).strip(),
                grade=grade,
                number=self.number(grade),
                maximum=self.number(maximum) or 0,
                decimal_mark=decimal_mark[0] if decimal_mark else self.usual_decimal_mark,
                comment=cell(cells, self.comment_column),
                late=bool(MOODLE_LATE.search(cell(cells, status_column))),
                graded_on=date if re.search(r"\d:\d\d", date) else "",
                is_locked=folded(cell(cells, changeable_column)) in MOODLE_NO,
            )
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
