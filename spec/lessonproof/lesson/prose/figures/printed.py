"""Reads one block's output as rows and columns, so that each number has a name and not only a place."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from os.path import commonprefix

from ....language.numerals import LARGEST, Numeral, find_numerals

QUARTILE = r"\A(?:25|50|75)%(?=\s\s)"  # pandas names rows so.
WORD = re.compile(rf"[^\W\d_][\w\u0300-\u036f]*|{QUARTILE}")
NOISE = {"np", "float64", "float32", "int64", "int32", "array", "dtype"}
SEPARATOR = re.compile(r"[,;|]|->")
MOST_WORDS = 12  # Of a label. A longer line is a sentence.
KEY_PLACES = 3  # A number with more decimals is a result, and names no row.


@dataclass(frozen=True)
class Printed:
    numeral: Numeral  # Its position is in its line.
    line: int
    row: str  # The words or the key that name its line.
    title: str  # Of its column, or the words beside it.
    under: str  # The last line of words alone above it.
    column: Hashable  # Equal for the numbers of one column or list.
    key: str  # If it only names a row or the number after it: that name.
    in_brackets: bool
    percent: bool
    header: int | None  # The line of its table's header, which may be its own.

    @property
    def name(self) -> str:
        return f"{self.row} {self.title}".strip()


def words_in(text: str) -> list[str]:
    return [word for word in WORD.findall(text) if word not in NOISE][-MOST_WORDS:]


@dataclass(frozen=True)
class OutputRow:
    number: int
    text: str
    numerals: list[Numeral]
    open_brackets: int  # At its start.

    @cached_property
    def gaps(self) -> list[str]:
        """The text before each number, and after the last."""
        starts = [0, *(numeral.end for numeral in self.numerals)]
        ends = [*(numeral.start for numeral in self.numerals), len(self.text)]
        return [self.text[start:end] for start, end in zip(starts, ends)]

    @cached_property
    def head(self) -> list[str]:
        return words_in(self.gaps[0])

    @cached_property
    def tail(self) -> tuple[str, ...]:
        """The words after its first number."""
        return tuple(word for gap in self.gaps[1:] for word in words_in(gap))

    @cached_property
    def is_row(self) -> bool:
        """Whether each of its numbers stands in a cell of its own, with no label."""
        if not self.numerals or self.open_brackets or re.search(r"[:=\[{]", self.text):
            return False
        if len(self.numerals) == 1 and self.head:
            return re.search(r"(?:\s\s|\|\s*)\Z", self.gaps[0]) is not None
        return all(re.fullmatch(r"[\s|%]*|%?(?:\s\s|\s*\|).*(?:\s\s|\|\s*)", gap) for gap in self.gaps[1:-1])


def titles_over(header: OutputRow, line: OutputRow) -> list[str]:
    """The title of each cell: by order if the header has just enough, else by what stands above it."""
    count = len(line.numerals)
    cells = list(re.finditer(r"[^\s|]+(?: [^\s|]+)*", header.text))
    words = list(re.finditer(r"[^\s|]+", header.text))
    has_corner = not header.text.startswith("  ")
    for titles in ([cell[0] for cell in cells], [word[0] for word in words]) if not line.tail else ():
        if len(titles) == count + (has_corner and bool(line.head)):
            return titles[-count:]
        if len(titles) == count - 1 and not has_corner and not line.head:
            return ["", *titles]

    def above(numeral: Numeral) -> str:
        options = cells if len(cells) > 1 else words
        return min(options, key=lambda one: max(one.start() - numeral.end, numeral.start - one.end()))[0]

    return [above(numeral) for numeral in line.numerals]


def is_header_of(header: OutputRow, line: OutputRow) -> bool:
    """Whether the first line is a header for the second. It may hold numbers, but fewer than a row."""
    words = header.text.replace("|", " ").split()
    if not line.is_row or header.text.rstrip().endswith(":") or not words_in(header.text):
        return False
    if any(numeral.text in words for numeral in header.numerals):
        return not line.head and 1 < len(header.numerals) == len(line.numerals) - 1
    return len(words) >= max(len(line.numerals) - 2, 2) and len(header.numerals) < len(line.numerals)


def titles_beside(line: OutputRow, first: list[str]) -> list[str]:
    """In "errors 7 ties 3" words lead their number, and in "7 errors, 3 ties" they follow it."""
    titles: list[str] = []
    leading, stem = first, ""
    for place, gap in enumerate(line.gaps[1:]):
        following, *later = SEPARATOR.split(gap)
        is_last = place + 1 == len(line.numerals)
        if not (later or is_last or (not place and not line.head and not re.search("[:=]", gap))):
            following, later = "", [gap]
        own = " ".join([*leading, *words_in(following)])
        if own:
            stem = own
        elif place and line.gaps[place].lstrip("'\"").startswith(":"):  # As in `{1: 0.72, 5: 0.81}`.
            own = f"{stem} {line.numerals[place - 1].text}".strip()
        titles.append(own or stem)
        leading = words_in(later[-1]) if later else []
    return titles


def first_label(lines: Sequence[OutputRow]) -> list[str]:
    """The words that label the first number of these lines. The words before them name each row."""
    if len(lines) > 1:
        return list(commonprefix([line.head[::-1] for line in lines]))[::-1]
    return words_in(re.split(r":|\s\s", lines[0].gaps[0].strip(" :=[({"))[-1])


def key_count(lines: Sequence[OutputRow], names: Sequence[str]) -> int:
    """How many opening numbers it takes to tell the rows apart: none if their words do."""
    for count in range(min(3, *(len(line.numerals) for line in lines))):
        keys = [line.numerals[:count] for line in lines]
        if any(key.places > KEY_PLACES for own in keys for key in own):
            break
        if len({(name, *(key.value for key in own)) for name, own in zip(names, keys)}) == len(lines):
            return count
    return 0


def read_table(
    lines: Sequence[OutputRow], header: OutputRow | None, under: dict[int, str], is_a_header: bool
) -> Iterator[Printed]:
    header_line = header.number if header else lines[0].number if is_a_header else None
    if header:
        names = [" ".join([*line.head, *line.tail]) for line in lines]
        titles = [titles_over(header, line) for line in lines]
    else:
        first = first_label(lines)
        names = [" ".join(line.head[: len(line.head) - len(first)]) for line in lines]
        titles = [titles_beside(line, first) for line in lines]
    keys = 0 if "[" in lines[0].gaps[0] or lines[0].open_brackets else key_count(lines, names)
    for line, name, own in zip(lines, names, titles):
        opening = [f"{title} {numeral.text}".strip() for title, numeral in zip(own, line.numerals[:keys])]
        row, depth = " ".join([name, *opening]).strip(), line.open_brackets
        for place, (numeral, title) in enumerate(zip(line.numerals, own)):
            before, after = line.gaps[place], line.gaps[place + 1]
            depth += before.count("[") - before.count("]")
            if keys and not header and place >= keys and title in (own[keys - 1], opening[-1]):
                title = ""  # It only repeats the key.
            is_key = place < keys or after.lstrip("'\"").startswith(":")
            key = f"{title} {numeral.text}".strip() if is_key else ""
            is_list = depth > 0 or "{" in line.gaps[0]
            column = (lines[0].number, title if header else place)
            if is_list:
                column = (lines[0].number, f"list of {row}")
            percent = after.startswith("%") or before.endswith("%")
            above = under[line.number]
            yield Printed(
                numeral, line.number, row, title, above, column, key, depth > 0, percent, header_line
            )


def split_output(text: str) -> Iterator[OutputRow]:
    depth = 0
    for number, row in enumerate(text.split("\n")):
        if re.search(r"\w", row):
            numerals = find_numerals(re.sub(QUARTILE, "   ", row), "code")
            yield OutputRow(number, row, [one for one in numerals if abs(one.value) < LARGEST], depth)
        depth = max(depth + row.count("[") - row.count("]"), 0) if row.strip() else 0


def repeats_labels(line: OutputRow, near: Sequence[OutputRow]) -> bool:
    """Tells `depth  3  leaves  8` from a row that has words in its cells."""
    return bool(line.tail) and all(one.tail == line.tail for one in near if one.numerals)


def read_output(text: str) -> list[Printed]:
    """The output's numbers with their labels. Lines under one header, or of one pattern, form a table."""
    lines = list(split_output(text))
    tables: dict[Hashable, list[OutputRow]] = defaultdict(list)
    headers: dict[Hashable, OutputRow] = {}
    under: dict[int, str] = {}
    header, caption = None, ""
    table: Hashable = None
    for place, line in enumerate(lines):
        under[line.number] = caption
        following = lines[place + 1 : place + 3]
        if len(following) == 2 and not following[0].numerals and len(following[0].text.split()) == 1:
            del following[0]  # pandas names its index on a line of its own.
        if following and not (header and line.is_row) and is_header_of(line, following[0]):
            header = headers[line.number] = line
            if line.numerals:
                tables["header", line.number].append(line)
            continue
        if not line.numerals:
            if not (header and lines[place - 1] is header):
                header, caption = None, " ".join(words_in(line.text))
            continue
        if header and line.is_row and not repeats_labels(line, lines[max(place - 1, 0) : place + 2]):
            table = header.number
        elif not line.open_brackets:
            header = None
            is_alone = len(line.numerals) == 1
            table = (caption, line.tail, len(line.numerals), is_alone and line.numerals[0].places > 0)
        tables[table].append(line)
    found = (
        one
        for key, own in tables.items()
        for one in read_table(own, headers.get(key), under, own[0].number in headers)
    )
    return sorted(found, key=lambda one: (one.line, one.numeral.start))
