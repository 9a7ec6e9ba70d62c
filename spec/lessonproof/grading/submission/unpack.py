"""A submission's files, from a file, a folder or a zip."""

import io
import lzma
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath

import msgspec

from ...language.text import Text, say
from ...system.errors import Explained, InputError
from ...system.files import MEGABYTE

MAX_MEGABYTES, MAX_FILES, MAX_NESTING = 50, 2000, 3
MAX_NOTES = 3  # A data set of a thousand pictures is not listed picture by picture.
CLUTTER = {"__MACOSX", "__pycache__", "venv", "site-packages", "node_modules"}
CODE = (".py", ".ipynb")
HANDED_IN = (*CODE, ".zip")
DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".pages", ".npz")  # Zips too, but of no code.
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".tar.gz")
BROKEN_ZIP = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
    OSError,
)


@dataclass(frozen=True)
class Item:
    """A file that is not read until it is known to be within the limits. A folder's name ends in `/`."""

    name: str
    size: int = 0
    read: Callable[[], bytes] = bytes
    is_link: bool = False


class Submission(msgspec.Struct, frozen=True):
    id: str
    files: dict[str, bytes] = {}
    refusal: Text | None = None
    notes: tuple[Text, ...] = ()  # What was left out, and why.
    incomplete: bool = False  # Whether something that was left out may be the work itself.


class Refused(Explained):
    """The submission cannot be run at all."""


def is_clutter(name: str) -> bool:
    return any(
        part in CLUTTER or (part.startswith(".") and part != "..") for part in PurePosixPath(name).parts
    )


def legible(name: str) -> str:
    """A file name whose bytes are not UTF-8, with those bytes spelled as in a URL."""
    return "".join(f"%{ord(char) % 256:02X}" if "\ud800" <= char <= "\udfff" else char for char in name)


def open_zip(source: Path | io.BytesIO) -> zipfile.ZipFile:
    """Names with no UTF-8 flag are UTF-8 if macOS wrote them, and else in Turkish code page 857."""
    try:
        return zipfile.ZipFile(source, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(source, metadata_encoding="cp857")


def zip_items(archive: zipfile.ZipFile) -> Iterator[Item]:
    for info in archive.infolist():
        is_link = stat.S_ISLNK(info.external_attr >> 16)
        yield Item(info.filename.replace("\\", "/"), info.file_size, partial(archive.read, info), is_link)


def folder_items(folder: Path, skip: Callable[[str], bool] = is_clutter) -> Iterator[Item]:
    """Files, folders and links. A link is not followed: it could lead to someone else's work."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not skip(name))
        for path in (Path(parent, name) for name in (*folders, *sorted(files))):
            name = legible(path.relative_to(folder).as_posix())
            if os.path.islink(path):
                yield Item(name, is_link=True)
            elif os.path.isdir(path):
                yield Item(f"{name}/")
            elif os.path.isfile(path):
                yield Item(name, path.stat().st_size, path.read_bytes)


def is_archive(name: str, content: bytes) -> bool:
    lower = name.lower()
    return lower.endswith(".zip") or (content.startswith(b"PK\x03\x04") and not lower.endswith(DOCUMENTS))


def code_first(item: Item) -> tuple[bool, int, str]:
    return not item.name.lower().endswith(CODE), item.size, item.name


class Unpacker:
    """Takes the code first, so that a large or broken file beside it costs only that file."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.notes: list[Text] = []
        self.incomplete = False
        self.size = self.count = 0

    def add(self, items: Iterable[Item], prefix: str = "", nesting: int = 0) -> None:
        for item in sorted(items, key=code_first):
            if ".." in PurePosixPath(item.name).parts or PureWindowsPath(item.name).anchor:
                raise Refused(say("The path {name} leaves the folder.", name=item.name))
            if item.name.endswith("/") or is_clutter(item.name):
                continue
            name = str(PurePosixPath(prefix, item.name))
            if item.is_link:
                self.notes.append(say("{name} is a link, and was not followed.", name=name))
                self.incomplete = True
            elif name.lower().endswith(OTHER_ARCHIVES):
                self.notes.append(say("{name} was not opened: of archives, only a zip is.", name=name))
            elif self.fits(item, nesting):
                self.take(item, name, nesting)
            else:
                self.notes.append(past_the_limit(name))
                self.incomplete |= name.lower().endswith(HANDED_IN)

    def fits(self, item: Item, nesting: int) -> bool:
        room = MAX_MEGABYTES * MEGABYTE - self.size
        return item.size <= room and self.count < MAX_FILES and nesting <= MAX_NESTING

    def take(self, item: Item, name: str, nesting: int) -> None:
        self.size += item.size
        self.count += 1
        try:
            content = item.read()
            if is_archive(name, content):
                self.add(zip_items(open_zip(io.BytesIO(content))), f"{name}.d", nesting + 1)
            else:
                self.keep(name, content)
        except BROKEN_ZIP as error:
            self.notes.append(say("{name} cannot be read: {error}", name=name, error=error))
            self.incomplete |= name.lower().endswith(CODE)

    def keep(self, name: str, content: bytes) -> None:
        """A zip may hold two files of one name; neither replaces the other."""
        if self.files.get(name, content) != content:
            path = PurePosixPath(name)
            name = str(path.with_name(f"{path.stem} ({self.count}){path.suffix}"))
        self.files[name] = content


def past_the_limit(name: str) -> Text:
    return say(
        "{name} is past the limit of {megabytes} MB, {files} files or {nesting} nested zips in all.",
        name=name,
        megabytes=MAX_MEGABYTES,
        files=MAX_FILES,
        nesting=MAX_NESTING,
    )


def gather(name: str, items: Iterable[Item]) -> Submission:
    unpacker = Unpacker()
    try:
        unpacker.add(items)
    except Refused as refusal:
        return Submission(name, refusal=refusal.cause)
    return Submission(name, unpacker.files, None, tuple(unpacker.notes[:MAX_NOTES]), unpacker.incomplete)


def read_submission(path: Path) -> Submission:
    if path.is_dir():
        return gather(legible(path.resolve().name), folder_items(path))
    if not path.is_file():
        raise InputError(say("{path}: no such file or folder", path=path))
    item = Item(legible(path.name).lstrip("."), path.stat().st_size, path.read_bytes)
    return gather(legible(path.stem), [item])
