"""Finds the number words that a ledger lists, and tells a changed one from a reworded sentence."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from ...language.numerals import Numeral, find_numerals
from ...language.text import Language
from ...language.words import Word, find_words, fold
from ..document import Region
from .binding import Bound

STEM = 3  # The fewest letters that can stand for a longer word.


class Wanted(NamedTuple):
    bound: Bound
    values: set[Fraction]
    of: str | None
    slot: int  # How many numerals come before it.


class Candidate(NamedTuple):
    region: Region
    word: Word
    slot: int


def same_value(wanted: Wanted, found: Candidate) -> bool:
    return found.word.value in wanted.values


def same_noun(wanted: Wanted, found: Candidate) -> bool:
    """Under any suffix."""
    shorter, longer = sorted([wanted.of or "", found.word.following], key=len)
    return longer.startswith(shorter) and len(shorter) >= min(len(longer), STEM) > 0


def swallowed_noun(wanted: Wanted, found: Candidate) -> bool:
    """With its first word changed, "on dokuzda biri" may read as one number: "otuz biri"."""
    return found.region.text[found.word.start : found.word.end].split()[1:] == [wanted.of]


# From the surest sign to the weakest. Another value before the same noun is a changed word.
SIGNS: list[Callable[[Wanted, Candidate], bool]] = [
    lambda wanted, found: (
        same_value(wanted, found) and same_noun(wanted, found) and wanted.slot == found.slot
    ),
    lambda wanted, found: (
        wanted.of == found.word.following and wanted.slot == found.slot and not found.word.doubtful
    ),
    lambda wanted, found: same_value(wanted, found) and wanted.of == found.word.following,
    lambda wanted, found: same_value(wanted, found) and same_noun(wanted, found),
    lambda wanted, found: same_noun(wanted, found) and not found.word.doubtful,
    lambda wanted, found: same_noun(wanted, found) and wanted.slot == found.slot,
    lambda wanted, found: same_value(wanted, found) and wanted.slot == found.slot,
    lambda wanted, found: wanted.of is None and wanted.slot == found.slot and not found.word.doubtful,
    same_value,
    swallowed_noun,
]


def assign(wanted: list[Wanted], candidates: list[Candidate]) -> dict[int, Candidate]:
    chosen: dict[int, Candidate] = {}
    for sign in SIGNS:
        for place, entry in enumerate(wanted):
            free = (found for found in candidates if found not in chosen.values() and sign(entry, found))
            if place not in chosen and (found := next(free, None)):
                chosen[place] = found
    return chosen


def resemblance(wanted: list[Wanted], candidates: list[Candidate]) -> float:
    """From 0 to 1: how well a paragraph that has no numerals matches."""
    score = 0.0
    for place, found in assign(wanted, candidates).items():
        value, noun = same_value(wanted[place], found), same_noun(wanted[place], found)
        score += 1 if value and noun else 0.6 if noun or (value and wanted[place].of is None) else 0.3 * value
    return score / len(wanted)


def wanted_words(passage: list[Bound], language: Language) -> list[Wanted]:
    wanted, slot = [], 0
    for bound in passage:
        slot += bound.entry.word is None
        if bound.entry.word is not None:
            noun = bound.entry.of and fold(bound.entry.of, language)
            wanted.append(Wanted(bound, {bound.says.value, bound.current}, noun, slot))
    return wanted


def candidates_in(region: Region, language: Language) -> list[Candidate]:
    starts = [numeral.start for numeral in find_numerals(region.readable, language)]
    words = find_words(region.readable, language)
    return [Candidate(region, word, sum(start < word.start for start in starts)) for word in words]


def match_words(
    regions: list[Region], passages: list[list[Bound]], homes: dict[str, list[Region]], language: Language
) -> Iterator[tuple[Bound, Region | None, Numeral | None]]:
    """Each listed word and where it stands. Paragraphs known by words alone are added to `homes`."""
    lists = {passage[0].passage: words for passage in passages if (words := wanted_words(passage, language))}
    if not lists:
        return
    candidates = {region: candidates_in(region, language) for region in regions}
    taken = {region for home in homes.values() for region in home}
    # A paragraph that repeats another's words is compared once.
    alike = defaultdict(list)
    for region in regions:
        if region not in taken and candidates[region]:
            alike[tuple((found.word.value, found.word.following) for found in candidates[region])].append(
                region
            )
    offers = [
        (-score, order, rank, name, group)
        for order, (name, wanted) in enumerate(lists.items())
        if not homes[name]
        for rank, group in enumerate(alike.values())
        if (score := resemblance(wanted, candidates[group[0]])) >= 0.5
    ]
    for *_, name, group in sorted(offers, key=lambda offer: offer[:3]):
        if group and not homes[name]:
            homes[name] = [group.pop(0)]
    used: set[Candidate] = set()
    for name, wanted in lists.items():
        chosen = assign(
            wanted, [found for region in homes[name] for found in candidates[region] if found not in used]
        )
        used.update(chosen.values())
        for place, entry in enumerate(wanted):
            if place in chosen:
                region, word, _ = chosen[place]
                yield (
                    entry.bound,
                    region,
                    Numeral(region.text[word.start : word.end], Fraction(word.value), 0, start=word.start),
                )
            else:
                yield entry.bound, next(iter(homes[name]), None), None
