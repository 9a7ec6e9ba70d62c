"""The feedback pages, as Moodle's "Upload multiple feedback files in a zip" takes them."""

import re
from collections.abc import Mapping

from ...classroom.gradebook.sheet import SheetRow
from ...classroom.roster import Student
from ...system.files import zipped

NOT_IN_A_NAME = re.compile(r'[_/\\:*?"<>|\x00-\x1f]')  # Moodle splits a folder's name at underscores.


def moodle_folders(student: Student, rows: list[SheetRow]) -> list[str]:
    """Moodle reads the number in a folder's name as a participant's, so a team's folder will not do.

    `rows` are the student's or the team's in the worksheet. Only that tells a team from a person.
    """
    if not student.moodle_folder:
        return []
    if not any(row.group for row in rows):
        return [student.moodle_folder]
    return [f"{NOT_IN_A_NAME.sub(' ', row.name)}_{row.lms_id}_assignsubmission_file_" for row in rows]


def feedback_zip(pages: Mapping[str, str]) -> bytes:
    """`pages` are by folder."""
    return zipped({f"{folder}/feedback.html": page for folder, page in pages.items()})
