"""Whether a gradebook's cell holds our own earlier grade, or a person's decision."""

import re

from msgspec.structs import replace

from ..record import CellHistory, Written
from .sheet import SheetRow

SIGNATURE = "lessonproof:"
OUR_COMMENT = re.compile(rf"{SIGNATURE} [\d.]+/\d+( \(\w+ \d+/\d+\))?\.( [^.<:]+: [\w, -]+\.)?")


def bare_comment(row: SheetRow) -> str:
    """Without the tags that Moodle adds."""
    return row.comment.strip().removeprefix("<p>").removesuffix("</p>")


def our_comment(row: SheetRow) -> str:
    """The row's comment, if we wrote it."""
    return bare_comment(row) if OUR_COMMENT.fullmatch(bare_comment(row)) else ""


def own_write(cell: CellHistory, row: SheetRow, stamp: str) -> Written | None:
    """The write of ours that the row still holds.

    A grade that we wrote before our latest is not enough: a person may have put it back. It counts only
    beside the comment that went with it, or in the very export in which we have seen it before.
    """
    comment = our_comment(row)
    for written in reversed(cell.written):
        if written.grade != row.number:
            continue
        if comment and written.comment:
            if comment == written.comment:
                return written
        elif written is cell.written[-1] or written.seen_in == stamp:
            return written
    return None


def after_looking(cell: CellHistory, row: SheetRow, stamp: str) -> CellHistory:
    """What is known of the cell once this export has been read: whether its grade is ours or a person's."""
    if row.is_empty:
        return cell
    own = own_write(cell, row, stamp)
    if own is None:
        return CellHistory(theirs=row.grade)
    return CellHistory([replace(one, seen_in=stamp) if one is own else one for one in cell.written])


def after_writing(cell: CellHistory, grade: float, comment: str) -> CellHistory:
    same = [one for one in cell.written if (one.grade, one.comment) == (grade, comment)]
    others = [one for one in cell.written if one not in same]
    return CellHistory([*others, *(same or [Written(grade, comment)])])
