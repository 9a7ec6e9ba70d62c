"""From run to run, a mark is neither dropped by a slip nor passed on to a namesake."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..grading.exam.terms import Terms
from ..language.text import say
from ..system.errors import InputError
from .marks import Marks, item_titles, loosely, markable, read_marks
from .out_folder import OutFolder
from .record import earlier_entries, gone_entries
from .roster import Student


def earlier_marks_file(out: OutFolder) -> Path | None:
    name = out.record.marks_file
    return Path(os.path.normpath(out.path.resolve() / name)) if name else None


def marks_in_force(path: Path, out: OutFolder, terms: Terms, students: Sequence[Student]) -> dict[str, Marks]:
    earlier = earlier_marks_file(out)
    if path == earlier and not path.exists():
        raise InputError(say("{path} held the last run's marks, and is gone: give --marks", path=path))
    former = {
        (loosely(old_id), item): student
        for student, entry in earlier_entries(out.record, students).items()
        for old_id in (entry.id, *entry.marked_as)
        for item in entry.marks
    }
    marks = read_marks(path, [one.id for one in students], markable(terms), item_titles(terms), former)
    for entry in gone_entries(out.record, students):
        if entry.marks and not entry.gone and entry.id in marks:
            cause = say(
                "{path}: the marks of '{who}' were given to another student of that name, "
                "who is no longer in the download. Take them out",
                path=path,
                who=entry.id,
            )
            raise InputError(cause)
    if earlier and earlier.exists() and earlier != path.resolve():
        for student, entry in earlier_entries(out.record, students).items():
            if lacking := entry.marks.keys() - marks.get(student, {}).keys():
                cause = say(
                    "{path} has no mark for {who} ({item}), which {earlier} gave. "
                    "Copy that row, or delete the old file",
                    path=path,
                    who=student,
                    item=min(lacking),
                    earlier=earlier,
                )
                raise InputError(cause)
    return marks
