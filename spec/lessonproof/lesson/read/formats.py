"""From a file to a lesson, and from edits back to a file, by the file's format."""

import codecs
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...course.course import NO_COURSE, Course
from ...language.text import say
from ...system.errors import InputError
from ...system.files import MEGABYTE, decode, read_bytes, refuse_conflict
from ..model.document import Lesson, Refresh, Rewrite
from . import lines, markdown, notebook, percent, plaintext


@dataclass(frozen=True)
class Format:
    read: Callable[[Lesson, str], Lesson]  # Fills in a lesson that has no regions yet, from its text.
    patch: Callable[[str, Sequence[Rewrite], Sequence[Refresh]], str]


FORMATS = {
    ".txt": Format(plaintext.read, lines.patch),
    ".md": Format(markdown.read, lines.patch),
    ".markdown": Format(markdown.read, lines.patch),
    ".qmd": Format(markdown.read, lines.patch),
    ".ipynb": Format(notebook.read, notebook.patch),
    ".py": Format(percent.read, lines.patch),
}
SUFFIXES = tuple(FORMATS)
MAX_MEGABYTES = 50  # A notebook's pictures are large, and cost nothing to check.
TWICE_ENCODED = re.compile("Ä[±Ÿ°]|Ã[¼§¶‡–œ]|Å[Ÿž]")  # Turkish letters in UTF-8, read as a Windows code page.
SIGN_OF_CODE = re.compile(rb"print\s*\(|^import \w|```|>>> |\"cells\"", re.MULTILINE)


def may_hold_code(path: Path) -> bool:
    """Whether the bytes look like code, in any encoding. It tells an unreadable lesson from data."""
    try:
        with path.open("rb") as file:
            start = file.read(2 * MEGABYTE).replace(b"\0", b"")
    except OSError:
        return True
    if path.suffix.lower() == ".py":
        return bool(percent.MARKER.search(start.decode("utf-8-sig", "replace").replace("\r", "\n")))
    return bool(SIGN_OF_CODE.search(start))


def read_lesson(path: Path, content: bytes | None = None, course: Course = NO_COURSE) -> Lesson:
    if content is None:
        content = read_bytes(path, MAX_MEGABYTES)
    if path.suffix.lower() not in FORMATS:
        raise InputError(say("{path}: a lesson is a .txt, .md, .qmd, .ipynb or .py file", path=path))
    text = decode(content, path)
    if not text.strip():
        raise InputError(say("{path}: the file is empty", path=path))
    if "\0" in text:
        raise InputError(say("{path}: not UTF-8 text; save the file as UTF-8", path=path))
    try:
        lesson = FORMATS[path.suffix.lower()].read(Lesson(path, content, course), text)
    except InputError:
        refuse_conflict(text, path)
        raise
    # A lesson on git may show such markers in an example, which is no region of ours or follows no code.
    own = "\n".join(region.text for region in lesson.regions if "orphan" not in region.traits)
    if "<<<<<<< " in own:
        refuse_conflict(text, path)
        refuse_conflict(own, path)  # A notebook's merge tool puts them within a cell.
    if TWICE_ENCODED.search(lesson.title):
        raise InputError(
            say("{path}: its letters are garbled: UTF-8 was opened in another encoding and saved", path=path)
        )
    return lesson


def patched(lesson: Lesson, rewrites: Sequence[Rewrite], refreshes: Sequence[Refresh]) -> bytes:
    mark = codecs.BOM_UTF8 if lesson.content.startswith(codecs.BOM_UTF8) else b""
    patch = FORMATS[lesson.path.suffix.lower()].patch
    text = patch(decode(lesson.content, lesson.path), rewrites, refreshes)
    return mark + text.encode(errors="backslashreplace")
