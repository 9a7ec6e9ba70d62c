"""Runs a `try_*` function on one seed, and keeps what came of it."""

import contextlib
import datetime
import hashlib
import inspect
import random
import sys
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from ...course.assignment import OwnCheck, inside_path
from ...course.exam import Exam
from ...course.failure import BrokenCheck, Failure, MachineFault
from ...language.text import Text, say
from ..reproduce.compare import difference
from ..reproduce.replay import Calls
from ..sandbox.calls import Call
from ..sandbox.child.values import encoded
from ..sandbox.decoding import Columns, decoded
from ..sandbox.link import Exchange, Link
from ..sandbox.session import Session
from .check_files import copied

Try = Callable[..., Any]
PARAMETERS = ("implementation", "rng")
REPEATED = 5  # So many trials of each check are made twice, to see that one input gives one result.


@dataclass(frozen=True)
class Trial:
    returned: Any  # Encoded.
    failure: Failure | None
    calls: Calls
    exchanges: list[Exchange]
    last_call: str | None
    uncompared: set[str | None]

    @property
    def changes(self) -> list[tuple[Exchange, int]]:
        """Each argument that a call changed, by its place."""
        return [(exchange, place) for exchange in self.exchanges for place in exchange.changed]

    @property
    def opening(self) -> list[str]:
        """Digests of the calls that the submission cannot influence: those up to the first result."""
        found = []
        for exchange in takewhile(lambda one: not one.call.is_indirect, self.exchanges):
            found.append(digest(exchange.call))
            if decoded(exchange.value) is not ...:
                break
        return found

    def agrees_with(self, other: "Trial", tolerance: float) -> bool:
        """Whether each call gave the same."""
        mine, theirs = ([decoded(one.value) for one in trial.exchanges] for trial in (self, other))
        return not difference([mine, decoded(self.returned)], [theirs, decoded(other.returned)], tolerance)


def digest(call: Call) -> str:
    """A digest of a call. Floats count to six digits, as the last ones differ between machines."""

    def spelled(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.6g}"
        if isinstance(value, Columns | datetime.datetime | datetime.timedelta):
            return ascii(...)  # As in the kits that are handed out already.
        if isinstance(value, dict):
            return str(sorted(f"{spelled(key)}:{spelled(item)}" for key, item in value.items()))
        if isinstance(value, set):
            return str(sorted(map(spelled, value)))
        return str(list(map(spelled, value))) if isinstance(value, list) else ascii(value)

    return hashlib.sha256(spelled([call.name, decoded(encoded(call.arguments))]).encode()).hexdigest()[:8]


@contextlib.contextmanager
def loaded(exam: Exam, check: OwnCheck) -> Iterator[Try]:
    with copied(exam, check) as (folder, _):
        file = folder / inside_path(check.file)
        module = sys.modules["lessonproof_check"] = types.ModuleType("lessonproof_check")
        module.__file__ = str(file)
        try:
            exec(compile(file.read_bytes(), check.file, "exec", dont_inherit=True), vars(module))
        except OSError:
            raise
        except Exception as error:
            raise BrokenCheck(f"{check.file}: {type(error).__name__}: {error}") from error
        function = getattr(module, str(check.test), None)
        if not callable(function):
            raise BrokenCheck(say("{file} holds no test named `{name}`", file=check.file, name=check.test))
        if not set(inspect.signature(function).parameters) <= set(PARAMETERS):
            raise BrokenCheck(say("`{name}` must take `implementation` and `rng`", name=check.test))
        yield function


def seed_text(function: Try, seed: int, number: int) -> str:
    return f"{seed}/{function.__name__}/{number}"


def call_check(function: Try, implementation: Any, seed: int, number: int) -> Any:
    offered = dict(zip(PARAMETERS, (implementation, random.Random(seed_text(function, seed, number)))))
    return function(**{name: offered[name] for name in inspect.signature(function).parameters})


def run_trial(function: Try, session: Session, seed: int, number: int, as_lists: bool = False) -> Trial:
    session.forget()
    link = Link(session, plain=False, as_lists=as_lists)
    returned, failure = None, None
    try:
        returned = encoded(link.settled(call_check(function, link.module, seed, number)))
    except Failure as error:
        failure = error
    except (BrokenCheck, MachineFault, OSError):
        raise
    except Exception as error:  # Such as the TypeError of `len(None)`.
        words = Text.verbatim(f"{type(error).__name__}: {error}".removesuffix(": "))
        failure = link.accident_behind(error) or Failure(words, link.last_call)
        # A check may take a result for a list, where an array is as right.
        if not as_lists and link.gave_arrays and not link.fault:
            again = run_trial(function, session, seed, number, as_lists=True)
            if not again.failure:
                return again
    if link.fault:  # Even if the check caught it.
        raise link.fault
    return Trial(returned, failure, tuple(link.calls), link.exchanges, link.last_call, link.uncompared)
