"""Results that took long to find, kept in memory and in the user's cache folder.

A key is what is known before a lesson runs, and a proof is a digest of what that run read and printed. An
entry counts only if both agree. A folder that cannot be read or written, and a damaged entry, are misses.
"""

import contextlib
import hashlib
import os
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import platformdirs

from .errors import InputError
from .files import MEGABYTE, read_bytes, write_atomically

T = TypeVar("T")
FORMAT = 1
MAX_ENTRIES = 2_000
MAX_MEGABYTES = 20
SUFFIX = ".entry.json"


class CacheEntry(msgspec.Struct):
    format: int
    seal: str  # A digest of the proof and the value.
    value: msgspec.Raw


def digest_of(*parts: object) -> str:
    """Of values whose `repr` tells all about them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def user_folder() -> Path:
    chosen = os.environ.get("XDG_CACHE_HOME")
    return Path(chosen, "lessonproof") if chosen else platformdirs.user_cache_path("lessonproof", False)


class Cache:
    """With no folder, it lasts for one command."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.memory: dict[str, tuple[str, Any]] = {}

    def has(self, key: str) -> bool:
        return key in self.memory or bool(self.folder and os.path.isfile(self.folder / f"{key}{SUFFIX}"))

    def get(self, key: str, proof: str, kind: type[T]) -> T | None:
        known_proof, value = self.memory.get(key, (None, None))
        if known_proof == proof:
            return value
        if self.folder is None:
            return None
        path = self.folder / f"{key}{SUFFIX}"
        try:
            entry = msgspec.json.decode(read_bytes(path, MAX_MEGABYTES), type=CacheEntry)
            if (entry.format, entry.seal) != (FORMAT, digest_of(key, proof, bytes(entry.value))):
                return None
            value = msgspec.json.decode(entry.value, type=kind)
        except (InputError, msgspec.MsgspecError, UnicodeError, RecursionError):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)  # The entries that were used last are dropped last.
        self.memory[key] = proof, value
        return value

    def put(self, key: str, proof: str, value: object, lasts: bool = True) -> None:
        """Unless it `lasts`, it is kept for this command only."""
        self.memory[key] = proof, value
        if self.folder and lasts:
            with contextlib.suppress(InputError, OSError, UnicodeError):
                content = msgspec.json.encode(value)
                entry = CacheEntry(FORMAT, digest_of(key, proof, content), msgspec.Raw(content))
                write_atomically(self.folder / f"{key}{SUFFIX}", msgspec.json.encode(entry))
                trim(self.folder)


def trim(folder: Path) -> None:
    entries = {path: path.stat() for path in folder.glob(f"*{SUFFIX}")}
    size = 0
    for place, path in enumerate(sorted(entries, key=lambda path: -entries[path].st_mtime_ns)):
        size += entries[path].st_size
        if place >= MAX_ENTRIES or size > MAX_MEGABYTES * MEGABYTE:
            path.unlink(missing_ok=True)
