"""Plain text has no fences: code, output and prose are told apart by their shape.

Output is never found by comparing it with what the code prints, or stale output would pass as prose.
"""

import ast
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import groupby

from ...language.text import say
from ...system.errors import InputError
from ...system.syntax import parse
from ..model.document import Lesson, Region, RegionKind, as_typed
from . import markdown
from .lines import Lines, assemble, is_label, refuse_if_long
from .printed_values import labels_of_values

Chunk = tuple[int, int]  # First line, and the line after the last, from 0.
OPENS_LIKE_CODE = re.compile(
    r"(?:#.*\n)*(?:import \w|from [\w.]+ import |(?:async )?def \w+|class \w+\s*[(:]|@\w|print\s*\("
    r"|for [\w, ()]+ in .*(?::|\n[ \t])|(?:if|while|with) .*:\s*(?:#.*)?$|try:"
    r"|\w[\w.]*(?:\[.*\])?(?:, *\w+)* [-+*/|]?= (?=.*[(\[{\"']))",
    re.MULTILINE,
)
CONTINUES = re.compile(r"[ \t\xa0]|[)\]}]|(?:else|elif|except|finally)\b.*:")
UNFINISHED = re.compile("never closed|unterminated triple|expected an indented|expected 'except'")
BULLET = re.compile(r"\s*(?:[•◦▪*–-]|[0-9]{1,2}[.)])\s+\S")
STRING = re.compile(r"""\"[^"\n]*\"|'[^'\n]*'""")
WORD = re.compile(r"[^\W\d_]+")
FUNCTION = re.compile(r"^def (\w+).*\n((?:[ \t].*\n|\n)*)", re.MULTILINE)
LOOKAHEAD = 50  # Chunks that one bracket or string may span.


def announces_output(text: str) -> bool:
    """Whether the line is a label such as `Sonuç:`. Without its colon it would be a heading."""
    return is_label(text) and text.rstrip().endswith(":")


def chunks(lines: list[str]) -> list[Chunk]:
    found, start = [], 0
    for filled, run in groupby(lines, key=lambda line: bool(line.strip())):
        end = start + len(list(run))
        if filled and end > start + 1 and announces_output(lines[start]):
            found += [(start, start + 1), (start + 1, end)]
        elif filled:
            found.append((start, end))
        start = end
    return found


@lru_cache(maxsize=1024)
def syntax_error(text: str) -> str:
    tree = parse(as_typed(text))
    return str(tree.msg) if isinstance(tree, SyntaxError) else ""


@lru_cache(maxsize=1024)
def is_code(text: str) -> bool:
    """Whether a chunk holds a statement or a call. It is not enough to parse, as `Özet` and `n: 3` do too."""
    tree = parse(as_typed(text))
    if isinstance(tree, SyntaxError):
        return bool(OPENS_LIKE_CODE.match(text)) and not is_sentence(text)
    for statement in tree.body:
        match statement:
            case ast.Expr(value=ast.Call(func=function)) if not re.match(r"\w+ \(", text):
                return isinstance(function, ast.Name | ast.Attribute | ast.Subscript)
            case ast.Expr() | ast.AnnAssign(value=None):
                continue
        return True
    return text.startswith(("#", '"""'))


def is_sentence(text: str) -> bool:
    if re.search(r"\S {3,}\S|\S\t", text):
        return False
    words = text.split()
    finished = bool(re.search(r"[.!?:…][)\"'”’*]*\s*$", text))
    capital = not text.lstrip('•◦▪*–-("“ ')[:1].islower()
    if text.startswith("•") or (finished and capital and len(words) >= 3):
        return True
    return len(words) >= 12 and (finished or (capital and bool(re.search(r"[^\W\d][.!?]\s+\w", text))))


def is_heading(text: str) -> bool:
    words = re.sub(r"^[0-9.]+\s+", "", text.strip())
    return (
        words[:1].isupper()
        and len(words.split()) <= 12
        and not re.search(r"\n|=|\d[.,]\d|: *\d|  |\t", words)
    )


