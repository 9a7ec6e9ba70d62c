"""Who handed in what: a folder of submissions, or a Moodle or Canvas download."""

import contextlib
import io
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ...language.messages import say
from ...language.text import Text
from ...system.errors import InputError
from ...system.files import MEGABYTE
from ..submission.candidates import candidates
from ..submission.unpack import (
    BROKEN_ZIP,
    HANDED_IN,
    Item,
    Submission,
    folder_items,
    gather,
    is_clutter,
    legible,
    open_zip,
    zip_items,
)
from .downloads import CANVAS, MOODLE, Defines, OwnedFile, Owner, canvas_files, moodle_files, repeat_a_name
from .names import folded

MAX_STUDENTS = 5000
MAX_INNER_ZIP = 500 * MEGABYTE  # It is opened in memory.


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

    def submission(self) -> Submission:
        return gather(self.id, self.items)


@dataclass(frozen=True)
class Roster:
    students: list[Student]
    ignored: list[str]


def is_class_clutter(path: str) -> bool:
    """Moodle puts a dot for a missing first name, and that hides no folder."""
    for part in PurePosixPath(path).parts:
        if MOODLE.match(part) and not part.startswith("._"):
            return False
        if is_clutter(part):
            return True
    return False


def class_items(items: Iterable[Item]) -> list[Item]:
    """Without clutter, and with one spelling of each accent: macOS stores a letter and its accent apart."""
    wanted = [item for item in items if not is_class_clutter(item.name)]
    return [replace(item, name=unicodedata.normalize("NFC", item.name)) for item in wanted]


def top(item: Item) -> str:
    return item.name.partition("/")[0]


def entries(items: list[Item]) -> dict[str, list[Item]]:
    """The files and folders at the top that could be a student's, each with its items."""
    found = defaultdict(list)
    for item in items:
        if "/" in item.name or item.is_link or item.name.lower().endswith(HANDED_IN):
            found[top(item)].append(item)
    return found


def inside(folder: str, items: list[Item]) -> list[Item]:
    """The items, as if that folder's had been moved up beside the others."""
    return [
        replace(item, name=item.name.removeprefix(f"{folder}/"))
        for item in items
        if item.name != f"{folder}/"
    ]


def only_folder(items: list[Item]) -> str | None:
    found = entries(items)
    if len(found) != 1:
        return None
    ((name, own),) = found.items()
    is_folder = all("/" in item.name for item in own)
    return name if is_folder and name not in ("", "..") and not MOODLE.match(name) else None


def only_zip(items: list[Item]) -> list[Item] | None:
    """What it holds, if a zip is all that there is."""
    found = [item for own in entries(items).values() for item in own]
    if len(found) != 1 or "/" in found[0].name or not found[0].name.lower().endswith(".zip"):
        return None
    if found[0].size > MAX_INNER_ZIP or MOODLE.match(found[0].name) or CANVAS.fullmatch(found[0].name):
        return None
    try:
        return class_items(zip_items(open_zip(io.BytesIO(found[0].read()))))
    except BROKEN_ZIP:
        return None


def unwrapped(items: list[Item], defines: Defines) -> list[Item]:
    """Without a zip or folders round the class. One that holds a single program is a class of one."""
    inner = only_zip(items) or items
    while folder := only_folder(inner):
        inner = inside(folder, inner)
    if inner is items:
        return items
    found = entries(inner)
    from_an_lms = moodle_files(inner)[0] or canvas_files(inner, len(found), defines)[0]
    return inner if from_an_lms or repeat_a_name(list(found.values()), defines) else items


def plain_file(item: Item) -> OwnedFile:
    folder, slash, rest = item.name.partition("/")
    if slash and folder not in ("", ".."):
        return OwnedFile(Owner(folder, source=folder), replace(item, name=rest or "./"))
    return OwnedFile(Owner(PurePosixPath(item.name).stem, source=item.name), item)


def with_owners(items: list[Item], defines: Defines) -> tuple[list[OwnedFile], list[str]]:
    """Every file with its owner, and the names of those that have none."""
    items = unwrapped(items, defines)
    owned, rest = moodle_files(items)
    if not owned:
        owned, rest = canvas_files(items, len(entries(items)), defines)
    # What the instructor put beside a download is a student's too. A folder round a download is not.
    wrappers = {top(item) for item in set(items) - set(rest)}
    plain = entries(rest).keys() - wrappers
    owned += [plain_file(item) for item in rest if top(item) in plain]
    return owned, [item.name for item in rest if top(item) not in plain and not item.name.endswith("/")]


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
    by_owner: dict[Owner, list[OwnedFile]] = defaultdict(list)
    for file in owned:
        by_owner[file.owner].append(file)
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
            )
        )
    return students


def class_folder_items(folder: Path, out: Path) -> list[Item]:
    """`out` may lie inside the folder, and is then no student."""
    folder, out = folder.resolve(), out.resolve()
    if out == folder:
        raise InputError("--out must not be the folder of the submissions")
    items = list(folder_items(folder, skip=is_class_clutter))
    if not out.is_relative_to(folder):
        return items
    ours = legible(out.relative_to(folder).as_posix()) + "/"
    for item in items:
        if item.name.startswith(ours) and item.name.lower().endswith((".py", ".ipynb")):
            raise InputError(f"--out must not be a student's folder: it holds {item.name}")
    return [item for item in items if not item.name.startswith(ours) and not ours.startswith(item.name)]


@contextlib.contextmanager
def open_items(path: Path, out: Path) -> Iterator[list[Item]]:
    if path.is_dir():
        yield class_items(class_folder_items(path, out))
        return
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    try:
        archive = open_zip(path)
    except BROKEN_ZIP as error:
        raise InputError(f"{path}: not a folder or a readable zip: {error}") from error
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
            raise InputError(f"{path}: {len(students)} submissions found; a class has 1 to {MAX_STUDENTS}")
        yield Roster(students, ignored)
