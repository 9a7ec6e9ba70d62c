import contextlib
from argparse import Namespace
from collections import defaultdict
from itertools import count
from pathlib import Path

from ..course.course import Course
from ..course.course_file import course_path
from ..course.course_loader import open_course
from ..course.exam import Exam
from ..course.exam_loader import copy_course, load_exam, require_one_spec
from ..course.lint import require_clean
from ..course.loader import load_pack
from ..language.text import Language, reader_language, say
from ..lesson.find.selection import Finder
from ..lesson.read.formats import read_lesson
from ..lesson.rules.bullets import bullets_in
from ..report.spec_pages import LANGUAGES, Stating, is_ours, is_signed, signature_of, spec_pages
from ..report.terminal import tell
from ..system.errors import InputError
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


def lessons_stating(course: Course, file: Path) -> Stating:
    """The course's lessons are read, and not run."""
    stating = defaultdict(list)
    for path, _ in Finder(file, file.parent).below(file.parent):
        with contextlib.suppress(InputError):  # `check` says what is wrong with it.
            lesson = read_lesson(path)
            for rule in {bullet.rule for bullet in bullets_in(lesson, course)} if lesson.blocks else ():
                stating[rule].append(path.relative_to(file.parent).as_posix())
    return stating


def pages_of_ours(folder: Path) -> dict[str, str]:
    paths = (path for language in LANGUAGES for path in (folder / language).rglob("*.md") if path.is_file())
    pages = {path.relative_to(folder).as_posix(): path.read_text("utf-8", "replace") for path in paths}
    return {name: page for name, page in pages.items() if is_ours(page, name)}


def set_aside(path: Path, language: Language) -> None:
    """Keeps a page that has no signature, as it may have been changed by hand."""
    names = (path.with_name(f"{path.name}.old{number or ''}") for number in count())
    kept = path.rename(next(name for name in names if not name.exists()))
    tell(
        say("{path} may hold changes of yours, so it is kept as {name}", path=path, name=kept.name), language
    )


def run(arguments: Namespace) -> int:
    course, assignments = documented(arguments)
    stating = lessons_stating(course, course_path(Path(arguments.course))) if arguments.course else None
    pages = spec_pages(course, assignments, stating)
    folder = Path(arguments.folder)
    ours = pages_of_ours(folder)
    if foreign := [name for name in pages if name not in ours and (folder / name).exists()]:
        message = say(
            "{path}: this page was written or changed by hand, so no page was written; move it away first",
            path=folder / foreign[0],
        )
        raise InputError(message)
    for name, old in ours.items():
        # The pages of the other assignments stay if only one was asked for.
        if name not in pages and arguments.assignment and "/assignments/" in name:
            continue
        if not is_signed(old) and old + signature_of(old) != pages.get(name):
            set_aside(folder / name, reader_language(arguments.lang))
        elif name not in pages:
            (folder / name).unlink()
    for name, page in pages.items():
        write_atomically(folder / name, page)
    print(f"{len(pages)} pages in {arguments.folder}")
    return 0