def is_prose(text: str, after_print: bool) -> bool:
    """Whether a chunk is prose. Right after a print it takes more, as a short sentence may be the output."""
    if after_print:
        return is_sentence(text) and (len(text.split()) >= 6 or text[0] == "•")
    return is_sentence(text) or any(BULLET.match(line) and is_sentence(line) for line in text.split("\n"))


def echoes(text: str, code: str) -> bool:
    """Whether a sentence is made of the words in the code's strings, as one that it prints is."""
    own = set(WORD.findall(" ".join(STRING.findall(code))))
    words = WORD.findall(as_typed(text))
    return bool(words) and sum(word in own for word in words) >= 0.85 * len(words)


class Reader:
    def __init__(self, lines: Lines) -> None:
        self.source, self.lines, self.chunks = lines, lines.rows, chunks(lines.rows)
        self.code_above = ""
        # Chunks that are taken for output, though later code could need them.
        self.may_be_code: set[int] = set()

    @cached_property
    def last_use(self) -> dict[str, int]:
        """For each name, the last chunk of code that may read it."""
        uses: dict[str, int] = {}
        for place in range(len(self.chunks)):
            text = self.text(place, place)
            if is_code(text) or CONTINUES.match(text):
                read = re.sub(r"(?m)^\w+ = ", "", re.sub(r"""(?<!f)(["'])[^"'\n]*\1""", "", text))
                uses |= dict.fromkeys(re.findall(r"\w+", read), place)
        return uses

    def printing_part(self, code: str) -> str:
        """The code with the functions that it calls, if any of that prints."""
        called = set(re.findall(r"(\w+)\(", FUNCTION.sub("", code + "\n")))
        bodies = [body for name, body in FUNCTION.findall(self.code_above) if name in called]
        whole = "\n".join([FUNCTION.sub("", code + "\n"), *bodies])
        return whole if re.search(r"print|\.write", whole) else ""

    def is_printed_value(self, place: int, code: str, goes_on: bool) -> bool:
        """Whether a chunk that parses, such as `w = [1, 7]`, is the output of the code before it.

        It is if that code's strings hold its words. It also is if no later code needs it, unless it `goes_on`
        from output above a blank line.
        """
        text = as_typed(self.text(place, place))
        labels = labels_of_values(text, self.code_above)
        if labels is None or not (printing := self.printing_part(code)):
            return False
        if text.startswith(("#", '"""')):
            return not labels and echoes(text, printing)
        strings = " ".join(STRING.findall(printing))
        is_echo = bool(labels) and "=" in strings and labels <= set(re.findall(r"\w+", strings))
        is_needed = any(self.last_use.get(label, -1) > place for label in labels)
        if is_echo and is_needed:
            self.may_be_code.add(place)
        return is_echo or not (is_needed or goes_on)

    def text(self, first: int, last: int) -> str:
        return "\n".join(self.lines[self.chunks[first][0] : self.chunks[last][1]])

    def error(self, first: int, last: int) -> str:
        return syntax_error(self.text(first, last))

    def statement_end(self, first: int) -> int:
        """The last chunk of the statements that open in this one."""
        last = first
        while last + 1 < len(self.chunks):
            following, error = self.text(last + 1, last + 1), self.error(first, last)
            ahead = range(last + 1, min(last + LOOKAHEAD, len(self.chunks)))
            if UNFINISHED.search(error) and (end := next((n for n in ahead if not self.error(first, n)), 0)):
                last = end
            elif CONTINUES.match(following) and self.continues(first, last + 1):
                last += 1
            else:
                break
        return last

    def continues(self, first: int, chunk: int) -> bool:
        """Whether an indented chunk is more of the code above it, and not a right-aligned table."""
        hollow = re.fullmatch(r"[-+\d.\s]+", self.text(chunk, chunk))
        if not hollow and not self.error(first, chunk):
            return True
        keyword = r"^\s+(?:return|for|if|while|def|yield|print|else)\b|^\s+[\w.\[\]]+ [-+*/]?= .*[(\[]"
        return bool(re.search(keyword, self.text(chunk, chunk), re.MULTILINE))

    def kinds(self) -> Iterator[tuple[RegionKind, int, int]]:
        kind: RegionKind
        place, previous, printing, code = 0, "", False, ""
        while place < len(self.chunks):
            text, last = self.text(place, place), place
            after_print = previous == "code" and printing
            code_follows = place + 1 < len(self.chunks) and is_code(self.text(place + 1, place + 1))
            leads_in = announces_output(text) or (is_sentence(text) and text.rstrip().endswith(":"))
            if after_print and leads_in and not is_code(text) and as_typed(text).strip() not in code:
                yield "prose", place, place  # The output is still to come.
                place += 1
                continue
            follows_code = previous in ("code", "output")
            if follows_code and is_code(text) and self.is_printed_value(place, code, previous == "output"):
                kind = "output"
            elif is_code(text) and (code_follows or previous == "code" or not re.fullmatch("#.*", text)):
                kind, last = "code", self.statement_end(place)
                if not after_print:
                    code = ""
                statements = as_typed(self.text(place, last)) + "\n"
                code, self.code_above = code + statements, self.code_above + statements
                printing = bool(re.search(r"print|\.write", code))
            elif printing and follows_code and is_sentence(text) and echoes(text, code):
                kind = "output"
            elif is_prose(text, after_print):
                kind = "prose"
            elif is_heading(text) and not after_print:
                kind = "heading"
            else:
                kind = "output" if follows_code else "prose"
            yield kind, place, last
            place, previous = last + 1, kind

    def items(self, chunk: int) -> Iterator[Region]:
        """The paragraphs of a chunk, one for each bullet. A dash counts as a bullet only within a list."""
        first, end = self.chunks[chunk]
        listed = BULLET.match(self.lines[first]) or self.lines[first].rstrip().endswith(":")
        starts = [
            n
            for n in range(first, end)
            if n == first
            or self.lines[n].lstrip().startswith("•")
            or (listed and BULLET.match(self.lines[n]))
        ]
        for start, stop in zip(starts, [*starts[1:], end]):
            yield self.source.region("prose", start, stop)


