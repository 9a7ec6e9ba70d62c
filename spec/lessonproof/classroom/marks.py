"""The instructor's own points: a CSV file of `id,item,points,comment`, and the grade that they make."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

from ..grading.exam.results import Grade
from ..grading.exam.terms import Terms
from ..language.text import Text, say, shorten
from ..system.errors import InputError
from ..system.files import MEGABYTE, decode, error_at, read_bytes

TOTAL = "total"
COLUMNS = ("id", "item", "points", "comment")
MAX_MEGABYTES = 20
POINTS = re.compile(r"[0-9]{1,6}([.,][0-9]{1,2})?")  # With three decimals it could be a thousand.
FORMULA = tuple("=+-@＝＋－＠")


class HandMark(msgspec.Struct, frozen=True):
    points: float
    comment: str = ""


Marks = dict[str, HandMark]  # One student's, by item.


def as_plain_cell(cell: str) -> str:
    """The cell, with an apostrophe before it if a spreadsheet would take it for a formula."""
    if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(FORMULA):
        return f"'{cell}"
    return cell


def from_plain_cell(cell: str) -> str:
    """Undoes `as_plain_cell`."""
    return cell[1:] if as_plain_cell(cell[1:]) == cell else cell


def rounded_points(points: float) -> float:
    """The points to two decimals. A whole number becomes an int, so that it is written without any."""
    rounded = round(points, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def points_text(points: float) -> Text:
    """The points, with each language's decimal mark."""
    whole, _, decimals = str(rounded_points(points)).partition(".")
    return say("{whole}.{decimals}", whole=whole, decimals=decimals) if decimals else Text.verbatim(whole)


def out_of(points: float, most: int) -> Text:
    return points_text(points).changed(lambda text: f"{text}/{most}")


def markable(terms: Terms) -> dict[str, int]:
    """The most points of each part, of each manual item, and of the total."""
    exam = terms.exam
    most: dict[str, int] = defaultdict(int)
    for _, check in exam.checks_in(terms.parts):
        most[exam.part_of(check)] += check.points
    most |= {item.id: item.points for item in exam.manual}
    return {**most, TOTAL: sum(most.values())}


def item_titles(terms: Terms) -> dict[str, Text]:
    """What a reader calls each part and manual item, and the total."""
    exam = terms.exam
    parts = {exam.part_of(check) for _, check in exam.checks}
    titles = {part: Text.in_each(partial(exam.part_name, part)) for part in parts}
    return titles | {item.id: item.name for item in exam.manual} | {TOTAL: say("total")}


@dataclass(frozen=True)
class Final:
    """A computed grade with the instructor's marks on top."""

    computed: Grade
    manual: Mapping[str, int]  # The most points of each manual item.
    marks: Marks

    @property
    def items(self) -> dict[str, tuple[float | None, int]]:
        """Points earned and possible, by part and manual item. One that is not marked yet has earned None."""
        found: dict[str, tuple[float | None, int]] = dict(self.computed.totals("part"))
        found |= {item: (None, most) for item, most in self.manual.items()}
        return found | {item: (self.marks[item].points, found[item][1]) for item in found.keys() & self.marks}

    @property
    def score(self) -> float:
        if TOTAL in self.marks:
            return self.marks[TOTAL].points
        return rounded_points(sum(earned or 0 for earned, _ in self.items.values()))

    @property
    def max_score(self) -> int:
        return self.computed.max_score + sum(self.manual.values())

    @property
    def unmarked(self) -> list[str]:
        return [] if TOTAL in self.marks else [item for item in self.manual if item not in self.marks]

    @property
    def is_by_hand(self) -> bool:
        """Whether nothing that was computed counts."""
        return TOTAL in self.marks or self.computed.totals("part").keys() <= self.marks.keys()

    @property
    def has_manual_side(self) -> bool:
        """Whether the final grade is another thing than the computed one."""
        return bool(self.marks or self.manual)


def loosely(name: str) -> str:
    """The name without case or extra spaces. Accents still count: Gül is not Gul."""
    composed = unicodedata.normalize("NFKC", name)
    return " ".join(re.sub("[İIı]", "i", composed).casefold().split())


