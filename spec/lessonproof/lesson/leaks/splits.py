"""Finds a lesson's sets: by their names, as the parts of a table, or as the folds of a cross-validation."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from .graph import FEWEST_ROWS, Graph, Row, Rows, Value, ancestors, lineage
from .set_names import role_in

MOST_PARTS = 8  # Of one table, that are tried together.
FOLDS = 5
FEWEST_KEPT = 0.7  # The share of rows that a filter of gaps or outliers keeps.
ROWS_TO_A_DOUBT = 1000
NEARLY_ALL = 0.9  # Two sets that are drawn by lot, each by itself, come to about the whole table.


@dataclass
class Split:
    """One held-out set, with the rows that may be learned from."""

    part: str  # The set's role, or "folds".
    sets: dict[str, Value]  # By role, each as it first appears.
    order: list[Row]  # The held-out rows.
    train: frozenset[Row]
    inputs: list[Value] = field(default_factory=list)  # Tables that are handed to a cross-validation.
    changed: frozenset[Row] = frozenset()  # The held-out rows that a further run changes.

    @cached_property
    def held(self) -> frozenset[Row]:
        return frozenset(self.order)

    @cached_property
    def rows(self) -> frozenset[Row]:
        return self.held | self.train

    @property
    def is_of_folds(self) -> bool:
        """Whether it is a fold of a library's cross-validation, or the first fold of a loop."""
        return self.part == "folds" or self.made.has("looped")

    @property
    def is_beside_a_test(self) -> bool:
        """Whether it is a validation set beside a test set. Choosing by it is then no leak."""
        return self.part == "validation" and "test" in self.sets

    @property
    def overlaps(self) -> bool:
        return "train" in self.sets and not self.held.isdisjoint(self.sets["train"].members)

    @property
    def made(self) -> Value:
        """The set that was made last. The split is complete from there on."""
        return max(self.sets.values(), key=lambda value: value.index)

    def sizes(self, graph: Graph) -> list[int]:
        """The rows of each set. A set that is divided again counts without its validation rows."""
        sets = {part: as_it_is_left(graph, part, value) for part, value in self.sets.items()}
        validation = sets["validation"].members if "validation" in sets else frozenset()
        sizes = {part: len(value.rows) for part, value in sets.items()}
        for part, value in sets.items():
            sizes[part] -= len(validation) if validation < value.members else 0
        if "train" not in sizes:
            sizes["train"] = len(self.train - validation)
        return [sizes[part] for part in ("train", "validation", "test") if part in sizes]


def as_it_is_left(graph: Graph, part: str, first: Value) -> Value:
    """The last table that goes by the set's name and has lost some of its rows, as by `dropna`."""
    all_members = {value.members for value in graph.values}
    for later in reversed(graph.values):
        if not (later.members and later.members < first.members and first in path_to([later])):
            continue
        is_in_its_scope = later.event.callers == first.event.callers
        if first.variable and later.event.name == first.event.name and is_in_its_scope:
            return later
        is_most = role_in(later.event.name) == part and len(later.members) >= FEWEST_KEPT * len(first.members)
        is_one_class = first.members - later.members in all_members
        is_by_a_model = any(one.members and not one.shares_rows_with(first) for one in lineage(later))
        if is_most and not is_one_class and not is_by_a_model:
            return later
    return first


def path_to(values: Collection[Value]) -> set[Value]:
    """The tables that their rows came through."""

    def step(value: Value) -> list[Value]:
        if value.has("numbers"):
            return []
        return value.sources or [table for table in value.tables if table.shares_rows_with(value)]

    return ancestors(values, step)


def cuts_of(graph: Graph, split: Split) -> list[Value]:
    """The split's sets, and each other table that is cut to just their rows, such as their labels."""
    wanted = [one.members for one in split.sets.values()]
    first: dict[tuple[Value, frozenset[Row]], Value] = {}
    for value in graph.values:
        if value.sources and value.members in wanted and value.members < value.sources[0].members:
            first.setdefault((value.sources[0], value.members), value)
    return [*split.sets.values(), *split.inputs, *first.values()]


def split_of(graph: Graph, part: str, sets: dict[str, Value]) -> Split:
    held = sets[part]
    validation = sets["validation"].members if part == "test" and "validation" in sets else frozenset()
    order = [row for row in dict.fromkeys(held.rows) if row and row not in validation]
    train = graph.all_rows(held)
    if "train" in sets:
        train = frozenset().union(*(one.members for one in sets.values()))
    return Split(part, sets, order, train.difference(order))


