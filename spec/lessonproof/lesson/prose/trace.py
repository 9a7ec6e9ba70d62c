"""Without a ledger, a prose number can only be traced to something that the code printed."""

from bisect import bisect_left
from collections.abc import Iterable
from fractions import Fraction

from ...language.numerals import Numeral, find_numerals
from ...language.text import Language
from ..document import Lesson, Region
from ..findings import Mark, Step, finding_at


def scale_of(region: Region, numeral: Numeral) -> int:
    """100 for a percentage: %78,2 or yüzde 78,2 in Turkish, 78.2% in English."""
    before = region.text[max(numeral.start - 8, 0) : numeral.start].rstrip().lower()
    after = region.text[numeral.end : numeral.end + 10].lstrip(" \xa0\n\\$*")
    return 100 if before.endswith(("%", "yüzde")) or after.startswith(("%", "percent", "per cent")) else 1


def nearest(ordered: list[Fraction], value: Fraction) -> Fraction | None:
    place = bisect_left(ordered, value)
    return min(ordered[max(place - 1, 0) : place + 1], key=lambda other: abs(other - value), default=None)


def stands_for(numeral: Numeral, value: Fraction, scale: int) -> bool:
    """Any figure near 1 rounds to 1, so a plain whole number must be exact."""
    return numeral.fits(value * scale) if numeral.places or scale > 1 else numeral.value == value


def trace_prose(lesson: Lesson, printed: Iterable[str], language: Language) -> Step:
    sources = {numeral.value: numeral.text for text in printed for numeral in find_numerals(text, "code")}
    ordered = sorted(sources)
    for region in lesson.prose:
        for numeral in find_numerals(region.readable, language):
            scale = scale_of(region, numeral)
            near = [
                (value, by)
                for by in {scale, 1}
                if (value := nearest(ordered, numeral.value / by)) is not None
            ]
            near.sort(key=lambda pair: abs(pair[0] * pair[1] - numeral.value))
            if near and stands_for(numeral, *near[0]):
                detail = f"the code prints {sources[near[0][0]]}"
                yield Mark("numerals", "traced", detail, region, numeral.start, numeral.end)
                continue
            # A decimal or a percentage is usually a result; a whole number is often just a number.
            result = numeral.places > 0 or scale > 1
            detail = "matches nothing that the code prints"
            detail += f"; the nearest is {sources[near[0][0]]}" if near and result else ""
            yield Mark("numerals", "unchecked", detail, region, numeral.start, numeral.end)
            yield finding_at(
                "warning" if result else "note", f"unchecked: {numeral.text} {detail}", region, numeral.start
            )
