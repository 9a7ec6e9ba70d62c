"""Looks among a submission's recorded calls for a small mismatch that shows in a fresh process."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from typing import Any

from ...kit import OutsideContract
from ...pack.failure import Failure, Fatal, MachineFault
from ..sandbox.child.wire import Paste
from ..sandbox.remote import Call, Implementation
from ..sandbox.session import Session
from .replay import Mismatch, first_mismatch
from .shrink import Calls, Shrinker, size
from .snippet import snippet

# In rows replayed. A fresh process for each replay costs far more than its rows.
SEARCH_BUDGET, SHRINK_BUDGET, FRESH_SHRINK_BUDGET = 4000, 5000, 1200
SECONDS_IN_ALL = 60  # By the clock: a submission that is slow to load must not hold up its grade.


class OutOfPatience(Exception):
    pass


def episodes(calls: Sequence[Call]) -> list[Calls]:
    """Each call on the module, with the calls on what it returned."""
    found: dict[Call, list[Call]] = {}
    for call in calls:
        found.setdefault(call.root, []).append(call)
    return [tuple(episode) for root, episode in found.items() if episode[0] is root]


def suspects(own: Sequence[Call], earlier: Sequence[Call]) -> Iterator[Calls]:
    """A check stops at its failure, so its last calls come first. It may also have used an earlier result."""
    alone = episodes(own)
    yield from reversed(alone)
    if len(alone) > 1:
        whole = {call for episode in alone for call in episode}
        yield tuple(call for call in own if call in whole)
    yield from sorted(episodes(earlier), key=size)


class Reproducer:
    def __init__(self, session: Session, answers: Any) -> None:
        """The session is its own: nothing that happens here may reach the grade."""
        self.session, self.answers = session, answers
        self.submission = Implementation(session, [])
        self.tried: dict[Calls, str | None] = {}
        self.seconds_left: float = SECONDS_IN_ALL
        self.deadline = 0.0

    def replay(self, calls: Calls) -> Mismatch | None:
        if time.monotonic() >= self.deadline:
            raise OutOfPatience
        self.session.forget()
        return first_mismatch(calls, self.answers, self.submission)

    def replay_afresh(self, calls: Calls) -> Mismatch | None:
        self.session.stop()
        return self.replay(calls)

    def raises_afresh(self, subject: str, source: str) -> bool:
        self.session.stop()
        try:
            self.session.request(subject, "", Paste(source))
        except Failure:
            return True
        return False

    def smallest(self, subject: str, calls: Calls) -> str | None:
        """Replays in one process are quick, but mislead when the submission keeps state between calls."""
        for attempt, budget in ((self.replay, SHRINK_BUDGET), (self.replay_afresh, FRESH_SHRINK_BUDGET)):
            mismatch = attempt(calls)
            if not mismatch:
                return None
            shrinker = Shrinker(mismatch, attempt)
            with contextlib.suppress(Fatal, OutOfPatience):  # Fatal: it hung or died on a smaller input.
                shrinker.shrink(budget)
            self.session.hopeless.clear()
            source = snippet(shrinker.best)
            if self.raises_afresh(subject, source):
                return source
        return None

    def search(self, subject: str, candidates: Iterator[Calls]) -> str | None:
        budget = SEARCH_BUDGET
        for calls in candidates:
            if calls not in self.tried:
                if budget < 0:
                    return None
                budget -= size(calls)
                self.tried[calls] = None
                with contextlib.suppress(OutsideContract):
                    self.tried[calls] = self.smallest(subject, calls)
            if self.tried[calls]:
                return self.tried[calls]
        return None

    def reproduce(self, subject: str, own: Sequence[Call], earlier: Sequence[Call]) -> str | None:
        """`own` are the failed check's calls on the subject, and `earlier` those of the checks before it."""
        self.deadline = time.monotonic() + self.seconds_left
        try:
            return self.search(subject, suspects(own, earlier))
        except (Fatal, MachineFault, OutOfPatience):
            return None
        finally:
            self.seconds_left = self.deadline - time.monotonic()