def validation_split(graph: Graph, split: Split) -> Split | None:
    """The same sets, with the validation rows held out in place of the test's."""
    if split.part != "test" or "validation" not in split.sets:
        return None
    return split_of(graph, "validation", split.sets)


def first_of_each_role(graph: Graph) -> dict[str, list[Value]]:
    firsts: dict[tuple[str, frozenset[Row]], Value] = {}
    for value in graph.values:
        if value.members and (role := role_in(value.event.name)):
            is_result = value.members == graph.all_rows(value) and (
                len(value.rows) < FEWEST_ROWS or not lineage(value).isdisjoint(firsts.values())
            )
            earlier = value.parents[0] if value.has("ends") and value.has("again") else None
            is_last_round = earlier and earlier.has("looped") and earlier.members
            if not (is_result or is_last_round):
                firsts.setdefault((role, value.members), value)
    found = defaultdict(list)
    for (role, _), value in firsts.items():
        joined = (one for (its, _), one in firsts.items() if its == role and len(one.sources) > 1)
        if not any(value.members < one.members for one in joined):  # Else it is one class's share of the set.
            found[role].append(value)
    return found


def is_doubtful_set(value: Value) -> bool:
    return role_in(value.event.name) == "test" and 2 * value.rows.doubts > len(value.rows)


def is_larger_part(value: Value) -> bool:
    """Whether it has over half the rows of the table that it was cut from."""
    sizes = [len(one.members) for one in path_to([value]) if one.members > value.members]
    return bool(sizes) and 2 * len(value.members) > min(sizes)


def by_names(graph: Graph) -> Iterator[Split]:
    named = first_of_each_role(graph)
    for part in ("test", "validation"):
        for held in named[part]:
            table = graph.all_rows(held)
            is_own_table = held.members == table

            def distance(
                other: Value, held: Value = held, table: frozenset[Row] = table
            ) -> tuple[bool, bool, int]:
                return (
                    other.members.isdisjoint(table),
                    other.shares_rows_with(held),
                    abs(other.index - held.index),
                )

            sets = {part: held}
            trains = [one for one in named["train"] if is_own_table == one.members.isdisjoint(table)]
            if trains:
                sets["train"] = min(trains, key=distance)
            elif is_own_table or (part == "validation" and is_larger_part(held)):
                continue
            others = [
                one
                for one in named["validation"]
                if not one.has("looped") and not any(own.members <= one.members for own in sets.values())
            ]
            others = [one for one in others if is_own_table or not one.members.isdisjoint(table)]
            if part == "test" and others and not held.has("looped"):
                sets["validation"] = min(others, key=distance)
            yield split_of(graph, part, sets)


def is_by_value(part: Value, whole: Value) -> bool:
    """Whether rows were picked by a value, such as the sick. Picking the latest or by lot makes a set."""
    masks = [table for table in part.tables if table is not whole and len(table.rows) == len(whole.rows)]
    if not (part.has("filters") or (part.has("looks-up") and masks)):
        return False
    deciding = ancestors(masks, lambda one: [table for table in one.tables if table is not whole])
    is_drawn = any(
        one.has("draws") and len(set(one.sums)) > 2 and one.index > whole.index for one in deciding
    )
    return not is_drawn and part.rows != whole.rows[-len(part.rows) :]


