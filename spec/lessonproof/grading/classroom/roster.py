"""Who handed in what: a folder of submissions, or a Moodle or Canvas download."""

import contextlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ...language.messages import say
from ...language.text import Text
from ...system.errors import InputError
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
from .downloads import MOODLE, Claim, Defines, Owner, canvas_claims, moodle_claims, repeat_a_name
from .names import folded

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


def unwrapped(items: list[Item], defines: Defines) -> list[Item]:
    """Without the folders round the class. A lone folder with one program in it is a class of one."""
    inner = items
    while folder := only_folder(inner):
        inner = inside(folder, inner)
    if inner is items:
        return items
    found = entries(inner)
    from_an_lms = moodle_claims(inner)[0] or canvas_claims(inner, len(found), defines)[0]
    return inner if from_an_lms or repeat_a_name(list(found.values()), defines) else items


def plain_claim(item: Item) -> Claim:
    folder, slash, rest = item.name.partition("/")
    if slash and folder not in ("", ".."):
        return Claim(Owner(folder, source=folder), replace(item, name=rest or "./"))
    return Claim(Owner(PurePosixPath(item.name).stem, source=item.name), item)


def claims_of(items: list[Item], defines: Defines) -> tuple[list[Claim], list[str]]:
    """Every file with its owner, and the names of those that have none."""
    items = unwrapped(items, defines)
    claims, rest = moodle_claims(items)
    if not claims:
        claims, rest = canvas_claims(items, len(entries(items)), defines)
    # What the instructor put beside a download is a student's too. A folder round a download is not.
    wrappers = {top(item) for item in set(items) - set(rest)}
    plain = entries(rest).keys() - wrappers
    claims += [plain_claim(item) for item in rest if top(item) in plain]
    return claims, [item.name for item in rest if top(item) not in plain and not item.name.endswith("/")]


def without_a_file(claims: list[Claim]) -> Text | None:
    kinds = {claim.kind for claim in claims if not claim.item.name.endswith("/")}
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


def enrol(claims: list[Claim]) -> list[Student]:
    by_owner: dict[Owner, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_owner[claim.owner].append(claim)
    owners = sorted(by_owner, key=lambda one: (folded(one.name), one.name, one.lms_id, one.source))
    students = []
    for owner, unique in zip(owners, unique_names(owners)):
        own = by_owner[owner]
        files = [claim for claim in own if claim.kind == "file"]
        students.append(
            Student(
                id=unique,
                name=owner.name,
                lms_id=owner.lms_id,
                items=tuple(claim.item for claim in files),
                moodle_folder=(files or own)[0].moodle_folder,
                doubt=without_a_file(own),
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
        yield class_folder_items(path, out)
        return
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    try:
        archive = open_zip(path)
    except BROKEN_ZIP as error:
        raise InputError(f"{path}: not a folder or a readable zip: {error}") from error
    with archive:
        items = [item for item in zip_items(archive) if not is_class_clutter(item.name)]
        folder = only_folder(items)  # Zipping a folder puts its name before everything.
        yield inside(folder, items) if folder else items


@contextlib.contextmanager
def open_roster(path: Path, out: Path, names: Collection[str]) -> Iterator[Roster]:
    """`names` are those of the contract. Where file names leave it open who is who, the code is asked."""

    def defines(items: list[Item]) -> set[str]:
        return {name for found in candidates(gather("", items).files, names) for name in found.defined}

    with open_items(path, out) as found:
        items = [replace(item, name=unicodedata.normalize("NFC", item.name)) for item in found]
        claims, ignored = claims_of([item for item in items if not is_class_clutter(item.name)], defines)
        students = enrol(claims)
        if not 0 < len(students) <= MAX_STUDENTS:
            raise InputError(f"{path}: {len(students)} submissions found; a class has 1 to {MAX_STUDENTS}")
        yield Roster(students, ignored)
