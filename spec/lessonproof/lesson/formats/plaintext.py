"""Plain text has no fences: code, output and prose are told apart by their shape.

Output is never found by comparing it with what the code prints, or stale output would pass as prose.
"""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from ...system.syntax import parse
from ..document import Span, as_typed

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
OUTPUT_LABEL = re.compile(r"(?:output|result|çıktı|sonuç):\s*", re.IGNORECASE)
LOOKAHEAD = 50  # Chunks that one bracket or string may span.


def is_label(text: str) -> bool:
    return bool(OUTPUT_LABEL.fullmatch(as_typed(text)))


def chunks(lines: list[str]) -> list[Chunk]:
    found, start = [], 0
    for filled, run in groupby(lines, key=lambda line: bool(line.strip())):
        end = start + len(list(run))
        if filled and end > start + 1 and is_label(lines[start]):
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
    """`Özet` and `n: 3` are valid Python too, so it takes a real statement or a call."""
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
    """Just after a print, a short sentence or a list is likelier to be what was printed."""
    if after_print:
        return is_sentence(text) and (len(text.split()) >= 6 or text[0] == "•")
    return is_sentence(text) or any(BULLET.match(line) and is_sentence(line) for line in text.split("\n"))


def is_report(text: str) -> bool:
    """`n = 756` is valid code, but after a print it is far likelier to be what was printed."""
    return all(re.fullmatch(r"[\w ]+ = [-+\d.e]+\s*", line) for line in text.splitlines())


class Reader:
    def __init__(self, lines: list[str]) -> None:
        self.lines, self.chunks = lines, chunks(lines)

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
        """An indented chunk goes on with the code, unless it is a right-aligned table."""
        hollow = re.fullmatch(r"[-+\d.\s]+", self.text(chunk, chunk))
        if not hollow and not self.error(first, chunk):
            return True
        keyword = r"^\s+(?:return|for|if|while|def|yield|print|else)\b|^\s+[\w.\[\]]+ [-+*/]?= .*[(\[]"
        return bool(re.search(keyword, self.text(chunk, chunk), re.MULTILINE))

    def kinds(self) -> Iterator[tuple[str, int, int]]:
        place, previous, printing, code = 0, "", False, ""
        while place < len(self.chunks):
            text, last = self.text(place, place), place
            after_print = previous == "code" and printing
            code_follows = place + 1 < len(self.chunks) and is_code(self.text(place + 1, place + 1))
            leads_in = is_label(text) or (is_sentence(text) and text.rstrip().endswith(":"))
            if after_print and leads_in and not is_code(text) and as_typed(text).strip() not in code:
                yield "prose", place, place  # The output is still to come.
                place += 1
                continue
            if after_print and is_report(text) and not code_follows:
                kind = "output"
            elif is_code(text) and (code_follows or previous == "code" or not re.fullmatch("#.*", text)):
                kind, last = "code", self.statement_end(place)
                code = code * after_print + as_typed(self.text(place, last))
                printing = bool(re.search(r"print|\.write", code))
            elif is_prose(text, after_print):
                kind = "prose"
            elif is_heading(text) and not after_print:
                kind = "heading"
            else:
                kind = "output" if previous in ("code", "output") else "prose"
            yield kind, place, last
            place, previous = last + 1, kind

    def items(self, chunk: int) -> Iterator[Span]:
        """Each bullet is a paragraph. A wrapped line may open with a dash or a number by chance."""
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
            yield Span("prose", "\n".join(self.lines[start:stop]), start + 1)


def read_plain(lines: list[str]) -> Iterator[Span]:
    reader = Reader(lines)
    for kind, group in groupby(reader.kinds(), key=lambda found: found[0]):
        run = [(first, last) for _, first, last in group]
        if kind in ("code", "output"):
            text = reader.text(run[0][0], run[-1][1])
            yield Span("code" if kind == "code" else "output", text, reader.chunks[run[0][0]][0] + 1)
            continue
        for chunk, _ in run:
            if kind == "heading":
                yield Span("heading", reader.text(chunk, chunk), reader.chunks[chunk][0] + 1)
            else:
                yield from reader.items(chunk)