def divides(group: Sequence[Value], whole: Value) -> bool:
    if sum(len(one.rows) for one in group) != len(whole.rows):
        return False
    # In a large table a few rows have the same checksum by chance, and so are in doubt.
    doubts = min(sum(one.rows.doubts for one in group), len(whole.rows) // ROWS_TO_A_DOUBT)
    return len(whole.members.difference(*(one.members for one in group))) <= doubts


def is_plain_cut(part: Value, whole: Value) -> bool:
    """Whether rows were taken by place or by lot, each once. A call such as `dropna` is a filter."""
    is_in_order = part.rows == tuple(filter(part.members.__contains__, whole.rows))
    is_filtered = is_by_value(part, whole) or (is_in_order and not part.has("looks-up"))
    return not (is_filtered or part.has_copies)


def is_miscut(graph: Graph, train: Value, held: Value, whole: Value) -> bool:
    """Whether two parts that share rows were meant as a split, going by their sizes and their use."""
    if not frozenset() < train.members & held.members < held.members or held.has("looped"):
        return False
    has_the_sizes = len(train.rows) + len(held.rows) >= NEARLY_ALL * len(whole.rows)
    # A forecast starts from the last rows that it was trained on.
    has_run_up = held.rows == whole.rows[-len(held.rows) :] and len(held.rows) < len(train.rows)
    if not has_the_sizes or has_run_up or not (is_plain_cut(train, whole) and is_plain_cut(held, whole)):
        return False
    users = (value for value in graph.values if any(one.members == held.members for one in value.tables))
    used = {one for value in users if not value.has("again") for one in value.parents}
    models = [one for one in used if one.members.isdisjoint(whole.members) and not one.has("single")]
    past = ancestors(models, lambda one: one.parents)
    # In a second split, it is the training set, or is scored by a model of its own other part.
    others = (one for one in graph.values if one.sources == [whole] and divides([one, held], whole))
    is_apart = any(one in past or len(one.rows) <= len(held.rows) for one in others)
    return not is_apart and any(train in its and held not in its for its in map(lineage, models))


def by_parts(graph: Graph) -> Iterator[Split]:
    """Splits found as two or three tables that divide another. The largest trains, and the last tests.

    They may be cut from different tables of the same rows, such as the raw one and the scaled one.
    """
    parts: dict[Rows, list[Value]] = defaultdict(list)
    for value in graph.values:
        is_by_number = any(parent.has("numbers") for parent in value.parents)
        is_part = (
            len(value.sources) == 1 and len(value.members) < len(value.sources[0].members) >= FEWEST_ROWS
        )
        if is_part and (is_by_number or not value.has("looped")):
            parts[value.sources[0].rows].append(value)
    for candidates in parts.values():
        candidates = list({one.members: one for one in reversed(candidates)}.values())[::-1][:MOST_PARTS]
        for group in (*combinations(candidates, 2), *combinations(candidates, 3)):
            train = max(group, key=lambda one: len(one.rows))
            rest = [one for one in group if one is not train]
            whole = rest[-1].sources[0]
            is_split = divides(group, whole) or (len(rest) == 1 and is_miscut(graph, train, rest[0], whole))
            if is_split and 2 * len(train.rows) >= len(whole.rows) and not is_by_value(rest[-1], whole):
                yield split_of(
                    graph, "test", {"train": train, **dict(zip(("test", "validation"), rest[::-1]))}
                )


def add_folds(graph: Graph, splits: list[Split]) -> None:
    """Adds a split for each cross-validation, with any fifth of its rows held out.

    One that runs within a training set needs no split of its own.
    """
    for value in graph.values:
        tables = [table for table in value.tables if len(table.members) >= FEWEST_ROWS]
        is_as_before = any(parent.event.digest == value.event.digest for parent in value.parents)
        if not value.has("cross-validates") or value.has("ends") or is_as_before or not tables:
            continue
        table = max(tables, key=lambda one: len(one.rows))
        tables = [one for one in tables if len(one.rows) == len(table.rows)]
        known = next((split for split in splits if not table.members.isdisjoint(split.rows)), None)
        if known is None:
            rows = [row for row in dict.fromkeys(table.rows) if row]
            cut = len(rows) - len(rows) // FOLDS
            splits.append(Split("folds", {"train": table}, rows[cut:], frozenset(rows[:cut]), tables))
        elif known.held <= table.members:
            known.inputs += tables


def find_splits(graph: Graph) -> list[Split]:
    """The outermost splits. A table that has named sets is not searched for unnamed ones."""
    splits: list[Split] = []
    for split in by_names(graph):
        is_inner = any(split.held <= one.held or split.rows <= one.train for one in splits)
        is_known = split.part != "test" and any(not split.held.isdisjoint(one.rows) for one in splits)
        is_second = any(split.held <= one.train and split.made.has("looped") for one in splits)
        if split.order and split.train and not (is_inner or is_known or is_second):
            splits.append(split)
    for split in by_parts(graph):
        known = [one for one in splits if not split.held.isdisjoint(one.rows)]
        if split.order and (not known or (split.overlaps and not any(one.overlaps for one in known))):
            splits.append(split)
    add_folds(graph, splits)
    return splits


def named_sets(graph: Graph, variables: Mapping[str, list[str]]) -> dict[str, Value]:
    """The sets that a ledger names, as each first appears. One that holds no rows is left out."""
    found = {}
    for part, (name, *_) in variables.items():
        versions = [value for value in graph.values if value.event.name == name]
        versions.sort(key=lambda one: bool(one.event.callers))
        if version := next((one for one in versions if one.members), None):
            found[part] = version
    return found
