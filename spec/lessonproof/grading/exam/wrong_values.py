"""How a wrong value is shown: the calls that made it, where it differs, and its tables."""

import contextlib
import importlib
from typing import Any

from ...course.failure import Failure
from ...kit import brief
from ...language.text import Text, say, shorten
from ..reproduce.compare import Disparity, Key, WrongKeys, WrongLength, at
from ..sandbox.calls import as_table
from ..sandbox.decoding import Columns, Labelled, decoded
from ..sandbox.link import Exchange
from .trials import Trial

MOST_CALLS = 7  # That are shown.


def tables_at(got: Any, right: Any, found: Disparity) -> dict[str, str]:
    """The two DataFrames that the difference lies in, if it does."""

    def shown(table: Columns) -> str:
        labels = next((column.labels for column in table.values() if isinstance(column, Labelled)), None)
        columns = {name: list(column) for name, column in table.items()}
        return as_table(importlib.import_module("pandas").DataFrame(columns, labels))

    for depth in range(len(found.path) + 1):
        ours, theirs = at(right, found.path[:depth]), at(got, found.path[:depth])
        if isinstance(ours, Columns) and isinstance(theirs, Columns):
            with contextlib.suppress(ValueError):
                return {"expected_table": shown(ours), "got_table": shown(theirs)}
    return {}


def calls_behind(trial: Trial, got: Any, found: Disparity) -> list[Exchange]:
    """The call that returned the wrong value, with the earlier calls on its object.

    If the check has worked the value out, they are all the calls of the trial.
    """
    own = [one for one in trial.exchanges if not one.call.is_indirect]
    for depth in range(len(found.path) + 1):
        part = at(got, found.path[:depth])
        makers = [one for one in own if repr(decoded(one.value)) == repr(part)]
        # Deep within the result, a value may equal that of another call by chance.
        if makers := [one for one in makers if depth < 2 or one.call.name not in trial.uncompared]:
            roots = {makers[0].call.root, *(one.root for one in makers[0].call.needs)}
            return [one for one in own[: own.index(makers[0]) + 1] if one.call.root in roots]
    return own


def as_input(exchanges: list[Exchange]) -> str:
    """The calls as one line of code. An object that several of them use is named `model`."""
    labels = list(dict.fromkeys(one.label for one in exchanges))
    labels = [one for one in labels if not any(other != one and other.startswith(one) for other in labels)]
    made = exchanges[0].label if exchanges else ""
    if len(labels) > 1 and all(one.startswith(f"{made}.") for one in labels):
        labels = [f"model = {made}", *(one.replace(made, "model", 1) for one in labels)]
    shown = [shorten(label, 500 // len(labels[:MOST_CALLS]) - 3) for label in labels[:MOST_CALLS]]
    return "; ".join([*shown, "…"] if len(labels) > MOST_CALLS else shown)


def wrong_value(cause: Text, call: str | None, got: Any, right: Any, found: Disparity) -> Failure:
    tables = tables_at(got, right, found)
    got, right = at(got, found.path), at(right, found.path)
    if isinstance(found, WrongLength) and isinstance(got, list):
        cause = say("{cause} Its length is {got}, not {right}.", cause=cause, got=len(got), right=len(right))
    if isinstance(found, WrongKeys):
        got, right = (one.as_dict() if isinstance(one, Labelled) else one for one in (got, right))
    if isinstance(found, WrongKeys) and isinstance(got, dict):
        cause, got, right = say("{cause} Its keys differ.", cause=cause), list(got), list(right)
    where = "".join(f"[{step.key!r}]" if isinstance(step, Key) else f"[{step}]" for step in found.path)
    shown = "<object>" if got is ... else brief(got)
    return Failure(cause, call, expected=brief(right), got=shown, item=where, **tables)
