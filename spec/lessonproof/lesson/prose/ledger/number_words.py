"""Finds the number words that a ledger's paragraphs list, even where one has been changed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ....language.words import fold
from ...model.document import Region
from ...model.sentences import Mention
from .binding import Bound

STEM = 3  # The fewest letters that can stand for a longer word.


class Signs(NamedTuple):
    """What a number word has in common with an entry."""

    value: bool
    noun: bool  # The word after it, under any suffix.
    same_noun: bool
    slot: bool  # As many numerals come before it.


def signs_of(bound: Bound, passage: Sequence[Bound], mention: Mention, slot: int) -> Signs:
    assert mention.word
    noun = fold(bound.entry.of or "", mention.sentence.language)
    shorter, longer = sorted([noun, mention.word.following], key=len)
    is_alike = longer.startswith(shorter) and len(shorter) >= min(len(longer), STEM) > 0
    return Signs(
        mention.word.value in (bound.says.value, bound.current),
        # With its first word changed, "on dokuzda biri" may read as one number: "otuz biri".
        is_alike or mention.numeral.text.split()[1:] == [noun],
        noun == mention.word.following,
        slot == sum(one.entry.word is None for one in passage[: bound.place]),
    )


def strength(signs: Signs, bound: Bound, mention: Mention) -> float:
    """How surely the word is the entry's, or 0. Another value before the same noun is a changed word."""
    is_changed = signs.noun or (bound.entry.of is None and signs.slot)
    if not (signs.value or (is_changed and (not mention.is_doubtful or (signs.noun and signs.slot)))):
        return 0
    is_in_place = signs.slot and signs.same_noun and not mention.is_doubtful
    return 1 + 2 * signs.value + 2.5 * signs.noun + 0.5 * signs.same_noun + signs.slot + 2 * is_in_place


def assign(
    passage: Sequence[Bound], regions: Sequence[Sequence[Mention]]
) -> dict[Mention, tuple[Bound, Signs]]:
    offers = []
    for mentions in regions:
        slot = 0
        for mention in mentions:
            slot += not mention.word
            for bound in passage if mention.word else ():
                if bound.entry.word is not None:
                    signs = signs_of(bound, passage, mention, slot)
                    offers.append((strength(signs, bound, mention), bound, mention, signs))
    chosen: dict[Mention, tuple[Bound, Signs]] = {}
    for score, bound, mention, signs in sorted(offers, key=lambda offer: -offer[0]):
        if score and mention not in chosen and all(bound is not other for other, _ in chosen.values()):
            chosen[mention] = bound, signs
    return chosen


def resemblance(passage: Sequence[Bound], mentions: Sequence[Mention]) -> float:
    """From 0 to 1: how well a paragraph that has no numerals matches."""
    score = 0.0
    for bound, signs in assign(passage, [mentions]).values():
        if signs.value and signs.noun:
            score += 1
        elif signs.noun or (signs.value and bound.entry.of is None):
            score += 0.6
        elif signs.value:
            score += 0.3
    return score / sum(bound.entry.word is not None for bound in passage)


def match_words(
    regions: Mapping[Region, Sequence[Mention]],
    passages: Sequence[list[Bound]],
    homes: dict[str, list[Region]],
) -> Iterator[tuple[Bound, Mention]]:
    """Pairs number words with entries.

    A paragraph that has no numerals is found by its number words, and added to `homes`.
    """
    worded = [passage for passage in passages if any(bound.entry.word is not None for bound in passage)]
    taken = {region for home in homes.values() for region in home}
    free = [region for region, own in regions.items() if region not in taken and any(one.word for one in own)]
    offers = [
        (resemblance(passage, regions[region]), passage[0].passage, region)
        for passage in worded
        if not homes[passage[0].passage]
        for region in free
    ]
    for score, name, region in sorted(offers, key=lambda offer: -offer[0]):
        if score >= 0.5 and region not in taken and not homes[name]:
            homes[name] = [region]
            taken.add(region)
    used: set[Mention] = set()
    for passage in worded:
        own = [[one for one in regions[region] if one not in used] for region in homes[passage[0].passage]]
        for mention, (bound, _) in assign(passage, own).items():
            used.add(mention)
            yield bound, mention
