"""Compares the output that a lesson shows with what its code printed."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from fractions import Fraction
from itertools import takewhile, zip_longest
from typing import Literal

from ...language.numerals import Numeral
from ...language.text import Text, say, shorten
from ...system.syntax import parse
from ..model.findings import Severity
from .library_spellings import respellings
from .printed_lines import Line, split_lines, tidy, tokens

FULL_PRECISION = 12  # Significant digits; a float printed with this many may drift in the last ones.
ROUNDING_NOISE = Fraction(1, 10**14)
MAX_LINED_UP = 300  # Changed lines. Lining up takes quadratic time, so more are paired in their order.
LISTS_A_FOLDER = re.compile(r"\b(?:[ir]?glob|listdir|scandir|iterdir)\(")
BARE_NUMBER = re.compile(r"(?<![\w./\\'\"-])-?\.?\d")  # Not within a file's name.
MAX_NAMED = 40  # Of one line's wrong numerals; naming each in a huge list takes quadratic time.


DifferenceKind = Literal["stale-output", "library-spelling", "float-digits", "reordered"]
SEVERITIES: dict[DifferenceKind, Severity] = {
    "stale-output": "error",
    "library-spelling": "warning",
    "float-digits": "note",
    "reordered": "note",
}


@dataclass(frozen=True)
class Difference:
    kind: DifferenceKind
    position: int
    message: Text
    wrong: tuple[int, ...] = ()  # Where the numerals that it makes wrong start.
    is_numeral: bool = False  # The line is right but for this numeral.
    cause: Text | None = None  # What other blocks may share with this one.

    @property
    def is_stale(self) -> bool:
        return self.kind == "stale-output"


@dataclass(frozen=True)
class Comparison:
    differences: tuple[Difference, ...]
    compared: frozenset[int]  # Where the written numerals that were compared start.

    @property
    def is_stale(self) -> bool:
        return any(difference.is_stale for difference in self.differences)


class Unordered(ast.NodeTransformer):
    def visit_Set(self, node: ast.Set) -> ast.AST:
        self.generic_visit(node)
        return ast.Set(sorted(node.elts, key=ast.dump))

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        self.generic_visit(node)
        pairs = sorted(zip(node.keys, node.values), key=lambda pair: ast.dump(pair[0] or pair[1]))
        return ast.Dict([key for key, _ in pairs], [value for _, value in pairs])


def same_values(first: str, second: str) -> bool:
    """Whether two texts differ only in the order within sets and dicts."""

    def read(text: str) -> object:
        found = re.fullmatch(r"([^{]*)(\{.*\})([^}]*)", tidy(text))
        if not found or isinstance(tree := parse(f"({found[2]})"), SyntaxError):
            return None
        return tokens(found[1]), ast.dump(Unordered().visit(tree)), tokens(found[3])

    if "{" not in first or Counter(tokens(first)) != Counter(tokens(second)):
        return False
    return read(first) is not None and read(first) == read(second)


def drifted(written: Numeral, printed: Numeral) -> bool:
    """Whether they are the same number but for a float's last digits, or the spelling of its exponent."""
    pair = (written, printed)
    has_exponent = any("e" in number.text.lower() for number in pair)
    if has_exponent and written.value == printed.value:
        return True
    if min(written.places, printed.places) <= 0:
        return False
    sizes = [abs(number.value) for number in pair]
    if has_exponent and all(size == 0 or ROUNDING_NOISE / 10**5 < size < ROUNDING_NOISE for size in sizes):
        return True
    digits = max(len(re.sub(r"\D|[eE].*", "", number.text).lstrip("0")) for number in pair)
    return digits >= FULL_PRECISION and abs(written.value - printed.value) * 10 ** (
        FULL_PRECISION - 1
    ) <= max(sizes)


def outline(lines: list[Line]) -> list[str]:
    """What is left without numerals, line breaks and commas."""
    return [token for line in lines for token in line.shape if token != ","]


def reordered(position: int) -> Difference:
    return Difference("reordered", position, say("the same values print in another order"))


def compare_numerals(written: list[Line], printed: list[Line]) -> Iterator[Difference]:
    old = [(line, numeral) for line in written for numeral in line.numerals]
    new = [numeral for line in printed for numeral in line.numerals]
    named: Counter[int] = Counter()
    for (line, before), now in zip(old, new):
        if before.text == now.text:
            continue
        named[line.number] += 1
        label = line.describe(before) if named[line.number] <= MAX_NAMED else shorten(line.raw[:41], 40)
        message = say("{label}: written {old}, computed {new}", label=label, old=before.text, new=now.text)
        if drifted(before, now):
            cause = say("the last float digits drifted")
            message = say("{what} ({cause})", what=message, cause=cause)
            yield Difference("float-digits", line.position, message, cause=cause)
        else:
            yield Difference(
                "stale-output", line.position, message, (line.position + before.start,), is_numeral=True
            )


def numerals_pair_up(written: list[Line], printed: list[Line]) -> bool:
    counts = [sum(len(line.numerals) for line in lines) for lines in (written, printed)]
    return counts[0] == counts[1] and outline(written) == outline(printed)


def quoted(line: Line | None) -> Text | str:
    return repr(shorten(line.text, 90)) if line else say("nothing")


