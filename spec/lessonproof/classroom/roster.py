"""Who handed in what: a folder of submissions, or a Moodle or Canvas download."""

import contextlib
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..grading.submission.candidates import candidates
from ..grading.submission.unpack import (
    BROKEN_ZIP,
    Item,
    Submission,
    folder_items,
    gather,
    legible,
    open_zip,
    zip_items,
)
from ..language.labels import folded
from ..language.text import Text, say
from ..system.errors import InputError
from ..system.grouping import grouped
from .downloads import OwnedFile, Owner
from .layout import class_items, inside, is_class_clutter, only_folder, with_owners

MAX_STUDENTS = 5000


@dataclass(frozen=True)
class Student:
    """One who handed in work: a person, or a Moodle team."""

    id: str  # The name, made unique.
    name: str
    lms_id: str = ""
    items: tuple[Item, ...] = ()
    moodle_folder: str = ""
    doubt: Text | None = None
    wrote_online: bool = False  # A text or a link came too, which is not read.
    late: bool = False

    def submission(self) -> Submission:
        return gather(self.id, self.items)


@dataclass(frozen=True)
class Roster:
    students: list[Student]
    ignored: list[str]


def without_a_file(owned: list[OwnedFile]) -> Text | None:
    kinds = {file.kind for file in owned if not file.item.name.endswith("/")}
    if "file" in kinds or not kinds:
        return None
    return say("Only a link was handed in.") if "link" in kinds else say("Only online text was handed in.")


def unique_names(owners: list[Owner]) -> list[str]:
    namesakes = Counter(owner.name for owner in owners)
    names, taken = [], set(namesakes)
    for owner in owners:
        name = owner.name
        while namesakes[owner.name] > 1 and name in taken:
            name += f" ({owner.lms_id or owner.source})"
        taken.add(name)
        names.append(name)
    return names


def enrol(owned: list[OwnedFile]) -> list[Student]:
    by_owner = grouped(owned, lambda file: file.owner)
    owners = sorted(by_owner, key=lambda one: (folded(one.name), one.name, one.lms_id, one.source))
    students = []
    for owner, unique in zip(owners, unique_names(owners)):
        own = by_owner[owner]
        files = [file for file in own if file.kind == "file"]
        students.append(
            Student(
                id=unique,
                name=owner.name,
                lms_id=owner.lms_id,
                items=tuple(file.item for file in files),
                moodle_folder=(files or own)[0].moodle_folder,
                doubt=without_a_file(own),
                wrote_online=len(files) < len(own),
                late=any(file.late for file in own),
            )
        )
    return students


def class_folder_items(folder: Path, out: Path) -> list[Item]:
    """`out` may lie inside the folder, and is then no student."""
    folder, out = folder.resolve(), out.resolve()
    if out == folder:
        raise InputError(say("--out must not be the folder of the submissions"))
    items = list(folder_items(folder, skip=is_class_clutter))
    if not out.is_relative_to(folder):
        return items
    ours = legible(out.relative_to(folder).as_posix()) + "/"
    for item in items:
        if item.name.startswith(ours) and item.name.lower().endswith((".py", ".ipynb")):
            raise InputError(say("--out must not be a student's folder: it holds {file}", file=item.name))
    return [item for item in items if not item.name.startswith(ours) and not ours.startswith(item.name)]


@contextlib.contextmanager
def open_items(path: Path, out: Path) -> Iterator[list[Item]]:
    if path.is_dir():
        yield class_items(class_folder_items(path, out))
        return
    if not path.is_file():
        raise InputError(say("{path}: no such file or folder", path=path))
    try:
        archive = open_zip(path)
    except BROKEN_ZIP as error:
        raise InputError(
            say("{path}: not a folder or a readable zip: {error}", path=path, error=error)
        ) from error
    with archive:
        items = class_items(zip_items(archive))
        folder = only_folder(items)  # Zipping a folder puts its name before everything.
        yield inside(folder, items) if folder else items


@contextlib.contextmanager
def open_roster(path: Path, out: Path, names: Collection[str]) -> Iterator[Roster]:
    """`names` are those of the contract. Where file names leave it open who is who, the code is asked."""

    def defines(items: list[Item]) -> set[str]:
        return {name for found in candidates(gather("", items).files, names) for name in found.defined}

    with open_items(path, out) as items:
        owned, ignored = with_owners(items, defines)
        students = enrol(owned)
        if not 0 < len(students) <= MAX_STUDENTS:
            raise InputError(
                say(
                    "{path}: {count} submissions found; a class has 1 to {most}",
                    path=path,
                    count=len(students),
                    most=MAX_STUDENTS,
                )
            )
        yield Roster(students, ignored)
