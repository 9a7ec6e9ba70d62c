"""Rows that two sets share: cut twice, copied by the code, or standing twice in the data."""

from collections import Counter
from collections.abc import Iterator

from .altered_runs import Leak
from .graph import Graph, Value, lineage
from .set_names import role_in
from .splits import Split, cuts_of, path_to

FEWEST_SHARED = 2


def overlap_in(graph: Graph, split: Split) -> Leak | None:
    """Held-out rows that are training rows too: copied before the split, or cut twice."""
    train = split.sets.get("train")
    if train is None:
        return None
    copied = [one for one in path_to([train]) if one.has_copies]
    is_shared = bool(copied) if split.part == "folds" else split.overlaps
    if not is_shared or (split.part == "validation" and split.held < train.members):
        return None
    held = split.sets.get(split.part, train)
    before = [one for one in copied if one in path_to([held])]
    # Either cut may be wrong. The held-out set's is, if it is too large or comes after the fitting.
    is_late = any(
        one.has("estimator") and train in lineage(one) for one in graph.values if one.index < held.index
    )
    is_odd = not split.held <= train.members and (is_late or len(held.rows) >= len(train.rows))
    at_fault = min(before, key=lambda one: one.index, default=held if is_odd else train)
    return Leak(at_fault.event.at, split.part, "", "overlap")


def held_out_overlap_in(split: Split) -> Leak | None:
    """Validation rows that are test rows too. A set named test may hold them all, before it is divided."""
    if not {"validation", "test"} <= split.sets.keys():
        return None
    validation, test = split.sets["validation"], split.sets["test"]
    if not validation.shares_rows_with(test) or validation.members < test.members:
        return None
    return Leak(max(validation, test, key=lambda one: one.index).event.at, "test", "", "held-out overlap")


def tables_by_role(graph: Graph, splits: list[Split]) -> Iterator[tuple[str, Value]]:
    """Each set's tables, found by the split or else by their names: equal rows may hide the split."""
    for split in splits:
        for part, own in split.sets.items():
            yield from ((part, cut) for cut in cuts_of(graph, split) if cut.members == own.members)
    yield from ((role, one) for one in graph.values if (role := role_in(one.event.name)) and one.sums)


def copies_in(graph: Graph, splits: list[Split]) -> Leak | None:
    """Rows that stand twice in the data, and land in the training set and in a held-out one."""
    wholes = [one for one in graph.values if one.has("repeats")]
    tables = list(tables_by_role(graph, splits)) if wholes else []
    trained = {row for part, table in tables if part == "train" for row in table.sums}
    for whole in wholes:
        twins = {row for row, count in Counter(whole.sums).items() if count > 1} & trained
        for part, table in sorted(tables, key=lambda pair: pair[0]):
            is_cut_from_it = part != "train" and whole in lineage(table) and len(table.sums) < len(whole.sums)
            if is_cut_from_it and sum(row in twins for row in table.sums) >= FEWEST_SHARED:
                return Leak(table.event.at, part, "", "copies", (whole.event.at,))
    return None
