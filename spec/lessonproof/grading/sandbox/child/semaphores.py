"""Locks for `multiprocessing` under Landlock, which keeps the shared folder /dev/shm closed."""

import _multiprocessing  # type: ignore[import-not-found]
import ctypes
import mmap
import multiprocessing.heap
import multiprocessing.synchronize
import types
from typing import Any

SEMAPHORE_BYTES = 64
memories: list[mmap.mmap] = []  # They must outlive their locks.


def unnamed_lock(kind: int, value: int, most: int, *_: Any) -> Any:
    """It lies in memory that threads and forked processes share, and so needs no file."""
    memories.append(mmap.mmap(-1, SEMAPHORE_BYTES))
    address = ctypes.addressof(ctypes.c_char.from_buffer(memories[-1]))
    ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
    return _multiprocessing.SemLock._rebuild(address, kind, most, None)


def use_unnamed_locks() -> None:
    """joblib makes its own locks. It finds that it cannot, and works in one process."""
    vars(multiprocessing.synchronize)["_multiprocessing"] = types.SimpleNamespace(SemLock=unnamed_lock)
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
