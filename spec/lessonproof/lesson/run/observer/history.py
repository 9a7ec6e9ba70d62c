"""The tables that a lesson has held, and the way back from a set's rows to their places in them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..wire import Target
from .alter import changed_cells, digest_of_rest
from .tables import Cell, Columns, Label, columns_of, digest, is_pandas

FEW = 10  # A column with no more values than this is not known by them.
Places = list[int | None]  # For each row of a set. None where equal rows leave it in doubt.


@dataclass(frozen=True, eq=False)
class Version:
    """What one name held after one statement."""

    name: str
    step: int
    columns: Columns
    rows: list[Any]  # Of a list, whose rows are known by identity.
    index: list[Any]  # Of a DataFrame.
    sources: list["Version"]  # What the statement read.

    @cached_property
    def size(self) -> int:
        return len(next(iter(self.columns.values())))

    @cached_property
    def values(self) -> dict[Label, set[Cell]]:
        return {label: set(cells) for label, cells in self.columns.items()}

    @property
    def is_numbering(self) -> bool:
        """Row numbers, such as a shuffled order, are not data."""
        first, *others = self.values.values()
        return not others and len(first) == self.size and all(type(cell) is int for cell in first)


def shared_columns(part: Version, whole: Version) -> list[tuple[Label, Label]]:
    pairs = []
    for label, values in part.values.items():
        if values <= whole.values.get(label, set()):
            pairs.append((label, label))
        elif len(values) > FEW:
            same = (other for other, all_values in whole.values.items() if values <= all_values)
            if (other := next(same, None)) is not None:
                pairs.append((label, other))
    return pairs


def look_up(keys: Sequence[Any], among: Sequence[Any]) -> Places | None:
    counts = Counter(among)
    if not all(key in counts for key in keys):
        return None
    place_of = {key: place for place, key in enumerate(among) if counts[key] == 1}
    places = [place_of.get(key) for key in keys]
    return places if 3 * places.count(None) <= 2 * len(places) else None


def match(part: Version, whole: Version) -> Places | None:
    """Where each row of `part` stands in `whole`: as the same object, by its index, or by its cells."""
    if part.rows and (places := look_up(list(map(id, part.rows)), list(map(id, whole.rows)))):
        return places
    pairs = shared_columns(part, whole)
    if not pairs:
        return None
    keys = list(zip(*(part.columns[label] for label, _ in pairs)))
    among = list(zip(*(whole.columns[label] for _, label in pairs)))
    by_index = look_up(list(zip(part.index, keys)), list(zip(whole.index, among))) if part.index else None
    return by_index or look_up(keys, among)


def agrees(part: Version, places: Places, whole: Version, guess: Places) -> bool:
    """Whether the rows of `whole` at `guess` are those of `part` at `places`. Labels are found so."""
    pairs = shared_columns(part, whole)
    known = [(here, there) for here, there in zip(places, guess) if here is not None and there is not None]
    return bool(pairs and known) and all(
        part.columns[label][here] == whole.columns[other][there]
        for label, other in pairs
        for here, there in known
    )


class Trail:
    """The places of one set's rows in each table that the set was made from."""

    def __init__(self, variables: Iterable[Version]) -> None:
        self.places: dict[Version, Places] = {}
        self.starts = list(variables)
        for version in self.starts:
            self.follow(version, list(range(version.size)))

    def in_source(self, version: Version, source: Version) -> Places | None:
        places = self.places[version]
        if found := match(version, source):
            return [None if place is None else found[place] for place in places]
        for other, guess in self.places.items():
            is_alike = other.size == source.size and len(guess) == len(places)
            if is_alike and agrees(version, places, source, guess):
                return guess
        return None

    def follow(self, version: Version, places: Places) -> None:
        if version in self.places:
            return
        self.places[version] = places
        sources = [one for one in version.sources if one.size >= version.size and not one.is_numbering]
        found = {source: there for source in sources if (there := self.in_source(version, source))}
        may_reorder = any(one.is_numbering and one.size == version.size for one in version.sources)
        if not found and not may_reorder:  # Each column was computed anew, as by a scaler.
            found = {source: places for source in sources if source.size == version.size}
        for source, there in found.items():
            self.follow(source, there)

    @property
    def tables(self) -> list[Version]:
        """Oldest first."""
        larger = (one for one in self.places if one.size > self.starts[0].size)
        return sorted(larger, key=lambda version: version.step)

    def targets(self, table: str | None) -> list[Target]:
        """What came before the named table may be how its rows were made up."""
        since = min((one.step for one in self.places if one.name == table), default=0)
        targets = []
        for version in sorted(self.places, key=lambda version: version.step):
            places = sorted({place for place in self.places[version] if place is not None})
            columns = {repr(label): digest(cells) for label, cells in version.columns.items()}
            labels = {
                repr(label): changed_cells(cells, places, measures_only=False)
                for label, cells in version.columns.items()
                if len(version.values[label]) <= FEW and version not in self.starts
            }
            rest, is_whole = digest_of_rest(version.columns, places), version.step >= since
            name, step, size = version.name, version.step, version.size
            targets.append(Target(name, step, size, places, columns, labels, rest, is_whole))
        return targets


def picked(columns: Columns, numbers: Sequence[Any]) -> Columns:
    return {label: [cells[number] for number in numbers] for label, cells in columns.items()}


class History:
    def __init__(self) -> None:
        self.versions: list[Version] = []
        self.first: dict[str, Version] = {}
        self.latest: dict[str, Version] = {}

    def note(self, step: int, values: dict[str, Any], read: Iterable[str]) -> None:
        """`values` are those that the statement may have changed."""
        sources = [self.latest[name] for name in dict.fromkeys(read) if name in self.latest]
        for name, value in values.items():
            columns, earlier = columns_of(value), self.latest.get(name)
            if not columns:
                self.latest.pop(name, None)
            elif not earlier or earlier.columns != columns:
                has_objects = isinstance(value, list | tuple) and () not in columns
                rows = list(value) if has_objects else []
                index = value.index.tolist() if is_pandas(value) else []
                self.latest[name] = version = Version(name, step, columns, rows, index, sources)
                self.first.setdefault(name, version)
                self.versions.append(version)

    def numbered_by(self, numbers: Version, size: int, step: int) -> list[Version]:
        """For a set that is a list of row numbers: those rows of each table of this size, widest first."""
        (cells,) = numbers.columns.values()
        then = {version.name: version for version in self.versions if version.step <= step}
        tables = [one for one in then.values() if one.size == size and not one.is_numbering]
        tables.sort(key=lambda table: -len(table.columns))
        return [Version(numbers.name, step, picked(one.columns, cells), [], [], [one]) for one in tables]
