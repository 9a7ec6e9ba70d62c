"""Judges a submission by a `try_*` check: on each seed it must do what the solution did."""

import inspect
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from ...course.assignment import OwnCheck
from ...course.failure import UNSTEADY, BrokenCheck, Failure, Unwritten
from ...language.text import say
from ..reproduce.compare import at, difference
from ..reproduce.shrink import size
from ..sandbox.decoding import Columns, decoded
from ..sandbox.link import nothing_from, table_among
from ..sandbox.session import Session
from .answer_key import Expected
from .trials import REPEATED, Trial, Try, loaded, run_trial, seed_text
from .wrong_values import as_input, calls_behind, wrong_value

CHANGED = say("It changed its input. Work on a copy.")
OTHER_INPUTS = say("its inputs are not those that its answers were made for; was its file changed?")


class Miss(NamedTuple):
    """A trial that went wrong."""

    failure: Failure
    # The failed trial is last. The one before it may have left state behind.
    tried: list[tuple[Trial, Expected]]
    seed: str  # Of the check's `rng`.
    parameters: list[str]  # Of the check.


def wrong_arguments(trial: Trial, expected: Expected, tolerance: float) -> Failure | None:
    wanted = {(change.name, change.place) for change in expected.changes}
    changes = trial.changes
    # An `answers.json` of format 1 lacks this field, and recorded no change to a DataFrame.
    if expected.uncompared is None:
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
