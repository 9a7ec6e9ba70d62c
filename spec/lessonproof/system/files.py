"""Reading and writing users' files."""

import io
import json
import os
import re
import shutil
import sys
import uuid
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal

from ..language.text import Message, say
from .errors import InputError

MEGABYTE = 2**20
UNIX = 3  # How a zip says that its files have Unix modes.
PAGE_SIGN = b'<meta name="generator" content="lessonproof">'
CONFLICT = re.compile(r"^<{7} .*\n(?=(?s:.*?)^>{7} )", re.MULTILINE)
# A page, a Gradescope zip, or JSON results by the key of their list.
OutputKind = Literal["html", "autograder", "lessons", "submissions"]


def read_bytes(path: Path, megabytes: int) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(say("{path}: not a regular file", path=path))
        if path.stat().st_size > megabytes * MEGABYTE:
            raise InputError(say("{path}: larger than the limit of {limit} MB", path=path, limit=megabytes))
        return path.read_bytes()
    except FileNotFoundError as error:
        raise InputError(say("{path}: No such file or directory", path=path)) from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def error_at(path: Path | str, line: int, cause: Message) -> InputError:
    return InputError(say("{path}:{line}: {cause}", path=path, line=line, cause=cause))


def decode(content: bytes, name: Path | str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            say("{path}: not UTF-8 text; save the file as UTF-8", path=f"{name}:{line}")
        ) from error


def as_bytes(content: bytes | str) -> bytes:
    """A student's code may print a lone surrogate, which UTF-8 cannot hold."""
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def can_stand_in(draft: Path, target: Path) -> bool:
    """Gives the draft the target's owner, mode and attributes. False if replacing would lose something."""
    wanted, own = target.stat(), draft.stat()
    if wanted.st_nlink > 1:
        return False
    try:
        if sys.platform != "win32" and (own.st_uid, own.st_gid) != (wanted.st_uid, wanted.st_gid):
            os.chown(draft, wanted.st_uid, wanted.st_gid)
        shutil.copystat(target, draft)
    except OSError:
        return False
    os.utime(draft)
    return True


def overwrite(target: Path, data: bytes) -> None:
    """Writes into the file itself. If that fails or is interrupted, its old bytes are put back."""
    with target.open("r+b", buffering=0) as file:
        old = file.readall()

        def put(content: bytes) -> None:
            file.seek(0)
            while content:
                content = content[file.write(content) :]
            file.truncate()

        try:
            put(data)
        except BaseException:
            put(old)
            raise


def write_atomically(path: Path, content: bytes | str) -> None:
    """A reader sees the old file or the new one, never half of it.

    The file keeps its links, owner and mode. Where only writing into it can keep them, that is done instead.
    """
    target = path.resolve()
    data = as_bytes(content)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
            path.write_bytes(data)
            return
        # Replacing a file ignores its mode, and so does root, so we look at the mode.
        if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
            raise InputError(say("{path}: cannot be written: the file is read-only", path=path))
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.touch(0o600 if target.exists() else 0o666)
            draft.write_bytes(data)
            if not target.exists() or can_stand_in(draft, target):
                os.replace(draft, target)
            else:
                overwrite(target, data)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            say("{path}: cannot be written: {cause}", path=path, cause=error.strerror)
        ) from error


def is_of_kind(content: bytes, kind: OutputKind) -> bool:
    if kind == "html":
        return PAGE_SIGN in content[:1024]
    try:
        if kind == "autograder":
            names = zipfile.ZipFile(io.BytesIO(content)).namelist()
            return "run_autograder" in names and "lessonproof/pyproject.toml" in names
        results = json.loads(content)
    except (ValueError, RecursionError, NotImplementedError, zipfile.BadZipFile):
        return False
    return isinstance(results, dict) and "schema" in results and kind in results


def require_replaceable(path: Path, kind: OutputKind) -> None:
    """We replace only an empty file or our own of that kind: `--html *.md` must not eat a lesson."""
    if path.is_dir():
        raise InputError(say("{path}: cannot be written: it is a folder", path=path))
    if not path.is_file() or path.parts[:2] == ("/", "dev"):  # /dev/stdout may lead to a file.
        return
    content = read_bytes(path, 500)
    if content.strip() and not is_of_kind(content, kind):
        raise InputError(
            say("{path}: this would overwrite a file of another kind; give a new name", path=path)
        )


def write_json(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value, ensure_ascii=False, indent=1) + "\n")


def zipped(files: Mapping[str, bytes | str], executables: Collection[str] = ()) -> bytes:
    """A zip of the files. The same files give the same bytes, on any day and system."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name, (2000, 1, 1, 0, 0, 0))
            info.create_system = UNIX
            info.external_attr = (0o100755 if name in executables else 0o100644) << 16
            archive.writestr(info, as_bytes(content), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def refuse_conflict(text: str, path: Path) -> None:
    """Raises if the text still has the markers of a merge conflict."""
    if found := CONFLICT.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise InputError(
            say("{path}: it has merge-conflict markers; finish the merge first", path=f"{path}:{line}")
        )
