"""Makes a mismatch smaller: fewer calls, fewer rows, smaller settings, and fewer columns that vary."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from ...kit import OutsideContract
from ..sandbox.calls import Call
from .compare import Disparity, Key
from .replay import Calls, Mismatch, Symptom, WrongInArgument

Attempt = Callable[[Calls], Mismatch | None]
Move = Callable[[Calls], Iterator[Calls]]
REPLAY_COST = 25  # What a replay costs, in rows, apart from its rows.
LARGEST_SETTING = 1000  # A larger number is a seed, and half of it is no simpler.


def is_rows(argument: Any) -> bool:
    return isinstance(argument, list) or (is_array(argument) and argument.ndim > 0)


def is_array(argument: Any) -> bool:
    return type(argument).__name__ == "ndarray"


def size(calls: Sequence[Call]) -> int:
    lists = [one for call in calls for one in call.arguments or () if is_rows(one)]
    return REPLAY_COST + len(calls) + sum(map(len, lists))


def rewritten(calls: Calls, change: Callable[[Call], Sequence[Any] | None]) -> Calls:
    """The calls with the arguments that `change` gives them."""
    new: dict[Call, Call] = {}
    for call in calls:
        arguments = change(call)
        if arguments is not None:
            arguments = tuple(new[one] if isinstance(one, Call) else one for one in arguments)
        new[call] = Call(new[call.on] if call.on else None, call.name, arguments, call.keywords)
    return tuple(new.values())


def with_arguments(calls: Calls, chosen: Call, values: dict[int, Any]) -> Calls:
    arguments = [values.get(place, one) for place, one in enumerate(chosen.arguments or ())]
    return rewritten(calls, lambda call: arguments if call is chosen else call.arguments)


def fewer_calls(calls: Calls) -> Iterator[Calls]:
    """The calls with one left out, whole objects first. The last shows the symptom, so it stays."""
    for dropped in sorted(calls[:-1], key=lambda call: call.on is not None):
        kept: list[Call] = []
        for call in calls:
            if call is not dropped and all(earlier in kept for earlier in call.needs):
                kept.append(call)
        if calls[-1] in kept:
            yield tuple(kept)


def selections(length: int) -> Iterator[list[int]]:
    """Places to keep. Short runs come first, as they are cheap to try and often enough."""
    places = list(range(length))
    run = 1
    while 2 * run < length:
        yield places[:run]
        yield places[-run:]
        run *= 2
    gap = length // 2
    while gap:
        for start in range(0, length, gap):
            yield places[:start] + places[start + gap :]
        gap //= 2


def cut(calls: Calls, call: Call, lists: dict[int, Any]) -> Iterator[Calls]:
    for kept in selections(len(next(iter(lists.values())))):
        rows = {place: one[kept] if is_array(one) else [one[n] for n in kept] for place, one in lists.items()}
        yield with_arguments(calls, call, rows)


def is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def fewer_rows(calls: Calls) -> Iterator[Calls]:
    """The calls with rows left out. Lists of one length lose the same rows, like scores and labels."""
    sources = []
    for call in reversed(calls):
        lists = {place: one for place, one in enumerate(call.arguments or ()) if is_rows(one)}
        columns = {place: one for place, one in lists.items() if not is_table(one)}
        sources += [cut(calls, call, {place: lists[place]}) for place in lists if place not in columns]
        for length in dict.fromkeys(map(len, columns.values())):
            sources.append(
                cut(calls, call, {place: one for place, one in columns.items() if len(one) == length})
            )
    for turn in zip_longest(*sources):
        yield from filter(None, turn)


def smaller_settings(calls: Calls) -> Iterator[Calls]:
    for call in calls:
        for place, one in enumerate(call.arguments or ()):
            if type(one) is int and call.name != "__getitem__" and 1 < one <= LARGEST_SETTING:
                for smaller in sorted({1, one // 2, one - 1}):
                    yield with_arguments(calls, call, {place: smaller})


def held_still(calls: Calls, column: str, value: Any) -> Calls:
    def still(argument: Any) -> Any:
        if not is_table(argument):
            return argument
        return [row | {column: value} if column in row else row for row in argument]

    return rewritten(calls, lambda call: call.arguments and list(map(still, call.arguments)))


def fewer_columns(calls: Calls) -> Iterator[Calls]:
    rows = [row for call in calls for one in call.arguments or () if is_table(one) for row in one]
    for column, value in rows[0].items() if rows else ():
        if any(row.get(column, value) != value for row in rows):
            yield held_still(calls, column, value)


def essence(symptom: Symptom) -> object:
    """What must stay the same, or the smaller input may show some other mistake."""
    if isinstance(symptom, WrongInArgument):
        return symptom.place, essence(symptom.difference)
    if isinstance(symptom, Disparity):
        return type(symptom), [step for step in symptom.path if isinstance(step, Key)]
    return symptom


class Shrinker:
    """Its budget is counted in rows and not in seconds, so that one seed gives one result."""

    def __init__(self, mismatch: Mismatch, attempt: Attempt) -> None:
        self.best, self.attempt = mismatch, attempt
        self.budget = 0

    def improves(self, move: Move) -> bool:
        for candidate in move(self.best.calls):
            if size(candidate) > self.budget:
                return False
            try:
                found = self.attempt(candidate)
            except OutsideContract:
                continue
            self.budget -= size(candidate)
            if found and essence(found.symptom) == essence(self.best.symptom):
                self.best = found
                return True
        return False

    def shrink(self, budget: int) -> None:
        """`best` holds the smallest so far, even if an attempt raises."""
        shares = ((fewer_calls, 0.3), (fewer_rows, 1), (smaller_settings, 0.1), (fewer_columns, 0.2))
        for move, share in shares:
            self.budget = int(budget * share)
            while self.improves(move):
                pass