def read_regions(lines: Lines) -> Iterator[Region]:
    reader = Reader(lines)
    for kind, group in groupby(reader.kinds(), key=lambda found: found[0]):
        run = [(first, last) for _, first, last in group]
        first, end = reader.chunks[run[0][0]][0], reader.chunks[run[-1][1]][1]
        if kind == "code":
            yield lines.region("code", first, end)
        elif kind == "output":
            may_be_code = any(chunk in reader.may_be_code for chunk, _ in run)
            yield lines.region(
                "output", first, end, traits=["doubtful", "code-like"] if may_be_code else ["doubtful"]
            )
        elif kind == "heading":
            yield from (lines.region("heading", *reader.chunks[chunk]) for chunk, _ in run)
        else:
            for chunk, _ in run:
                yield from reader.items(chunk)


def is_double_spaced(rows: list[str]) -> bool:
    """Whether every second row is empty, as after a wrong conversion of line ends."""
    if any(row.strip() for row in rows[1::2]):
        return False
    text = "\n".join(row.rstrip() for row in rows[::2]).strip()
    return "\n\n" in text and bool(re.search(r":\n[ \t]+\S", text))


def read(lesson: Lesson, text: str) -> Lesson:
    if re.search(r"^```py", text, re.MULTILINE):
        return markdown.read(lesson, text)
    refuse_if_long(lesson.path, len(text))
    lines = Lines(text)
    if is_double_spaced(lines.rows):
        raise InputError(
            say(
                "{path}: its line ends are doubled, so code cannot be told from output; "
                "take out the empty line after every line",
                path=lesson.path,
            )
        )
    return assemble(lesson, read_regions(lines))
