"""Sees through the zips and folders round a class, and finds each file's owner."""

import io
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from ..grading.submission.unpack import BROKEN_ZIP, HANDED_IN, Item, is_clutter, open_zip, zip_items
from ..system.files import MEGABYTE
from .downloads import CANVAS, MOODLE, Defines, OwnedFile, Owner, canvas_files, moodle_files, repeat_a_name

MAX_INNER_ZIP = 500 * MEGABYTE  # It is opened in memory.


def is_class_clutter(path: str) -> bool:
    """Whether it is a hidden or system file. A Moodle folder is not, even if its name opens with a dot."""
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
    """The items without a zip or folders round the whole class. One round a single program stays."""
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
