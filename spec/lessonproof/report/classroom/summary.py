"""What the terminal says after a class run."""

from collections.abc import Iterator
from pathlib import Path

from ...classroom.marks import out_of
from ...language.text import Text, printable, say
from .class_report import GRADEBOOK, INDEX, MOODLE_ZIP, TO_MARK, ClassReport


def listed(heading: Text, messages: list[Text]) -> Iterator[Text]:
    if messages:
        yield heading
        yield from (message.changed(lambda line: f"  {line}") for message in messages)


def about_students(report: ClassReport, marks_file: Path | None) -> Iterator[Text]:
    attention = [one.message for one in report.attention]
    yield from listed(say("Needs attention ({count}):", count=len(attention)), attention)
    marked = [
        say(
            "{who}: {final} (computed {computed})",
            who=one.student.id,
            final=out_of(one.final.score, one.final.max_score),
            computed=out_of(one.grade.score, one.grade.max_score),
        )
        for one in report.graded
        if one.final.marks
    ]
    yield from listed(say("With marks from {file} ({count}):", file=marks_file, count=len(marked)), marked)
    changes = [one.message for one in report.changes or []]
    yield from listed(say("Changed since the last run ({count}):", count=len(changes)), changes)
    if report.changes == []:
        yield say("No grade changed since the last run.")
    if late := [one.student.id for one in report.graded if one.student.late]:
        yield say("Handed in late, with no points taken off: {names}", names=", ".join(late))


def about_files(report: ClassReport, out: Path) -> Iterator[Text]:
    if report.with_marks_sheet and any(one.final.unmarked for one in report.graded):
        yield say("{file}: fill in a copy, and give it as --marks", file=out / TO_MARK)
    if book := report.gradebook:
        counts = {"filled": book.filled, "replaced": book.replaced}
        yield say("{file}: {filled} filled in, {replaced} over another grade", file=out / GRADEBOOK, **counts)
    elif any(one.student.moodle_folder for one in report.graded):
        yield say(
            "For {file}, give --gradebook: only the worksheet tells a team from a person.", file=MOODLE_ZIP
        )


def summary(report: ClassReport, reused: int, out: Path, marks_file: Path | None) -> str:
    last = say(
        "{count} graded ({reused} unchanged since the last run) with seed {seed}: {page}",
        count=len(report.graded),
        reused=reused,
        seed=report.terms.seed,
        page=out / INDEX,
    )
    lines = [*about_students(report, marks_file), *about_files(report, out), last]
    return "\n".join(printable(line[report.terms.language]) for line in lines)