def compare_line(written: Line | None, printed: Line | None, position: int) -> Iterator[Difference]:
    if written and printed and same_values(written.raw, printed.raw):
        yield reordered(position)
    elif written and printed and written.shape == printed.shape and numerals_pair_up([written], [printed]):
        yield from compare_numerals([written], [printed])
    else:
        starts = tuple(position + numeral.start for numeral in written.numerals) if written else ()
        message = say("written {old}, the code prints {new}", old=quoted(written), new=quoted(printed))
        yield Difference("stale-output", position, message, starts)


def shared_start(old: Iterable[object], new: Iterable[object]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new)))


def changes(old: list[tuple[str, ...]], new: list[tuple[str, ...]]) -> list[tuple[int, int, int, int]]:
    """The stretches of old and new lines that stand for each other."""
    head = shared_start(old, new)
    tail = shared_start(reversed(old[head:]), reversed(new[head:]))
    old_end, new_end = len(old) - tail, len(new) - tail
    if len(old) == len(new) or (old_end - head) * (new_end - head) > MAX_LINED_UP**2:
        return [(head, old_end, head, new_end)]
    opcodes = SequenceMatcher(None, old[head:old_end], new[head:new_end]).get_opcodes()
    return [(head + a, head + b, head + c, head + d) for _, a, b, c, d in opcodes]


def compare_lines(written: list[Line], printed: list[Line]) -> Iterator[Difference]:
    """Compares line by line. Spacing and blank lines do not count."""
    old, new = [line.tokens for line in written], [line.tokens for line in printed]
    if old == new:
        return
    if same_values(*("\n".join(line.raw for line in lines) for lines in (written, printed))):
        yield reordered(0)
        return
    for old_first, old_end, new_first, new_end in changes(old, new):
        nearest = written[min(old_end, len(old) - 1)].position if written else 0
        for shown, real in zip_longest(written[old_first:old_end], printed[new_first:new_end]):
            if not (shown and real and shown.tokens == real.tokens):
                yield from compare_line(shown, real, shown.position if shown else nearest)


def starts_of(lines: list[Line]) -> frozenset[int]:
    return frozenset(line.position + numeral.start for line in lines for numeral in line.numerals)


def compare_respelled(written: list[Line], printed: list[Line]) -> list[Difference]:
    """Compares a value by its numerals alone, as a library also chooses where its lines wrap."""
    is_value = any(re.search(r"[\[({]", line.raw) for line in written)
    if is_value and numerals_pair_up(written, printed):
        return list(compare_numerals(written, printed))
    return list(compare_lines(written, printed))


def drift_warning(cause: Text, written: list[Line], printed: list[Line]) -> Difference:
    shown, real = next(
        (shown, real)
        for shown, real in zip_longest(written, printed)
        if not (shown and real) or shown.tokens != real.tokens
    )
    message = say(
        "{cause} drifted: written {old}, now {new}", cause=cause, old=quoted(shown), new=quoted(real)
    )
    return Difference("library-spelling", shown.position if shown else 0, message, cause=cause)


def one_of_each_drift(differences: list[Difference]) -> tuple[Difference, ...]:
    """Every error, and only the first of each other kind."""
    first = {difference.kind: difference for difference in reversed(differences)}
    return tuple(one for one in differences if one.is_stale or one is first[one.kind])


def is_same_listing(written: str, printed: str, code: str) -> bool:
    """Whether both list the same files. They come in the disk's order unless the code sorts them."""
    if not LISTS_A_FOLDER.search(code) or "sort" in code:
        return False
    # A number belongs to the name beside it, so a line that has one must stay whole.
    entry = r"\S(?:.*\S)?" if BARE_NUMBER.search(written) else r"[^\s,\[\]]+"
    return Counter(re.findall(entry, written)) == Counter(re.findall(entry, printed))


def compare(written_text: str, printed_text: str, code: str = "") -> Comparison:
    written, printed = split_lines(written_text), split_lines(printed_text)
    differences, compared = list(compare_lines(written, printed)), written
    if not amount_wrong(differences):
        return Comparison(one_of_each_drift(differences), starts_of(written))
    if is_same_listing(written_text, printed_text, code):
        return Comparison((reordered(0),), starts_of(written))
    tried, warning = None, None
    layout = (say("the layout"), written_text, printed_text)
    for cause, old_text, new_text in [layout, *respellings(written_text, printed_text, code)]:
        if (old_text, new_text) == tried:
            continue
        tried = old_text, new_text
        remaining = compare_respelled(split_lines(old_text), split_lines(new_text))
        if amount_wrong(remaining) < amount_wrong(differences):
            differences, compared = remaining, split_lines(old_text)
            warning = drift_warning(cause, written, printed)
    equal = {line.tokens for line in printed}
    starts = starts_of(compared) | starts_of([line for line in written if line.tokens in equal])
    return Comparison(one_of_each_drift([warning, *differences] if warning else differences), starts)


def amount_wrong(differences: list[Difference]) -> int:
    """A wrong line weighs more than all its numerals, so that a closer reading is preferred."""
    errors = [difference for difference in differences if difference.is_stale]
    return sum(len(error.wrong) + (0 if error.is_numeral else 1) for error in errors)
