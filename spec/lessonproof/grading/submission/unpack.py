"""A submission's files, from a file, a folder or a zip."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from ...language.messages import say
from ...language.text import Text
from ...system.errors import InputError
from ...system.files import MEGABYTE

MAX_MEGABYTES, MAX_FILES, MAX_NESTING = 50, 2000, 3
CLUTTER = {"__MACOSX", "__pycache__", "venv", "site-packages", "node_modules"}
BROKEN_ZIP = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
    OSError,
)


@dataclass(frozen=True)
class Item:
    """A file that is not read until it is known to be within the limits."""

    name: str
    size: int
    read: Callable[[], bytes]


@dataclass
class Submission:
    id: str
    files: dict[str, bytes] = field(default_factory=dict)
    refusal: Text | None = None


class Refused(Exception):
    def __init__(self, text: Text) -> None:
        super().__init__(text.en)
        self.text = text


def is_clutter(name: str) -> bool:
    return any(
        part in CLUTTER or (part.startswith(".") and part != "..") for part in PurePosixPath(name).parts
    )


def open_zip(source: Path | io.BytesIO) -> zipfile.ZipFile:
    """Names without the UTF-8 flag are UTF-8 from macOS, or Turkish Windows' own code page."""
    try:
        return zipfile.ZipFile(source, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(source, metadata_encoding="cp857")


def zip_items(archive: zipfile.ZipFile) -> Iterator[Item]:
    for info in archive.infolist():
        yield Item(info.filename.replace("\\", "/"), info.file_size, partial(archive.read, info))


def folder_items(folder: Path) -> Iterator[Item]:
    """A link is not followed: it could lead to someone else's work."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        for path in (Path(parent, name) for name in sorted(names)):
            if path.is_file() and not path.is_symlink():
                yield Item(path.relative_to(folder).as_posix(), path.stat().st_size, path.read_bytes)


class Unpacker:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.size = self.count = 0

    def add(self, items: Iterable[Item], prefix: str = "", nesting: int = 0) -> None:
        for item in items:
            if ".." in PurePosixPath(item.name).parts or PureWindowsPath(item.name).anchor:
                raise Refused(say("The path {name} leaves the folder.", name=item.name))
            if item.name.endswith("/") or is_clutter(item.name):
                continue
            self.size, self.count = self.size + item.size, self.count + 1
            if self.size > MAX_MEGABYTES * MEGABYTE or self.count > MAX_FILES or nesting > MAX_NESTING:
                raise Refused(
                    say(
                        "It is past the limit of {megabytes} MB, {files} files or {nesting} nested zips.",
                        megabytes=MAX_MEGABYTES,
                        files=MAX_FILES,
                        nesting=MAX_NESTING,
                    )
                )
            content, name = item.read(), PurePosixPath(prefix, item.name)
            office = name.suffix.lower() in (".docx", ".xlsx", ".pptx", ".odt", ".npz")
            if name.suffix.lower() == ".zip" or (content.startswith(b"PK\x03\x04") and not office):
                self.add(zip_items(open_zip(io.BytesIO(content))), f"{name}.d", nesting + 1)
            else:
                self.files[str(name)] = content


def gather(name: str, items: Iterable[Item]) -> Submission:
    unpacker = Unpacker()
    try:
        unpacker.add(items)
    except Refused as refusal:
        return Submission(name, refusal=refusal.text)
    except BROKEN_ZIP as error:
        return Submission(name, refusal=say("It cannot be read: {error}", error=error))
    return Submission(name, unpacker.files)


def read_submission(path: Path) -> Submission:
    if path.is_dir():
        return gather(path.resolve().name, folder_items(path))
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    return gather(path.stem, [Item(path.name.lstrip("."), path.stat().st_size, path.read_bytes)])
