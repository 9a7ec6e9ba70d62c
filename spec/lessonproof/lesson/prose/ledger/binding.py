"""A ledger's entries with their values, and the ruling on a number that stands in their place."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from ....course.expressions import Derivation, Lookup, Unfound, evaluate_number
from ....course.ledger import Entry, Passage
from ....language.numerals import Numeral, Spelling, parse_numeral
from ....language.text import Message, Text, say
from ...model.findings import Severity, State
from .align import match_numbers

NOISE = 1e-9
SENTENCE_END = re.compile(r"[.!?]\s")


@dataclass(frozen=True)
class Ruling:
    state: State
    detail: Message
    right: str | None = None


@dataclass(frozen=True)
class Bound:
    passage: str
    place: int  # Among the passage's entries.
    entry: Entry
    says: Numeral
    spelling: Spelling
    derivation: Derivation | None

    @cached_property
    def current(self) -> Fraction:
        """The numeral that would be right today."""
        right = self.derivation and parse_numeral(self.says.respell(self.derivation.value), self.spelling)
        return (right or self.says).value

    def too_coarse(self, written: Numeral) -> bool:
        """Whether too many digits were dropped: 0,78 may stand for 0,7817, but 1 may not."""
        if written.places >= self.says.places or written.value == self.current:
            return False
        return written.places < 2 or abs(written.value) * 10**written.places < 10

    def judge(self, written: Numeral) -> Ruling:
        unchanged = written.value == self.says.value
        if self.derivation is None:
            if unchanged:
                return Ruling("unchecked", say("the ledger binds it to nothing"))
            return Ruling(
                "wrong", say("the ledger recorded {text} here, bound to nothing", text=self.says.text)
            )
        value, coarse = self.derivation.value, self.too_coarse(written)
        if written.fits(value) and not coarse:
            return Ruling("carried" if self.derivation.carried else "verified", str(self.derivation))
        style = written if written.places >= self.says.places > 0 else self.says
        style = replace(style, grouped=written.grouped or self.says.grouped)
        while self.entry.says and abs(value) > NOISE and 2 * abs(value) < Fraction(10) ** -style.places:
            style = replace(style, places=style.places + 1)  # A small value is not written as zero.
        right = style.respell(value)
        detail = say("computed {right} ({derivation})", right=right, derivation=self.derivation)
        if written.fits(value):
            detail = say("{detail}; too few digits", detail=detail)
        if unchanged and self.entry.erratum:
            return Ruling("errata", say("{detail}. {erratum}", detail=detail, erratum=self.entry.erratum))
        return Ruling("wrong", detail, right)

    def finding(self, written: Numeral, ruling: Ruling) -> tuple[Severity, Text] | None:
        message = say("written {text}, {detail}", text=" ".join(written.text.split()), detail=ruling.detail)
        match ruling.state:
            case "wrong":
                return "error", message
            case "errata":
                return "warning", say("known erratum: {what}", what=message)
            case "unchecked":
                return "warning" if written.places > 0 else "note", say("unchecked: {what}", what=message)
        # A corrected erratum just closes. One that is right as the ledger has it is the ledger's fault.
        if self.entry.erratum and written.value == self.says.value:
            return "warning", say(
                "stale erratum: {text} is right now; take the erratum out of the ledger", text=written.text
            )
        return None


def said_by(entry: Entry, spelling: Spelling) -> Numeral:
    text = entry.says or str(entry.word)
    says = parse_numeral(text, spelling) or parse_numeral(text, "tr") or parse_numeral(text, "en")
    assert says, "the lint refuses a `says` that is no numeral"
    return says


def bind(passage: Passage, spelling: Spelling, lookup: Lookup | None) -> list[Bound]:
    """Each entry of the passage, with the value of its first source. With no lookup there are no values."""
    bound = []
    for place, entry in enumerate(passage.numbers):
        derivation = None
        if entry.sources and lookup:
            with contextlib.suppress(Unfound):
                derivation = evaluate_number(entry.sources[0], lookup)
        bound.append(Bound(passage.id, place, entry, said_by(entry, spelling), spelling, derivation))
    return bound


def pair_up(
    texts: Sequence[str], found: Sequence[list[Numeral]], passages: Sequence[list[Bound]]
) -> list[list[Bound | None]]:
    """For each numeral of each text, the entry that it stands for."""
    known = [[bound for bound in passage if bound.entry.says] for passage in passages]
    sentences = defaultdict(list)
    for i, (text, numerals) in enumerate(zip(texts, found)):
        sentence = position = 0
        for k, numeral in enumerate(numerals):
            sentence += bool(SENTENCE_END.search(text, position, numeral.start))
            sentences[i, sentence].append((i, k))
            position = numeral.end
    matched = match_numbers(
        [tuple(numeral.value for numeral in numerals) for numerals in found],
        [tuple(bound.says.value for bound in passage) for passage in known],
        [tuple(bound.current for bound in passage) for passage in known],
        list(sentences.values()),
    )
    entries = {place: known[j][k] for place, (j, k) in matched.items()}
    return [[entries.get((i, k)) for k in range(len(numerals))] for i, numerals in enumerate(found)]
