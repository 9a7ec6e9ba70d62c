"""Pairs a lesson's numerals with a ledger's. A passage is known by its ordered list of numbers."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher

from ....system.grouping import grouped

Lists = Sequence[tuple[Hashable, ...]]
NumberPlace = tuple[int, int]  # A passage, and a number in it.
NEAR = 8


def likeness(first: Sequence[Hashable], second: Sequence[Hashable]) -> float:
    """The share of places with equal numbers. It is 0 for the same numbers in another order."""
    if len(first) != len(second) or Counter(first) == Counter(second):
        return 0
    return sum(a == b for a, b in zip(first, second)) / len(first)


def lookalikes(
    found: Lists, known: Sequence[Lists], ours: list[int], theirs: list[int]
) -> Iterator[tuple[int, int]]:
    """Pairs of passages that have one number in the same place. If there are many, the nearest ones."""
    ranks = defaultdict(list)
    for rank, j in enumerate(theirs):
        for sign in {(len(side[j]), *number) for side in known for number in enumerate(side[j])}:
            ranks[sign].append(rank)
    for rank, i in enumerate(ours):
        near = set()
        for number in enumerate(found[i]):
            alike = ranks.get((len(found[i]), *number), [])
            middle = bisect_left(alike, rank * len(theirs) // len(ours))
            near.update(alike[max(middle - NEAR, 0) : middle + NEAR])
        yield from ((i, theirs[other]) for other in near)


def match_passages(found: Lists, recorded: Lists, current: Lists) -> dict[int, int]:
    """Pairs passages by the numbers that the ledger recorded, or else by those that it computes now."""
    pairs: dict[int, int] = {}

    def left(side: Lists, taken: set[int]) -> list[int]:
        return [place for place, numbers in enumerate(side) if numbers and place not in taken]

    for known in (recorded, current):
        # In order first, so that a changed paragraph cannot take the place of its lookalike.
        ours, theirs = left(found, set(pairs)), left(known, set(pairs.values()))
        matcher = SequenceMatcher(None, [found[i] for i in ours], [known[j] for j in theirs], autojunk=False)
        for i, j, size in matcher.get_matching_blocks():
            pairs.update(zip(ours[i : i + size], theirs[j : j + size]))
        moved = grouped(left(known, set(pairs.values())), known.__getitem__)
        pairs.update({i: moved[found[i]].pop(0) for i in left(found, set(pairs)) if moved[found[i]]})
    ours, theirs = left(found, set(pairs)), left(recorded, set(pairs.values()))
    alike = [
        (-share, i, j)
        for i, j in lookalikes(found, [recorded, current], ours, theirs)
        if (share := max(likeness(found[i], recorded[j]), likeness(found[i], current[j]))) >= 0.5
    ]
    taken: set[int] = set()
    for _, i, j in sorted(alike):
        if i not in pairs and j not in taken:
            pairs[i] = j
            taken.add(j)
    return pairs


def match_numbers(
    found: Lists, recorded: Lists, current: Lists, sentences: Sequence[list[NumberPlace]]
) -> dict[NumberPlace, NumberPlace]:
    pairs = match_passages(found, recorded, current)
    matched = {(i, k): (j, k) for i, j in pairs.items() for k in range(len(found[i]))}
    # What remains was split, merged or rewritten, so the paragraph breaks are set aside.
    taken = set(pairs.values())
    ours = [(i, k) for i, numbers in enumerate(found) if i not in pairs for k in range(len(numbers))]
    theirs = [(j, k) for j, numbers in enumerate(recorded) if j not in taken for k in range(len(numbers))]
    renewed = {current[j][k]: recorded[j][k] for j, k in theirs} | {
        recorded[j][k]: recorded[j][k] for j, k in theirs
    }
    values = [renewed.get(found[i][k], found[i][k]) for i, k in ours]
    spare: list[NumberPlace] = []
    matcher = SequenceMatcher(None, values, [recorded[j][k] for j, k in theirs], autojunk=len(theirs) > 500)
    for _, i1, i2, j1, j2 in matcher.get_opcodes():
        if i2 - i1 == j2 - j1:
            matched.update(zip(ours[i1:i2], theirs[j1:j2]))
        else:
            spare += theirs[j1:j2]
    for sentence in sentences:  # A sentence that moved takes all its numbers along.
        if not any(place in matched for place in sentence):
            wanted = [found[i][k] for i, k in sentence]
            for start in range(len(spare)):
                if [recorded[j][k] for j, k in spare[start : start + len(wanted)]] == wanted:
                    matched.update(zip(sentence, spare[start:]))
                    del spare[start : start + len(wanted)]
                    break
    return matched
