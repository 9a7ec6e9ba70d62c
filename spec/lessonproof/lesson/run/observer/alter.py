"""Changes the rows of one held-out set, wherever they appear as they were in the lesson's own run."""

from typing import Any

from ..wire import Alteration, Target
from .tables import Cell, Columns, columns_of, digest, size_of, with_cells

MOST_LEVELS = 20  # A column with more whole numbers than this counts or measures something.


def changed_cells(cells: list[Cell], places: list[int], measures_only: bool) -> dict[int, Cell]:
    """Fractions are stretched. Any other value moves to its column's next level, which flips a label."""
    levels = set(cells) - {None}
    filled = {place: cell for place in places if (cell := cells[place]) is not None}
    floats = [level for level in levels if isinstance(level, float)]
    numeric = not any(isinstance(level, str) for level in levels)
    all_differ = len(levels) == len(cells)
    if len(levels) < 2:
        return {}
    if numeric and floats and (all_differ or not all(level.is_integer() for level in floats)):
        return {place: float(cell) * 1.37 + 0.61 for place, cell in filled.items()}
    if all_differ:  # Identifiers stay, and a text gains a word.
        return {place: f"{cell} altered" for place, cell in filled.items() if " " in str(cell)}
    if measures_only and not (numeric and len(levels) > MOST_LEVELS):
        return {}
    ordered = sorted(levels, key=repr)
    following = dict(zip(ordered, ordered[1:] + ordered[:1]))
    return {place: following[cell] for place, cell in filled.items()}


def digest_of_rest(columns: Columns, places: list[int]) -> str:
    """Of the rows that are not held out."""
    held = set(places)
    return digest([row for place, row in enumerate(zip(*columns.values())) if place not in held])


class Alterer:
    """A column is known by its digest. So none is changed twice, and a table that is built anew is too."""

    def __init__(self, namespace: dict[str, Any], alteration: Alteration, sets: set[str]) -> None:
        self.namespace, self.alteration, self.sets = namespace, alteration, sets
        self.last_seen: dict[str, tuple[Any, int | None]] = {}
        self.mixed: list[tuple[int, str]] = []

    def is_new(self, name: str) -> bool:
        value = self.namespace.get(name)
        earlier, size = self.last_seen.get(name, (None, None))
        self.last_seen[name] = value, size_of(value)
        return value is not earlier or size_of(value) != size

    def after(self, step: int) -> None:
        targets, reach = self.alteration.targets, self.alteration.reach
        new = {name for name in self.sets | {target.name for target in targets} if self.is_new(name)}
        is_split = bool(new & self.sets) and self.sets <= self.namespace.keys()
        for name in dict.fromkeys(target.name for target in targets):
            own = [target for target in targets if target.name == name]
            is_due = name in new or any(target.step == step for target in own)
            if not (is_split or is_due) or not (columns := columns_of(self.namespace.get(name))):
                continue
            for target in own:
                if target.step == step and digest_of_rest(columns, target.places) != target.rest:
                    self.mixed.append((step, name))
            for target in own:
                if is_split or name in self.sets:
                    self.alter(target, columns, measures_only=False)
                elif target.is_whole and reach != "nothing":
                    self.alter(target, columns, measures_only=reach == "measures")

    def alter(self, target: Target, columns: Columns, measures_only: bool) -> None:
        table = self.namespace[target.name]
        if len(table) != target.size:
            return
        # Labels that were computed from changed cells still fit them, and a choice would then not move.
        may_relabel = not measures_only and digest_of_rest(columns, target.places) == target.rest
        for label, cells in columns.items():
            changes: dict[int, Cell] = {}
            if digest(cells) == target.columns.get(repr(label)):
                changes = changed_cells(cells, target.places, measures_only)
            elif may_relabel:
                wanted = target.labels.get(repr(label), {})
                changes = {place: cell for place, cell in wanted.items() if cell != cells[place]}
            if changes:
                table = with_cells(table, label, changes)
        self.namespace[target.name] = table
        self.last_seen[target.name] = table, len(table)
