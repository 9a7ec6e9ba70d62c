"""Looks among a submission's recorded calls for a small mismatch that shows in a fresh process."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ...course.failure import Failure, Fatal, MachineFault, Thrown
from ...kit import OutsideContract
from ..sandbox.calls import Call
from ..sandbox.child.wire import Paste
from ..sandbox.link import Link
from ..sandbox.session import Session
from .replay import Calls, Mismatch
from .shrink import Shrinker, size
from .snippet import Unwritable, snippet

# In rows replayed. A fresh process for each replay costs far more than its rows.
SEARCH_BUDGET, SHRINK_BUDGET, FRESH_SHRINK_BUDGET = 4000, 5000, 1200
SECONDS_IN_ALL = 60  # By the clock: a submission that is slow to load must not hold up its grade.


class OutOfPatience(Exception):
    pass


class Trail(NamedTuple):
    """Where to look for a failed check's mistake."""

    suspects: Iterable[Calls]  # The likeliest first.
    find: Callable[[Calls, Link], Mismatch | None]
    plain: bool  # As `Link` has it.
    otherwise: str | None = None  # Code that shows the mistake, if no few calls do.


def episodes(calls: Sequence[Call]) -> list[Calls]:
    """Groups the calls: each call on the module, with the calls on what it returned."""
    found: dict[Call, list[Call]] = {}
    for call in calls:
        found.setdefault(call.root, []).append(call)
    return [tuple(episode) for root, episode in found.items() if episode[0] is root]


def suspects(own: Sequence[Call], earlier: Sequence[Call]) -> Iterator[Calls]:
    """The groups of calls in which a pack's check may have met the mistake, the likeliest first.

    A check stops at its failure, so its last calls come first. It may also have used an earlier check's
    result.
    """
    alone = episodes(own)
    yield from reversed(alone)
    if len(alone) > 1:
        whole = {call for episode in alone for call in episode}
        yield tuple(call for call in own if call in whole)
    yield from sorted(episodes(earlier), key=size)


class Reproducer:
    def __init__(self, session: Session) -> None:
        """`session` must be used for nothing else, so that nothing here can affect the grade."""
        self.session = session
        self.tried: dict[Calls, str | None] = {}
        self.seconds_left: float = SECONDS_IN_ALL
        self.deadline = 0.0

    def replay(self, trail: Trail, calls: Calls) -> Mismatch | None:
        if time.monotonic() >= self.deadline:
            raise OutOfPatience
        self.session.forget()
        return trail.find(calls, Link(self.session, trail.plain))

    def replay_afresh(self, trail: Trail, calls: Calls) -> Mismatch | None:
        self.session.stop()
        return self.replay(trail, calls)

    def failure_of(self, subject: str, source: str) -> Failure | None:
        """What the code raises when it is pasted under the submission, in a fresh process."""
        self.session.stop()
        try:
            self.session.request(subject, "", Paste(source))
        except Failure as failure:
            return failure
        return None

    def shows_it(self, subject: str, source: str | None) -> bool:
        """Whether the code runs as far as the mistake. A check may need files that are not there."""
        failure = self.failure_of(subject, source) if source else None
        lacks_a_file = isinstance(failure, ImportError | OSError | NameError)
        return isinstance(failure, Thrown) and (not lacks_a_file or bool(failure.where))

    def smallest(self, subject: str, trail: Trail, calls: Calls) -> str | None:
        """Replays in one process are quick, but mislead when the submission keeps state between calls."""
        for replay, budget in ((self.replay, SHRINK_BUDGET), (self.replay_afresh, FRESH_SHRINK_BUDGET)):
            attempt = partial(replay, trail)
            mismatch = attempt(calls)
            if not mismatch:
                return None
            shrinker = Shrinker(mismatch, attempt)
            with contextlib.suppress(Fatal, OutOfPatience):  # Fatal: it hung or died on a smaller input.
                shrinker.shrink(budget)
            self.session.hopeless.clear()
            source = snippet(shrinker.best)
            if self.failure_of(subject, source):
                return source
        return None

    def search(self, subject: str, trail: Trail) -> str | None:
        budget = SEARCH_BUDGET
        for calls in trail.suspects:
            if calls not in self.tried:
                if budget < 0:
                    return None
                budget -= size(calls)
                self.tried[calls] = None
                with contextlib.suppress(OutsideContract, Unwritable):
                    self.tried[calls] = self.smallest(subject, trail, calls)
            if self.tried[calls]:
                return self.tried[calls]
        return None

    def reproduce(self, subject: str, trail: Trail) -> str | None:
        self.deadline = time.monotonic() + self.seconds_left
        try:
            source = self.search(subject, trail)
            return source or (trail.otherwise if self.shows_it(subject, trail.otherwise) else None)
        except (Fatal, MachineFault, OutOfPatience):
            return None
        finally:
            self.seconds_left = self.deadline - time.monotonic()
