"""What a run with altered rows shows, beside the lesson's own."""

from collections.abc import Collection

from .wire import Located, Observation, Plan, Reach

REACHES: list[Reach] = ["all", "measures", "nothing"]


def compared(plan: Plan, located: Located) -> Plan:
    """Only what is compared between runs. A probe may train a model."""
    return Plan(
        table=plan.table,
        splits=located.splits,
        follows_names=plan.follows_names,
        calls=plan.calls,
        values=plan.values,
        spec=plan.spec,
    )


def has_taken(part: str, located: Located, altered: Observation, reach: Reach) -> bool:
    """A split that looks at the cells, as a stratified one does, sends other rows to the held-out set."""
    if any(len(altered.rows.get(name, ())) != len(rows) for name, rows in located.rows.items()):
        return False
    if reach == "nothing":
        return altered.rows[part] != located.rows[part]
    true_rows = {row for rows in located.rows.values() for row in rows}
    fewest_changed = min(len(target.places) for target in located.targets[part])
    return sum(row not in true_rows for row in altered.rows[part]) >= fewest_changed


def is_blind(located: Located, altered: Observation) -> bool:
    """If the training rows themselves moved, so did all that is learned, and no new leak would show."""
    return altered.rows.get("train") != located.rows.get("train")


def moved_names(own: Observation, other: Observation) -> set[tuple[int, str]]:
    """Each step after which a name holds another value in the other run."""
    return {
        (step, name)
        for step, values in own.values.items()
        for name, value in values.items()
        if other.values.get(step, {}).get(name, value) != value
    }


def moved_learned(own: Observation, other: Observation) -> set[str]:
    return {key for key, answer in own.learned.items() if other.learned[key].value != answer.value}


def has_strayed(own: Observation, altered: Observation, may_move: Collection[str]) -> bool:
    counters = {name for one in own.statements for part in one.parts for name in part.counters}
    moved = ({name for _, name in moved_names(own, altered)} - counters) | moved_learned(own, altered)
    return bool(moved.difference(may_move))
