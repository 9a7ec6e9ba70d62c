"""The numbers of one block's output with their labels, and which of them is which in another run."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from ...language.labels import labels_in, number_label
from ...language.numerals import Numeral, find_numerals

Labels = dict[str, float]  # Each with how surely it names the figure, from 0 to 1.
FRACTION = re.compile(r"(?<![\w./])([0-9]+)/([0-9]+)(?![\w/]|\.[0-9])|Fraction\(([0-9]+), ([0-9]+)\)")
MOST_LABELS = 8  # Words of a line that count before a number; a longer line is a sentence.


@dataclass(frozen=True)
class Printed:
    numeral: Numeral
    place: int  # Among all the numbers of the output.
    line: int
    column: int  # Among the numbers of its line.
    shape: Hashable  # Lines of one shape differ only in their numbers.
    group: Hashable  # Its column of a table, or its list in brackets.
    key: Numeral | None  # The number that opens its row, where rows are told apart so.
    labels: Labels
    name: str  # Its labels as they are printed.
    percent: bool


@dataclass(frozen=True)
class Line:
    text: str
    numerals: list[Numeral]

    @property
    def shape(self) -> Hashable:
        return tuple(labels_in(self.text)), len(self.numerals)

    @property
    def is_row(self) -> bool:
        """A line that labels its own numbers is no row of a table."""
        head, rest = self.text[: self.numerals[0].start], self.text[self.numerals[0].start :]
        return not labels_in(rest) and not head.rstrip().endswith((":", "="))

    @property
    def is_header(self) -> bool:
        """Words over columns, of which one may hold a number, as in `top-5`."""
        cells = self.text.split()
        return not any(one.text in cells or one.places > 2 for one in self.numerals) and bool(
            labels_in(self.text)
        )


def heading_over(header: Line, line: Line, column: int) -> str:
    """The words of the header that belong to this number of the line."""
    cells = list(re.finditer(r"\S+", header.text))
    if header.text.rstrip().endswith(":"):
        return header.text
    if len(cells) == len(line.numerals) == len(line.text.split()):
        return cells[column][0]
    numeral = line.numerals[column]
    if numeral.start >= cells[-1].start() and not labels_in(line.text[line.numerals[0].start :]):
        return cells[-1][0] if len(cells) > 1 else ""
    nearest = min(cells, key=lambda cell: abs(cell.end() - numeral.end))
    if nearest.end() < numeral.start - 1 or nearest.start() > numeral.end + 1:
        return ""
    left = line.numerals[column - 1].end if column else len(line.text[: numeral.start].rstrip())
    start = next((cell.start() for cell in cells if cell.start() >= left), nearest.start())
    return re.split(r"\s\s+", header.text[min(start, nearest.start()) : nearest.end()])[-1]


def fraction_labels(text: str) -> dict[int, str]:
    """By where each half of a fraction starts, a label that names the other half."""
    labels = {}
    for found in FRACTION.finditer(text):
        top, bottom = (1, 2) if found[1] else (3, 4)
        labels[found.start(top)] = f"#/{found[bottom]}"
        labels[found.start(bottom)] = f"#{found[top]}/"
    return labels


def own_labels(line: Line, column: int) -> tuple[Labels, str]:
    """The words beside a number, and those that open its line."""
    numerals, numeral = line.numerals, line.numerals[column]
    head = line.text[: numerals[0].start]
    before = line.text[numerals[column - 1].end if column else 0 : numeral.start]
    after = line.text[numeral.end : numerals[column + 1].start if column + 1 < len(numerals) else None]
    if column:
        before = re.split(r"[,;|]", before)[-1]
    # In "7 errors, 3 ties" the words follow their number. In "errors 7 ties 3" they lead the next.
    closed = column + 1 == len(numerals) or re.search(r"[,;|(]", after) or not labels_in(head)
    after = re.split(r"[,;|(:=]", after)[0] if closed and not re.match(r"[^,;|(]*[:=]", after) else ""
    # What opens the line names the whole of it, unless it is only the label of its first number.
    if column and labels_in(before):
        head = re.sub(r"(?:\s\s|:|\A)(?:(?!\s\s|:).)*[\s:=]*\Z", "", head.strip(" :="), count=1)
    labels = dict.fromkeys(labels_in(head)[:MOST_LABELS] + labels_in(before)[-MOST_LABELS:], 1.0)
    labels |= dict.fromkeys(labels_in(after)[:MOST_LABELS], 1.0)
    return labels, " ".join(dict.fromkeys(part.strip(" \t:=,;|()[]%") for part in (head, before, after)))


def keyed_shapes(lines: list[Line]) -> set[Hashable]:
    """The shapes of line that recur, each time with another round number in front."""
    firsts = defaultdict(list)
    for line in lines:
        if len(line.numerals) > 1 and "[" not in line.text[: line.numerals[0].start]:
            firsts[line.shape].append(line.numerals[0])
    return {
        shape
        for shape, keys in firsts.items()
        if 1 < len(keys) == len({key.value for key in keys}) and all(key.places <= 2 for key in keys)
    }


def read_output(text: str) -> list[Printed]:
    lines = [Line(row, list(find_numerals(row, "code"))) for row in text.split("\n")]
    keyed = keyed_shapes(lines)
    printed: list[Printed] = []
    header, table, opened = None, 0, None
    for number, line in enumerate(lines):
        if line.is_header and not (header and len(line.text.split()) == 1):  # pandas names its index below.
            header = line
        if number and len(line.numerals) != len(lines[number - 1].numerals):
            table = number
        if "[" in line.text:
            opened = number if line.text.count("[") == 1 and len(line.numerals) > 2 else None
        shape, fractions = line.shape, fraction_labels(line.text)
        key = line.numerals[0] if shape in keyed else None
        for column, numeral in enumerate(line.numerals):
            labels, name = own_labels(line, column)
            if header and header is not line and line.is_row:
                over = heading_over(header, line, column)
                corner = labels_in(header.text[: line.numerals[0].start].partition("  ")[0]) if over else []
                labels = dict.fromkeys(corner, 0.6) | labels | dict.fromkeys(labels_in(over), 1.0)
                name += f" {over.strip(' :')}"
            if key and column:
                labels[number_label(float(key.value))] = 1.0
                name += f" ({key.text})"
            if line.text.startswith("50%") and column:  # As pandas describes a column.
                labels["median"] = 1.0
            if numeral.start in fractions:
                labels[fractions[numeral.start]] = 1.0
            percent = "%" in (line.text[numeral.end : numeral.end + 1], line.text[: numeral.start][-1:])
            name = " ".join(name.split())
            group = ("list", opened) if opened is not None else (table, column)
            printed.append(
                Printed(numeral, len(printed), number, column, shape, group, key, labels, name, percent)
            )
        if "]" in line.text:
            opened = None
    return printed


def grouped(printed: list[Printed], sign: Callable[[Printed], Hashable]) -> dict[Hashable, list[Printed]]:
    groups = defaultdict(list)
    for one in printed:
        groups[sign(one)].append(one)
    return groups


def pair_outputs(old: list[Printed], new: list[Printed]) -> dict[int, Printed]:
    """For the place of an old number, the number that stands for it now. Rows may have changed places."""
    pairs: dict[int, Printed] = {}
    old_keys, new_keys = (
        {
            shape: {one.key and one.key.value for one in group}
            for shape, group in grouped(side, shape_of).items()
        }
        for side in (old, new)
    )

    def by_key(one: Printed) -> Hashable:
        # Keys that are all still there, or all were, are names. Others are results, such as a ranking's.
        before, after = old_keys.get(one.shape, set()), new_keys.get(one.shape, set())
        named = one.key and (before <= after or after <= before)
        return one.shape, one.column, one.key.value if one.key and named else None

    def by_labels(one: Printed) -> Hashable:
        return frozenset(one.labels)

    def by_position(one: Printed) -> Hashable:
        return one.line

    for sign in (by_key, by_labels, by_position):
        taken = {one.place for one in pairs.values()}
        free = grouped([one for one in new if one.place not in taken], sign)
        for mark, group in grouped([one for one in old if one.place not in pairs], sign).items():
            if len(group) == len(free.get(mark, [])):
                pairs.update(zip((one.place for one in group), free[mark]))
    return pairs


def shape_of(one: Printed) -> Hashable:
    return one.shape
