"""Finds a lesson's sets with no help: what `train_test_split` returns, or collections that divide another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from .history import FEW, History, Version, agrees, match
from .roles import WORDS, role_in

TIME = re.compile(r"year|month|week|date|period|y[ıi]l|hafta|tarih|d[öo]nem", re.IGNORECASE)
FEWEST_ROWS = 3
MOST_PARTS = 12  # Of one table, that are tried together.
Set = list[Version]  # Its rows, and then its labels if those are kept apart.


@dataclass(frozen=True)
class Division:
    wholes: list[Version]
    sets: list[Set]

    @property
    def step(self) -> int:
        return max(rows.step for rows, *_ in self.sets)

    @property
    def is_named(self) -> bool:
        return any(role_in(rows.name) for rows, *_ in self.sets)


def by_call(history: History, calls: dict[int, list[str]]) -> Iterator[Division]:
    """`train_test_split` returns two parts of each argument in turn."""
    for step, names in calls.items():
        made = {version.name: version for version in history.versions if version.step == step}
        sets = [[made[name] for name in names[side::2] if name in made] for side in (0, 1)]
        if all(sets):
            yield Division(sets[0][0].sources, sets)


def is_by_class(parts: tuple[Version, ...]) -> bool:
    """Such as the sick and the healthy: a column with few values other than a time tells them apart."""
    for label in parts[0].values:
        levels = [part.values.get(label, set()) for part in parts]
        is_time = TIME.search(str(label))
        if not is_time and len(set().union(*levels)) == sum(map(len, levels)) <= FEW:
            return True
    return False


def with_labels(rows: Version, whole: Version, history: History) -> Set:
    """Another collection belongs to the set if it was cut from a table of its own at the same places."""
    found, places = [rows], match(rows, whole) or []
    for other in () if rows.is_numbering else history.first.values():
        if other is rows or other.size != rows.size or other.is_numbering or rows in other.sources:
            continue
        tables = (source for source in other.sources if source.size == whole.size and source is not whole)
        if any(agrees(other, list(range(other.size)), table, places) for table in tables):
            found.append(other)
    return found


def by_rows(history: History) -> Iterator[Division]:
    for whole in history.versions:
        places: dict[Version, set[int]] = {}
        for part in history.versions:
            is_smaller = whole in part.sources and FEWEST_ROWS <= part.size < whole.size
            is_data = not part.is_numbering or role_in(part.name)
            if is_smaller and is_data and (found := match(part, whole)):
                places[part] = {place for place in found if place is not None}
        candidates = list(places)[:MOST_PARTS]
        for parts in (*combinations(candidates, 3), *combinations(candidates, 2)):
            covered = set().union(*(places[part] for part in parts))
            is_disjoint = len(covered) == sum(len(places[part]) for part in parts)
            if is_disjoint and sum(part.size for part in parts) == whole.size:
                division = Division([whole], [with_labels(part, whole, history) for part in parts])
                if division.is_named or not is_by_class(parts):
                    yield division
                    break


def with_roles(sets: list[Set]) -> dict[str, Set]:
    """Names decide. Failing those, the largest set is for training, and the last is the test."""
    roles = list(WORDS) if len(sets) == 3 else ["train", "test"]
    found: dict[str, Set] = {}
    for one in sets:
        if role := role_in(one[0].name):
            found.setdefault(role, one)
    left = [one for one in sets if one not in found.values()]
    if left and "train" not in found:
        found["train"] = max(left, key=lambda one: one[0].size)
        left.remove(found["train"])
    found.update(zip([role for role in roles if role not in found], left))
    return {role: found[role] for role in WORDS if role in found}


def find_sets(history: History, calls: dict[int, list[str]]) -> dict[str, Set]:
    """The first division whose names speak of sets, else the first; one of its parts may be divided again."""
    divisions = sorted((*by_call(history, calls), *by_rows(history)), key=lambda division: division.step)
    if not divisions:
        return {}

    def with_second(first: Division) -> list[Set]:
        for second in divisions if len(first.sets) == 2 else ():
            for place, (rows, *_) in enumerate(first.sets):
                if rows in second.wholes and len(second.sets) == 2:
                    return [*first.sets[:place], *second.sets, *first.sets[place + 1 :]]
        return first.sets

    return with_roles(with_second(next((one for one in divisions if one.is_named), divisions[0])))
