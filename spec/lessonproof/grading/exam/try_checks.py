"""Judges a submission by a `try_*` check: on each seed it must do what the solution did."""

import contextlib
import importlib
import inspect
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from ...kit import brief
from ...language.messages import say
from ...language.text import Text, shorten
from ...pack.assignment import OwnCheck
from ...pack.failure import BrokenCheck, Failure, Unwritten
from ..reproduce.compare import Difference, Key, WrongKeys, WrongLength, at, difference
from ..reproduce.shrink import size
from ..sandbox.calls import as_table
from ..sandbox.decoding import Columns, Labelled, decoded
from ..sandbox.link import Exchange, nothing_from, table_among
from ..sandbox.session import Session
from .answer_key import Expected
from .trials import REPEATED, Trial, Try, loaded, run_trial, seed_text

MOST_CALLS = 4  # That are shown.
CHANGED = say("It changed its input. Work on a copy.")
UNSTEADY = say("The same input gave different results: unseeded randomness, or state kept between calls?")
OTHER_INPUTS = say("its inputs are not those that its answers were made for; was its file changed?")


class Miss(NamedTuple):
    """A trial that went wrong."""

    failure: Failure
    tried: list[tuple[Trial, Expected]]  # It is the last. The one before may have left state behind.
    seed: str  # Of the check's `rng`.
    parameters: list[str]  # Of the check.


def tables_at(got: Any, right: Any, found: Difference) -> dict[str, str]:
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


def calls_behind(trial: Trial, got: Any, found: Difference) -> list[Exchange]:
    """Those that made the wrong value: the call that returned it and the earlier ones on its object.

    Where the check has worked the value out, they are all of the trial's.
    """
    own = [one for one in trial.exchanges if not one.call.is_indirect]
    for depth in range(len(found.path) + 1):
        part = at(got, found.path[:depth])
        if makers := [one for one in own if repr(decoded(one.value)) == repr(part)]:
            roots = {makers[0].call.root, *(one.root for one in makers[0].call.needs)}
            return [one for one in own[: own.index(makers[0]) + 1] if one.call.root in roots]
    return own


def as_input(exchanges: list[Exchange]) -> str:
    """A call's label holds those of the calls that made its object."""
    labels = list(dict.fromkeys(one.label for one in exchanges))
    labels = [one for one in labels if not any(other != one and other.startswith(one) for other in labels)]
    made = exchanges[0].label if exchanges else ""
    if len(labels) > 1 and all(one.startswith(f"{made}.") for one in labels):
        labels = [f"model = {made}", *(one.replace(made, "model", 1) for one in labels)]
    return "; ".join(shorten(label, 500 // len(labels[:MOST_CALLS]) - 3) for label in labels[:MOST_CALLS])


def wrong_value(cause: Text, call: str | None, got: Any, right: Any, found: Difference) -> Failure:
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


def wrong_arguments(trial: Trial, expected: Expected, tolerance: float) -> Failure | None:
    wanted = {(change.name, change.place) for change in expected.changes}
    changes = trial.changes
    if expected.uncompared is None:  # A kit of format 1 has no record of a change to a DataFrame.
        changes = [
            (one, place) for one, place in changes if not isinstance(decoded(one.changed[place]), Columns)
        ]
    for exchange, place in changes:
        if (exchange.call.name, place) not in wanted:
            failure = Failure(CHANGED, exchange.label)
            failure.subject = str(exchange.call.root.name)
            return failure
    cause = say("It must leave something else in its argument.")
    for done, change in zip_longest(changes, expected.changes):
        if not done or not change:
            return Failure(cause, done[0].label if done else trial.last_call)
        got, right = decoded(done[0].changed[done[1]]), decoded(change.value)
        if found := difference(got, right, tolerance):
            return wrong_value(cause, done[0].label, got, right, found)
    return None


def wrong_result(trial: Trial, expected: Expected, tolerance: float) -> Failure | None:
    if trial.failure:
        return trial.failure
    got, right = decoded(trial.returned), decoded(expected.returned)
    if not (found := difference(got, right, tolerance)):
        return None
    behind = calls_behind(trial, got, found)
    if behind and behind[-1].where and at(got, found.path) is None:
        return nothing_from(behind[-1])
    failure = wrong_value(say("The result is wrong."), as_input(behind), got, right, found)
    given = {"given_table": table_among([one.call for one in behind])}
    failure.details = {"call": failure.details["call"], **given} | failure.details
    failure.subject = ", ".join(dict.fromkeys(str(one.call.root.name) for one in behind))
    return failure


def misses(
    function: Try, check: OwnCheck, key: list[Expected], session: Session, seed: int
) -> Iterator[Miss]:
    tried: list[tuple[Trial, Expected]] = []
    for number, expected in enumerate(key):
        trial = run_trial(function, session, seed, number)
        if isinstance(trial.failure, Unwritten):
            raise trial.failure
        is_recorded = session.exam.assignment.answers is not None
        if is_recorded and any(mine != theirs for mine, theirs in zip(trial.opening, expected.opening)):
            raise BrokenCheck(OTHER_INPUTS)
        tried = [*tried[-1:], (trial, expected)]
        given = seed_text(function, seed, number), list(inspect.signature(function).parameters)
        failure = wrong_result(trial, expected, check.tolerance)
        in_arguments = None if trial.failure else wrong_arguments(trial, expected, check.tolerance)
        if in_arguments and (not failure or in_arguments.cause == CHANGED):  # That may be why it is wrong.
            failure = in_arguments
        if number < REPEATED and not trial.failure:
            again = run_trial(function, session, seed, number)
            moved = difference(decoded(again.returned), decoded(trial.returned), check.tolerance)
            if moved or (expected.steady and not again.agrees_with(trial, check.tolerance)):
                yield Miss(Failure(UNSTEADY, trial.last_call), tried, *given)
                return
        if failure:
            yield Miss(failure, tried, *given)


def smallest_miss(check: OwnCheck, key: list[Expected], session: Session, seed: int) -> Miss | None:
    with loaded(session.exam, check) as function:
        found = misses(function, check, key, session, seed)
        return min(
            found, key=lambda one: (one.failure.cause != UNSTEADY, size(one.tried[-1][0].calls)), default=None
        )
