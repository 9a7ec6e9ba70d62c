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

from ...system import confinement
from ...system.errors import InputError
from ...system.processes import process_pool
from ..exam.terms import Terms
from ..exam.versions import versions

CLUSTER_WINDOW = 64


@dataclass(frozen=True)
class Workers:
    executor: Callable[[], AbstractContextManager[Executor]]  # A new one, as a pool ends with a lost worker.
    window: int  # The submissions in flight. It bounds the memory.
    versions: dict[str, str]


def versions_under(terms: Terms) -> dict[str, str]:
    return versions(terms.spec)


def local_workers(terms: Terms, jobs: int | None) -> Workers:
    confinement.choose(terms.confinement)
    jobs = jobs or os.cpu_count() or 1
    return Workers(partial(process_pool, jobs), jobs, versions_under(terms))


@contextlib.contextmanager
def dask_client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install lessonproof with its `dask` extra") from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError as error:
            raise InputError(f"the Dask scheduler at {address} has no workers") from error
        yield client


@contextlib.contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    with dask_client(address) as client:
        yield client.get_executor(pure=False)


def cluster_workers(terms: Terms, jobs: int | None, address: str) -> Workers:
    """The versions are the workers', since the students' code runs there."""
    with dask_client(address) as client:
        answers = client.run(versions_under, terms, on_error="return")
    found: dict[str, set[str]] = defaultdict(set)
    for worker, theirs in answers.items():
        if not isinstance(theirs, dict) or theirs["grader"] != versions_under(terms)["grader"]:
            raise InputError(f"the Dask worker {worker} lacks this very lessonproof and course pack")
        for name, version in theirs.items():
            found[name].add(version)
    merged = {name: ", ".join(sorted(each)) for name, each in found.items()}
    return Workers(partial(dask_executor, address), jobs or CLUSTER_WINDOW, merged)
