"""Whose a file is, by the name that Moodle or Canvas gave it."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from ..grading.submission.unpack import Item
from ..system.grouping import grouped

# At any depth: the download may have been unpacked into a folder. The default team has no number.
MOODLE = re.compile(
    r"(?:^|/)(?P<folder>(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)_?)"
    r"/?(?P<file>.*)",
    re.DOTALL,
)
CANVAS = re.compile(
    r"""(?: (?P<late_anonymous>LATE_)? (?P<anonymous>anon_[A-Za-z0-9]+)
          | (?P<name>[^/]+?) (?P<late>_LATE|_late)? _(?P<id>\d+) )
        _ (?: (?P<upload>\d+)_(?P<file>[^/]+)
            | (?P<entry>text|link)\.html )""",
    re.VERBOSE,
)
DAY = r"(?:0?[1-9]|[12]\d|3[01])"
DATE = re.compile(rf"(?:20\d\d_{DAY}_{DAY}|{DAY}_{DAY}_(?:20)?\d\d)(?!\d)")
# Canvas adds a number to a name that the student has uploaded before, and from the eighth time a UUID.
UPLOADED_AGAIN = re.compile(r"-(?:\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")

Defines = Callable[[list[Item]], set[str]]  # The contract's names that these files define.


@dataclass(frozen=True)
class Owner:
    name: str
    lms_id: str = ""  # For a Moodle team this is the group's number, and no participant's.
    source: str = ""  # The file or folder, where there is no LMS.


@dataclass(frozen=True)
class OwnedFile:
    """A file, under the name that its owner gave it."""

    owner: Owner
    item: Item
    kind: Literal["file", "text", "link"] = "file"
    moodle_folder: str = ""
    late: bool = False


def moodle_files(items: list[Item]) -> tuple[list[OwnedFile], list[Item]]:
    """Moodle's files, and the other items."""
    owned, rest = [], []
    for item in items:
        found = MOODLE.search(item.name)
        if not found:
            rest.append(item)
            continue
        itself = found["folder"] if item.is_link else "./"
        owned.append(
            OwnedFile(
                Owner(found["name"], found["id"] or ""),
                replace(item, name=found["file"] or itself),
                "text" if found["plugin"] == "onlinetext" else "file",
                found["folder"],
            )
        )
    return owned, rest


def canvas_owner(found: re.Match[str]) -> Owner:
    return Owner(found["anonymous"]) if found["anonymous"] else Owner(found["name"], found["id"])


def is_canvas(matches: list[re.Match[str]], entries: int) -> bool:
    """Whether the names are Canvas's. Dates and student numbers look alike, but their ids repeat."""
    owners = set(map(canvas_owner, matches))
    ids = [owner.lms_id for owner in owners if owner.lms_id]
    uploads = [found["upload"] for found in matches if found["upload"]]
    dated = [found for found in matches if found["id"] and DATE.match(found.string, found.start("id"))]
    return (
        2 * len(matches) > entries
        and len(set(ids)) == len(ids)
        and len(set(uploads)) == len(uploads)
        and 2 * len(dated) < len(matches)
    )


def latest_uploads(uploads: list[Item], defines: Defines) -> list[Item]:
    """The latest version of each of one student's files, under its first name, so imports find it."""
    versions = grouped(uploads, lambda upload: UPLOADED_AGAIN.sub("", upload.name))
    kept = []
    for name, (*earlier, latest) in versions.items():
        # `part-1.py` and `part-2.py` are no versions of one file if they define different names.
        parts = [one for one in earlier if (own := defines([one])) and not own & defines([latest])]
        kept += [*parts, latest] if parts else [replace(latest, name=name)]
    return kept


def canvas_files(items: list[Item], entries: int, defines: Defines) -> tuple[list[OwnedFile], list[Item]]:
    """Canvas's files, and the other items. `entries` counts all that could be a student's."""
    matches = {item: found for item in items if (found := CANVAS.fullmatch(item.name))}
    if not is_canvas(list(matches.values()), entries):
        return [], items
    owned = []
    uploads: dict[Owner, list[Item]] = defaultdict(list)
    for item, found in sorted(matches.items(), key=lambda pair: int(pair[1]["upload"] or 0)):
        if found["entry"]:
            owned.append(OwnedFile(canvas_owner(found), item, "text" if found["entry"] == "text" else "link"))
        else:
            uploads[canvas_owner(found)].append(replace(item, name=found["file"]))
    if len(uploads) == 1 and not owned and is_whole_class(*uploads.values(), defines=defines):
        return [], items
    for owner, own in uploads.items():
        owned += [OwnedFile(owner, item) for item in latest_uploads(own, defines)]
    late = {canvas_owner(found) for found in matches.values() if found["late"] or found["late_anonymous"]}
    owned = [replace(file, late=file.owner in late) for file in owned]
    return owned, [item for item in items if item not in matches]


def is_whole_class(uploads: list[Item], *, defines: Defines) -> bool:
    """`hw_1_20230417_ali.py` and `hw_1_20230533_ece.py` are not two uploads of the user `hw`."""
    return repeat_a_name([[item] for item in uploads if not UPLOADED_AGAIN.search(item.name)], defines)


def repeat_a_name(groups: list[list[Item]], defines: Defines) -> bool:
    """Whether two groups of files define the same name, as two students do and one program does not."""
    seen: set[str] = set()
    for group in groups:
        names = defines(group)
        if names & seen:
            return True
        seen |= names
    return False