class Names:
    """Finds the student or item that a cell spells."""

    def __init__(self, names: Collection[str], aliases: Iterable[tuple[str, str]] = ()) -> None:
        """Each alias comes with the name that it stands for."""
        self.exact = set(names)
        self.alike: dict[str, set[str]] = defaultdict(set)
        for name in names:
            self.alike[loosely(name)].add(name)
        own = set(self.alike)
        for alias, name in aliases:
            if loosely(alias) not in own:
                self.alike[loosely(alias)].add(name)

    def find(self, cell: str) -> str | None:
        if cell in self.exact:
            return cell
        found = self.alike.get(loosely(cell), set())
        return min(found) if len(found) == 1 else None


def find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The header's line number, its separator and its titles. A title may stand above it."""
    for number, line in enumerate(lines[:50], start=1):
        for separator in ",;\t":
            titles = list(map(loosely, next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
            if all(titles.count(title) == 1 for title in COLUMNS[:3]) and titles.count("comment") < 2:
                return number, separator, titles
    raise InputError(say("{path}: found no header with the columns id, item, points and comment", path=path))


def filled_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The line and the four cells of each row that has points or a comment."""
    csv.field_size_limit(MAX_MEGABYTES * MEGABYTE)
    lines = list(io.StringIO(decode(read_bytes(path, MAX_MEGABYTES), path), newline=""))
    top, separator, titles = find_header(lines, path)
    reader = csv.reader(lines[top:], delimiter=separator, skipinitialspace=True, strict=True)
    line = top + 1
    try:
        for cells in reader:
            row = {title: from_plain_cell(cell.strip()) for title, cell in zip(titles, cells)}
            wanted = [row.get(title, "") for title in COLUMNS]
            is_untitled = any(cells[len(titles) :]) or row.get("")
            # Typed by hand, `7,5` is 7 points with the comment 5.
            if is_untitled or (separator == "," and wanted[2].isdigit() and wanted[3].isdigit()):
                cause = say(
                    "a '{separator}' seems to split a cell; put that cell in quotes", separator=separator
                )
                raise error_at(path, line, cause)
            if any(wanted[2:]) and list(map(loosely, cells)) != titles:
                yield line, wanted
            line = top + reader.line_num + 1
    except csv.Error as error:
        raise error_at(path, line, say("a quotation mark is out of place")) from error


def read_marks(
    path: Path,
    students: Collection[str],
    items: Mapping[str, int],
    titles: Mapping[str, Text] = {},
    former: Mapping[tuple[str, str], str] = {},
) -> dict[str, Marks]:
    """By student. A row with no points and no comment says nothing.

    `items` has the most points of each item, and `titles` what the pages call it. `former` has the present id
    for each id and item of an earlier run's marks.
    """
    aliases = [
        (words, item) for item in titles.keys() & items for words in (titles[item].en, titles[item].tr)
    ]
    student_names, item_names = Names(students), Names(items, aliases)
    marks: dict[str, Marks] = defaultdict(dict)
    first_lines: dict[tuple[str, str], int] = {}
    for line, (who, what, points, comment) in filled_rows(path):
        student, item = student_names.find(who), item_names.find(what)
        student = student or former.get((loosely(who), item or ""))
        if student is None:
            cause = say("no student has the id '{who}'; take it from grades.csv", who=shorten(who, 80))
            if namesakes := [one for one in students if loosely(one).startswith(f"{loosely(who)} (")]:
                cause = say(
                    "several students are called '{who}'; write one of {ids}",
                    who=who,
                    ids=", ".join(namesakes),
                )
            raise error_at(path, line, cause)
        if item is None:
            cause = say(
                "no item '{item}'; the items are {items}", item=shorten(what, 80), items=", ".join(items)
            )
            raise error_at(path, line, cause)
        if not POINTS.fullmatch(points) or (number := float(points.replace(",", "."))) > items[item]:
            cause = say(
                "the points for {item} must be from 0 to {most}, with up to two decimals, not '{points}'",
                item=item,
                most=items[item],
                points=shorten(points, 80),
            )
            raise error_at(path, line, cause)
        mark = HandMark(rounded_points(number), comment.replace("\r\n", "\n"))
        first = first_lines.setdefault((student, item), line)
        if marks[student].setdefault(item, mark) != mark:
            cause = say(
                "line {first} gives {who} another mark for {item}", first=first, who=student, item=item
            )
            raise error_at(path, line, cause)
    return dict(marks)
