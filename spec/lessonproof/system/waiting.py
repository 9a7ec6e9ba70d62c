"""Steps that wait for futures, taken in turns by one thread.

A step is a generator. It yields the futures that it waits for, and goes on once any of them is done.
Unlike asyncio this works within a pytest session that has an event loop, and leaves Ctrl+C as it is.
"""

from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

T = TypeVar("T")
Waiting = Generator[list[Future[Any]], None, T]


def result_of(future: Future[T]) -> Waiting[T]:
    while not future.done():
        yield [future]
    return future.result()


def side_by_side(steps: Sequence[Waiting[Any]]) -> Waiting[list[Any]]:
    """Runs the steps in turns, and returns their results in order. An earlier step goes first."""
    results = {}
    waiting: dict[Waiting[Any], list[Future[Any]]] = {step: [] for step in steps}
    while True:
        for step, futures in list(waiting.items()):
            if not futures or any(future.done() for future in futures):
                try:
                    waiting[step] = next(step)
                except StopIteration as end:
                    results[step] = end.value
                    del waiting[step]
        if not waiting:
            return [results[step] for step in steps]
        yield [future for futures in waiting.values() for future in futures]


def finish(step: Waiting[T]) -> T:
    while True:
        try:
            wait(next(step), timeout=1, return_when=FIRST_COMPLETED)  # Windows hears Ctrl+C between waits.
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
