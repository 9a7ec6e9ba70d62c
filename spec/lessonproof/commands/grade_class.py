import os
from argparse import Namespace
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import track

from ..grading.classroom.batch import ClassRun, Executors, dask_executor
from ..grading.classroom.roster import Student, open_roster
from ..grading.classroom.store import Store, recorded_seed
from ..grading.exam.grader import Terms, terms_from
from ..grading.exam.results import Grade, as_json
from ..grading.sandbox import confinement
from ..language.text import printable
from ..pack.loader import load_pack
from ..report.class_pages import class_page, page_name, student_page
from ..report.feedback import UNCONFINED
from ..report.gradebook import Gradebook
from ..report.spreadsheet import grades_csv
from ..system.errors import InputError
from ..system.files import write_atomically, write_json
from ..system.processes import process_pool

CLUSTER_WINDOW = 64
FILLED = "gradebook.csv"


def write_reports(out: Path, graded: list[tuple[Student, Grade]], terms: Terms, remarks: list[str]) -> None:
    pack, grades = load_pack(terms.pack), [grade for _, grade in graded]
    for grade in grades:
        write_atomically(
            out / "feedback" / page_name(grade.id), student_page(grade, pack, terms.seed, terms.language)
        )
    write_atomically(out / "grades.csv", grades_csv(graded, pack, ","))
    write_atomically(out / "grades-excel-tr.csv", grades_csv(graded, pack, ";").encode("utf-8-sig"))
    write_atomically(out / "index.html", class_page(grades, pack, terms.seed, terms.language, remarks))
    write_json(out / "results.json", as_json(terms.seed, grades))


def run(arguments: Namespace) -> int:
    source, out = Path(arguments.group), Path(arguments.out or "grades")
    # Whatever can be refused is refused before the long part.
    book = Gradebook(Path(arguments.gradebook), arguments.column) if arguments.gradebook else None
    if book and book.path.resolve() in {(out / name).resolve() for name in (FILLED, "grades.csv")}:
        raise InputError(f"{book.path} would be overwritten: give another --out")
    seed = recorded_seed(out) if arguments.seed is None else arguments.seed
    terms = terms_from(vars(arguments) | {"seed": seed}, [source, out])
    executors: Executors
    if arguments.scheduler:
        executors, window = partial(dask_executor, arguments.scheduler), arguments.jobs or CLUSTER_WINDOW
    else:
        confinement.choose(terms.confinement)
        jobs = arguments.jobs or os.cpu_count() or 1
        executors, window = partial(process_pool, jobs), jobs
    with open_roster(source, out) as roster:
        class_run = ClassRun(terms, Store(out, terms), executors, window)
        console, total = Console(stderr=True), len(roster.students)
        finishing = track(
            class_run.grades(roster.students),
            "grading",
            total,
            console=console,
            disable=not console.is_terminal,
        )
        by_id = {grade.id: grade for grade in finishing}
    graded = [(student, by_id[student.id]) for student in roster.students]
    remarks = [f"not a submission, so ignored: {name}" for name in roster.ignored]
    remarks += [f"the grader failed on some checks of: {grade.id}" for _, grade in graded if grade.faulty]
    if any(grade.confinement == "none" and not grade.faulty for _, grade in graded):
        remarks.append(UNCONFINED.en)
    if book:
        filled, unmatched = book.fill(graded)
        write_atomically(out / FILLED, filled)
        remarks += unmatched
    write_reports(out, graded, terms, remarks)
    if arguments.json:
        write_json(Path(arguments.json), as_json(terms.seed, [grade for _, grade in graded]))
    for remark in remarks:
        print(printable(remark))
    unchanged = f"{class_run.reused} unchanged since the last run"
    print(f"{total} graded ({unchanged}) with seed {terms.seed}: {out / 'index.html'}")
    return 0
