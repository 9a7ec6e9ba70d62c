"""Reading and writing users' files."""

import json
import os
import shutil
import uuid
from pathlib import Path

from .errors import InputError

MEGABYTE = 2**20


def read_bytes(path: Path, megabytes: int) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a regular file")
        if path.stat().st_size > megabytes * MEGABYTE:
            raise InputError(f"{path}: larger than the limit of {megabytes} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def decode(content: bytes, name: Path | str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: not UTF-8 text; save the file as UTF-8") from error


def write_atomically(path: Path, content: bytes | str) -> None:
    """A reader sees the old file or the new one, never half of it."""
    target = path.resolve()
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
            path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error


def write_json(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value, ensure_ascii=False, indent=1) + "\n")
