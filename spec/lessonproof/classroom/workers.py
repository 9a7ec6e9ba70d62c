"""Where submissions are graded: this machine's cores, or a Dask cluster."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..grading.exam.terms import Terms
from ..grading.exam.versions import versions
from ..language.text import say
from ..system import confinement
from ..system.errors import InputError
from ..system.processes import process_pool

CLUSTER_WINDOW = 64


@dataclass(frozen=True)
class Workers:
    executor: Callable[[], AbstractContextManager[Executor]]  # A new one, as a pool ends with a lost worker.
    window: int  # The submissions in flight. It bounds the memory.
    versions: dict[str, str]


def versions_under(terms: Terms) -> dict[str, str]:
    return versions(terms.exam)


def is_confined_as_asked(wanted: str | None) -> bool:
    return confinement.choose(wanted) != "none" or wanted == "none"


def require_confinement(wanted: str | None) -> None:
    if not is_confined_as_asked(wanted):
        raise InputError(
            say(
                "this machine cannot confine students' code, so none was run. On Linux, install bubblewrap "
                "(apt install bubblewrap); on macOS or Windows, grade in a Linux container or virtual "
                "machine. --confinement none runs it with all your rights"
            )
        )


def local_workers(terms: Terms, jobs: int | None) -> Workers:
    jobs = jobs or os.cpu_count() or 1
    return Workers(partial(process_pool, jobs), jobs, versions_under(terms))


@contextlib.contextmanager
def dask_client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(say("--scheduler needs Dask: install lessonproof with its `dask` extra")) from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(
            say("no Dask scheduler answers at {address}: {error}", address=address, error=error)
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError as error:
            raise InputError(
                say("the Dask scheduler at {address} has no workers", address=address)
            ) from error
        yield client


@contextlib.contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    with dask_client(address) as client:
        yield client.get_executor(pure=False)


def cluster_workers(terms: Terms, jobs: int | None, address: str) -> Workers:
    """The versions are the workers', since the students' code runs there."""
    with dask_client(address) as client:
        answers = client.run(versions_under, terms, on_error="return")
        confined = client.run(is_confined_as_asked, terms.confinement, on_error="return")
    found: dict[str, set[str]] = defaultdict(set)
    for worker, theirs in answers.items():
        if not isinstance(theirs, dict) or theirs["grader"] != versions_under(terms)["grader"]:
            raise InputError(
                say("the Dask worker {worker} lacks this very lessonproof and course pack", worker=worker)
            )
        if confined.get(worker) is not True:
            raise InputError(
                say(
                    "the Dask worker {worker} cannot confine students' code: "
                    "install bubblewrap there, or give --confinement none",
                    worker=worker,
                )
            )
        for name, version in theirs.items():
            found[name].add(version)
    merged = {name: ", ".join(sorted(each)) for name, each in found.items()}
    return Workers(partial(dask_executor, address), jobs or CLUSTER_WINDOW, merged)
