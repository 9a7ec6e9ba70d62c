"""Who handed in what: a folder of submissions, or a Moodle or Canvas download."""

import contextlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...system.errors import InputError
from ..submission.unpack import (
    BROKEN_ZIP,
    Item,
    Submission,
    folder_items,
    gather,
    is_clutter,
    open_zip,
    zip_items,
)

MAX_STUDENTS = 5000
HANDED_IN = (".py", ".ipynb", ".zip")
MOODLE = re.compile(r"(?P<name>[^/]+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_|$)(?P<file>.*)", re.DOTALL)
CANVAS = re.compile(r"(?P<name>[^/]+?)(?:_LATE|_late)?_(?P<id>\d+)_\d+_(?P<file>.+)", re.DOTALL)


@dataclass
class Student:
    name: str
    lms_id: str = ""
    source: str = ""  # The file or folder, where there is no LMS.
    id: str = ""  # The name, made unique.
    items: list[Item] = field(default_factory=list)

    def submission(self) -> Submission:
        return gather(self.id, self.items)


@dataclass
class Roster:
    students: list[Student]
    ignored: list[str]


def folded(name: str) -> str:
    """For sorting and matching names: without case or accents."""
    bare = unicodedata.normalize("NFKD", name.replace("ı", "i")).casefold()
    return "".join(char for char in bare if char.isalnum())


def unwrapped(items: list[Item]) -> list[Item]:
    """A download that was unpacked and zipped again has one folder around everything."""
    tops = {item.name.partition("/")[0] for item in items}
    if len(tops) != 1 or MOODLE.match(top := tops.pop()) or top in ("", ".."):
        return items
    inner = [replace(item, name=item.name.partition("/")[2]) for item in items]
    return [item for item in inner if item.name] or items


def enrol(items: list[Item]) -> Roster:
    files = [item.name for item in items if "/" not in item.name]
    # A student's own file name may look like Canvas's by chance; most of a class's will not.
    canvas = 2 * sum(bool(CANVAS.fullmatch(name)) for name in files) > len(
        {i.name.partition("/")[0] for i in items}
    )
    moodle = any(MOODLE.match(item.name) for item in items)
    students: dict[tuple[str, ...], Student] = {}
    ignored = []
    for item in items:
        name = unicodedata.normalize("NFC", item.name)
        top, slash, rest = name.partition("/")
        found = MOODLE.fullmatch(name) if moodle else CANVAS.fullmatch(name) if canvas else None
        if found:
            student, own = Student(found["name"], found["id"]), found["file"]
        elif top in ("", ".."):
            student, own = Student(Path(name).stem, source=name), name
        elif slash or top.lower().endswith(HANDED_IN):
            student, own = Student(top if slash else Path(top).stem, source=top), rest if slash else top
        else:
            ignored.append(name)
            continue
        student = students.setdefault((student.lms_id, student.source), student)
        student.items += [replace(item, name=own)] * bool(own)
    ordered = sorted(students.values(), key=lambda one: (folded(one.name), one.name, one.lms_id, one.source))
    namesakes = Counter(student.name for student in ordered)
    for student in ordered:
        student.items.sort(key=lambda item: item.name)
        alone = namesakes[student.name] == 1
        student.id = student.name if alone else f"{student.name} ({student.lms_id or student.source})"
    return Roster(ordered, ignored)


@contextlib.contextmanager
def open_roster(path: Path, out: Path) -> Iterator[Roster]:
    with contextlib.ExitStack() as stack:
        if path.is_dir():
            if out.resolve() == path.resolve():
                raise InputError("--out must not be the folder of the submissions")
            folders = [Item(f"{child.name}/", 0, bytes) for child in path.iterdir() if child.is_dir()]
            items = [
                i
                for i in (*folders, *folder_items(path))
                if not (path / i.name).resolve().is_relative_to(out.resolve())
            ]
        elif not path.is_file():
            raise InputError(f"{path}: no such file or folder")
        else:
            try:
                items = list(zip_items(stack.enter_context(open_zip(path))))
            except BROKEN_ZIP as error:
                raise InputError(f"{path}: not a folder or a readable zip: {error}") from error
        items = [item for item in items if not is_clutter(item.name)]
        roster = enrol(items if path.is_dir() else unwrapped(items))
        if not 0 < len(roster.students) <= MAX_STUDENTS:
            raise InputError(
                f"{path}: {len(roster.students)} submissions found; a class has from 1 to {MAX_STUDENTS}"
            )
        yield roster
