"""Numerals as Turkish and English spell them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Literal

Spelling = Literal["en", "tr", "code"]
MARKS = {"en": (",", "."), "tr": (".", ","), "code": (",", ".")}  # Between thousands, before decimals.
WORD = r"[^\W\d_][\w\u0300-\u036f]*"
LARGEST = 1e300  # Arithmetic with a larger number would overflow.
DIGITS = r"[0-9]{1,300}"
# An en dash also sets off an aside, so it is a minus only before a decimal.
SIGN = r"(?:(?<![\w)\]%+−-])(?:[+−-]|–(?=[0-9]+[.,{]+[0-9}])))?"
LATEX_MARK = r"\{[.,]\}"
EXPONENT = r"(?:[eE][+-]?[0-9]{1,3}(?![0-9]))?"
# Names such as DO9 or v1.2, and addresses, are matched first so that their digits are passed over.
NAMES = rf"0x[0-9a-fA-F]+|{WORD}(?:\.[0-9]+)*"
IN_PROSE = re.compile(rf"{NAMES}|(?P<numeral>{SIGN}{DIGITS}(?:(?:[.,]|{LATEX_MARK}){DIGITS})*{EXPONENT})")
IN_OUTPUT = re.compile(rf"{NAMES}|(?P<numeral>{SIGN}{DIGITS}(?:\.{DIGITS})?{EXPONENT})")


@dataclass(frozen=True)
class Numeral:
    text: str
    value: Fraction
    places: int  # Decimal places of precision; negative for 1e3.
    mark: str = "."
    grouped: bool = False
    start: int = 0

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def fits(self, value: Fraction | float) -> bool:
        """Whether the value rounds to this numeral. An exact half may round either way."""
        return 2 * abs(Fraction(value) - self.value) <= Fraction(10) ** -self.places

    def respell(self, value: Fraction | float) -> str:
        """Another value, with this numeral's precision, marks and sign."""
        minus = self.text[0] if self.text[0] in "−–" else "-"
        sign = minus if value < 0 else "+" if self.text.startswith("+") else ""
        if re.search("[0-9][eE]", self.text):
            places = len(re.split("[eE]", self.text)[0].partition(self.mark)[2])
            return sign + f"{abs(float(value)):.{places}e}".replace(".", self.mark)
        steps = abs(Fraction(value)) * 10**self.places
        if steps.denominator == 2:  # An exact half goes the way that Python prints it.
            steps = abs(Fraction(float(value))) * 10**self.places
        whole, part = divmod(round(steps), 10**self.places)
        digits = f"{whole:,}".replace(",", "." if self.mark == "," else ",") if self.grouped else str(whole)
        text = sign + digits + (f"{self.mark}{part:0{self.places}}" if self.places else "")
        return text.replace(",", "{,}") if "{" in self.text else text


@lru_cache(maxsize=4096)
def parse_numeral(text: str, spelling: Spelling, start: int = 0) -> Numeral | None:
    group, mark = MARKS[spelling]
    plain = text.translate(str.maketrans("−–", "--", "{}"))
    grouped = bool(re.fullmatch(rf"[+-]?[1-9][0-9]{{0,2}}(\{group}[0-9]{{3}})+(\{mark}[0-9]+)?", plain))
    if grouped:
        plain = plain.replace(group, "")
    elif group in plain:
        mark = group  # 0.7817 in Turkish prose can only be a decimal.
    if not re.fullmatch(rf"[+-]?{DIGITS}(\{mark}{DIGITS})?{EXPONENT}", plain):
        return None
    number = Decimal(plain.replace(mark, "."))
    return Numeral(text, Fraction(number), -int(number.as_tuple().exponent), mark, grouped, start)


def find_numerals(text: str, spelling: Spelling) -> Iterator[Numeral]:
    for found in (IN_OUTPUT if spelling == "code" else IN_PROSE).finditer(text):
        if not found["numeral"]:
            continue
        if numeral := parse_numeral(found[0], spelling, found.start()):
            yield numeral
        else:  # A date or a list: 25.12.2026, 1,2,3.
            for part in re.finditer(DIGITS, found[0]):
                yield Numeral(part[0], Fraction(part[0]), 0, start=found.start() + part.start())
