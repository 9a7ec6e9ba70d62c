from argparse import Namespace
from pathlib import Path

from ..pack.course import Course
from ..pack.course_loader import open_course
from ..pack.exam import Exam
from ..pack.exam_loader import copy_course, load_exam, require_one_spec
from ..pack.lint import require_clean
from ..pack.loader import load_pack
from ..report.spec_pages import spec_pages
from ..system.files import write_atomically


def documented(arguments: Namespace) -> tuple[Course, list[Exam]]:
    """The spec, and the course's assignments: all of them, or the one that was asked for."""
    require_one_spec(vars(arguments))
    if not arguments.course:
        pack = load_pack(arguments.pack)
        require_clean(pack)
        return Course(pack), []
    path = Path(arguments.course)
    course = open_course(path)
    if course.pack:
        require_clean(course.pack)
    names = [arguments.assignment] if arguments.assignment else course.table.assignments
    return course, [load_exam(None, copy_course(path, name)) for name in names]


def run(arguments: Namespace) -> int:
    pages = spec_pages(*documented(arguments))
    for name, page in pages.items():
        write_atomically(Path(arguments.folder, name), page)
    print(f"{len(pages)} pages in {arguments.folder}")
    return 0
