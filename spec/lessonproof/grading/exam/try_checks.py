"""Judges a submission by a `try_*` check: on each seed it must do what the solution did."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from ...kit import brief
from ...language.messages import say
from ...language.text import Text
from ...pack.assignment import OwnCheck
from ...pack.failure import BrokenCheck, Failure, Unwritten
from ..reproduce.compare import Difference, Key, WrongKeys, WrongLength, at, difference
from ..reproduce.shrink import size
from ..sandbox.child.values import Labelled
from ..sandbox.link import decoded
from ..sandbox.session import Session
from .answer_key import Expected
from .trials import REPEATED, Trial, Try, loaded, run_trial

CHANGED = say("It changed its input. Work on a copy.")
UNSTEADY = say("The same input gave different results: unseeded randomness, or state kept between calls?")
OTHER_INPUTS = say("its inputs are not those that its answers were made for; was its file changed?")


class Miss(NamedTuple):
    """A trial that went wrong."""

    failure: Failure
    tried: list[tuple[Trial, Expected]]  # It is the last. The one before may have left state behind.


def wrong_value(cause: Text, call: str | None, got: Any, right: Any, found: Difference) -> Failure:
    got, right = at(got, found.path), at(right, found.path)
    if isinstance(found, WrongLength) and isinstance(got, list):
        cause = say("{cause} Its length is {got}, not {right}.", cause=cause, got=len(got), right=len(right))
    if isinstance(found, WrongKeys):
        got, right = (one.as_dict() if isinstance(one, Labelled) else one for one in (got, right))
    if isinstance(found, WrongKeys) and isinstance(got, dict):
        cause, got, right = say("{cause} Its keys differ.", cause=cause), list(got), list(right)
    where = "".join(f"[{step.key!r}]" if isinstance(step, Key) else f"[{step}]" for step in found.path)
    shown = "<object>" if got is ... else brief(got)
    return Failure(cause, call, expected=brief(right), got=shown, item=where)


def wrong_arguments(trial: Trial, expected: Expected, tolerance: float) -> Failure | None:
    wanted = {(change.name, change.place) for change in expected.changes}
    for exchange, place in trial.changes:
        if (exchange.call.name, place) not in wanted:
            return Failure(CHANGED, exchange.label)
    cause = say("It must leave something else in its argument.")
    for done, change in zip_longest(trial.changes, expected.changes):
        if not done or not change:
            return Failure(cause, done[0].label if done else trial.last_call)
        got, right = decoded(done[0].changed[done[1]]), decoded(change.value)
        if found := difference(got, right, tolerance):
            return wrong_value(cause, done[0].label, got, right, found)
    return None


def wrong_result(trial: Trial, expected: Expected, tolerance: float) -> Failure | None:
    if any(mine != theirs for mine, theirs in zip(trial.opening, expected.opening)):
        raise BrokenCheck(OTHER_INPUTS)
    if trial.failure:
        return trial.failure
    got, right = decoded(trial.returned), decoded(expected.returned)
    if not (found := difference(got, right, tolerance)):
        return None
    return wrong_value(say("The result is wrong."), trial.last_call, got, right, found)


def misses(
    function: Try, check: OwnCheck, key: list[Expected], session: Session, seed: int
) -> Iterator[Miss]:
    tried: list[tuple[Trial, Expected]] = []
    for number, expected in enumerate(key):
        trial = run_trial(function, session, seed, number)
        if isinstance(trial.failure, Unwritten):
            raise trial.failure
        tried = [*tried[-1:], (trial, expected)]
        failure = wrong_result(trial, expected, check.tolerance)
        failure = failure or wrong_arguments(trial, expected, check.tolerance)
        if number < REPEATED and not trial.failure:
            again = run_trial(function, session, seed, number)
            moved = difference(decoded(again.returned), decoded(trial.returned), check.tolerance)
            if moved or (expected.steady and not again.agrees_with(trial, check.tolerance)):
                yield Miss(Failure(UNSTEADY, trial.last_call), tried)
                return
        if failure:
            yield Miss(failure, tried)


def smallest_miss(check: OwnCheck, key: list[Expected], session: Session, seed: int) -> Miss | None:
    with loaded(session.exam, check) as function:
        found = misses(function, check, key, session, seed)
        return min(
            found, key=lambda one: (one.failure.cause != UNSTEADY, size(one.tried[-1][0].calls)), default=None
        )
