from argparse import Namespace
from pathlib import Path

from rich.console import Console
from rich.progress import track

from ..grading.classroom.attention import Graded, judged
from ..grading.classroom.batch import ClassRun
from ..grading.classroom.folder import OutFolder
from ..grading.classroom.roster import Student, open_roster
from ..grading.classroom.store import Store
from ..grading.classroom.workers import cluster_workers, local_workers
from ..grading.exam.terms import terms_from
from ..language.messages import say
from ..language.text import Text, printable
from ..report.classroom.files import GRADEBOOK, INDEX, MOODLE_ZIP, RESULTS, ClassReport, file_names
from ..report.classroom.gradebook import fill
from ..report.classroom.sheet import Sheet
from ..system.errors import InputError
from ..system.files import require_replaceable, write_atomically


def read_sheet(arguments: Namespace, out: OutFolder) -> Sheet | None:
    if not arguments.gradebook:
        if arguments.column or arguments.keep_grades:
            raise InputError("--column and --keep-grades go with --gradebook")
        return None
    path = Path(arguments.gradebook)
    if path.resolve() == (out.path / GRADEBOOK).resolve():
        raise InputError(f"{path} would be overwritten: give another --out")
    return Sheet(path, arguments.column)


def grade_all(class_run: ClassRun, students: list[Student]) -> list[Graded]:
    console = Console(stderr=True)
    finishing = class_run.results(students)
    shown = track(finishing, "grading", len(students), console=console, disable=not console.is_terminal)
    results = {result.grade.id: result for result in shown}
    return [judged(student, results[student.id]) for student in students]


def print_summary(report: ClassReport, reused: int, out: Path, zipped: bool) -> None:
    def show(text: Text, indent: str = "") -> None:
        print(indent + printable(text[report.terms.language]))

    if report.attention:
        show(say("Needs attention ({count}):", count=len(report.attention)))
    for one in report.attention:
        show(one.message, indent="  ")
    if book := report.gradebook:
        counts = {"filled": book.filled, "replaced": book.replaced}
        show(say("{file}: {filled} filled in, {replaced} over another grade", file=out / GRADEBOOK, **counts))
    elif zipped:
        show(say("{file} is for work done alone. For teams, give --gradebook.", file=out / MOODLE_ZIP))
    show(
        say(
            "{count} graded ({reused} unchanged since the last run) with seed {seed}: {page}",
            count=len(report.graded),
            reused=reused,
            seed=report.terms.seed,
            page=out / INDEX,
        )
    )


def run(arguments: Namespace) -> int:
    # Whatever can be refused is refused before the long part.
    source, out = Path(arguments.group), OutFolder(Path(arguments.out or "grades"))
    sheet = read_sheet(arguments, out)
    seed = out.seed if arguments.seed is None else arguments.seed
    terms = terms_from(vars(arguments) | {"seed": seed}, [source, out.path])
    with open_roster(source, out.path, terms.spec.subjects) as roster:
        out.require_room(file_names(roster.students, with_gradebook=sheet is not None))
        if arguments.scheduler:
            workers = cluster_workers(terms, arguments.jobs, arguments.scheduler)
        else:
            workers = local_workers(terms, arguments.jobs)
        out.save_state(terms.seed)
        store = Store(out.state, terms, workers.versions)
        class_run = ClassRun(terms, store, workers)
        graded = grade_all(class_run, roster.students)

    gradebook = fill(sheet, graded, arguments.keep_grades, terms.language) if sheet else None
    report = ClassReport(graded, roster.ignored, gradebook, terms, workers.versions)
    files = report.files()
    out.publish(files, terms.seed)
    store.keep_only(student.id for student in roster.students)
    if arguments.json:
        require_replaceable(Path(arguments.json), "submissions")  # It may name a file just published.
        write_atomically(Path(arguments.json), files[RESULTS])
    print_summary(report, class_run.reused, out.path, MOODLE_ZIP in files)
    return 0
