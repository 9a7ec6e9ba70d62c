from argparse import Namespace
from pathlib import Path

from msgspec.structs import replace
from rich.console import Console
from rich.progress import track

from ..classroom.attention import Graded, gone, ignored, judged, why_stale
from ..classroom.batch import ClassRun
from ..classroom.changes import changes, conditions_of, entry_of, with_mark_history
from ..classroom.gradebook.filling import Overwrite, cells_shown_by, fill
from ..classroom.gradebook.matching import with_lateness
from ..classroom.gradebook.sheet import Sheet
from ..classroom.marks import Marks, markable
from ..classroom.marks_in_force import earlier_marks_file, marks_in_force
from ..classroom.out_folder import OutFolder
from ..classroom.record import (
    AssignmentOutline,
    ClassRecord,
    clash,
    earlier_entries,
    gone_entries,
    work_digest,
)
from ..classroom.roster import Student, open_roster
from ..classroom.store import Store, stored_grades
from ..classroom.workers import cluster_workers, local_workers, require_confinement
from ..grading.exam.terms import terms_from
from ..language.text import Text, say
from ..report.classroom.class_report import GRADEBOOK, RESULTS, TO_MARK, ClassReport, file_names
from ..report.classroom.summary import summary
from ..system.errors import InputError
from ..system.files import require_replaceable, write_atomically


def read_sheet(arguments: Namespace, out: OutFolder) -> Sheet | None:
    if arguments.keep_grades and arguments.replace_grades:
        raise InputError(say("give either --keep-grades or --replace-grades"))
    if not arguments.gradebook:
        if arguments.column or arguments.keep_grades or arguments.replace_grades:
            raise InputError(say("--column, --keep-grades and --replace-grades go with --gradebook"))
        return None
    path = Path(arguments.gradebook)
    if path.resolve() == (out.path / GRADEBOOK).resolve():
        raise InputError(say("{path} would be overwritten: give a fresh export, or a copy of it", path=path))
    return Sheet(path, arguments.column)


def overwrite_from(arguments: Namespace) -> Overwrite:
    if arguments.keep_grades:
        return "none"
    return "all" if arguments.replace_grades else "ours"


def with_earlier_cells(out: OutFolder, column: str | None, students: list[Student]) -> ClassRecord:
    """A folder from before records were kept still has the gradebook that its last run wrote."""
    if not out.predates_records or not out.is_ours(GRADEBOOK):
        return out.record
    try:
        sheet = Sheet(out.path / GRADEBOOK, column)
    except InputError:  # Then no cell is known to be ours, and all of them stay.
        return out.record
    grades = {one.grade.id: one.grade for one in stored_grades(out.state) if not one.doubt}
    return replace(out.record, cells={sheet.column_key: cells_shown_by(sheet, students, grades)})


def grade_all(
    class_run: ClassRun, students: list[Student], marks: dict[str, Marks], stale: dict[str, Text | None]
) -> list[Graded]:
    console = Console(stderr=True)
    finishing, title = class_run.results(students), say("grading")[class_run.terms.language]
    shown = track(finishing, title, len(students), console=console, disable=not console.is_terminal)
    results = {result.grade.id: result for result in shown}
    manual = {item.id: item.points for item in class_run.terms.exam.manual}
    return [judged(one, results[one.id], manual, marks.get(one.id), stale.get(one.id)) for one in students]


def run(arguments: Namespace) -> int:
    # Whatever can be refused is refused before the long part.
    if not arguments.scheduler:
        require_confinement(arguments.confinement)
    source, out = Path(arguments.group), OutFolder(Path(arguments.out or "grades"))
    sheet = read_sheet(arguments, out)
    marks_file = Path(arguments.marks) if arguments.marks else earlier_marks_file(out)
    marks_name = out.relative(marks_file) if marks_file else ""
    seed = out.seed if arguments.seed is None else arguments.seed
    terms = terms_from(vars(arguments) | {"seed": seed}, [source, out.path])
    with open_roster(source, out.path, terms.exam.subjects) as roster:
        students = with_lateness(sheet, roster.students) if sheet else roster.students
        task, works = AssignmentOutline.under(terms), {one.id: work_digest(one) for one in students}
        if held := clash(out.record, task, out.relative(source), students, works):
            raise InputError(
                say("{out} holds the grades of {other}: give another --out", out=out.path, other=held)
            )
        marks = marks_in_force(marks_file, out, terms, students) if marks_file else {}
        with_marks_sheet = bool(terms.exam.manual) and marks_name != TO_MARK
        out.files.pop(marks_name, None)  # A sheet that is filled in where it lies is the instructor's.
        out.require_room(file_names(students, sheet is not None, with_marks_sheet))
        if arguments.scheduler:
            workers = cluster_workers(terms, arguments.jobs, arguments.scheduler)
        else:
            workers = local_workers(terms, arguments.jobs)
        out.record = replace(with_earlier_cells(out, arguments.column, students), marks_file=marks_name)
        out.save_state(terms.seed)
        class_run = ClassRun(terms, Store(out.state, terms, workers.versions), workers)
        earlier = earlier_entries(out.record, students)
        most = markable(terms)
        stale = {
            who: why_stale(who, earlier[who], marks[who], works[who], most) for who in marks.keys() & earlier
        }
        graded = grade_all(class_run, students, marks, stale)

    gradebook = None
    if sheet:
        known = out.record.cells
        gradebook = fill(
            sheet, graded, known.get(sheet.column_key, {}), overwrite_from(arguments), terms.language
        )
        out.record = replace(out.record, cells=known | {sheet.column_key: gradebook.cells})
    conditions, left = conditions_of(terms, workers.versions), gone_entries(out.record, students)
    changed = changes(out.record, graded, works, conditions)
    of_the_download = [*map(ignored, roster.ignored), *map(gone, left)]
    report = ClassReport(
        graded, of_the_download, changed, gradebook, terms, workers.versions, with_marks_sheet
    )
    entries = [entry_of(one, works[one.student.id]) for one in graded]
    entries = [with_mark_history(entry, earlier.get(entry.id), most) for entry in entries]
    entries += [replace(entry, gone=True) for entry in left]
    record = ClassRecord(task, out.relative(source), marks_name, conditions, entries, out.record.cells)
    files = report.files()
    out.publish(files, terms.seed, record)
    if arguments.json:
        require_replaceable(Path(arguments.json), "submissions")  # It may name a file just published.
        write_atomically(Path(arguments.json), files[RESULTS])
    print(summary(report, class_run.reused, out.path, marks_file))
    return 0
