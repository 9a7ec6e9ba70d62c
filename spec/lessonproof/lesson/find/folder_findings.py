"""Findings about a folder as a whole: ledgers that have lost their lesson, and rules that nothing uses."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...course.course_loader import course_of
from ...language.text import say
from ..model.document import Lesson
from ..model.findings import Finding, Findings, Report, weighed
from ..model.ledger_file import LedgerFile
from ..prose.ledger.pending import SUFFIX as PENDING
from ..read.formats import SUFFIXES
from ..read.walk import walk_below
from .ledgers import LEDGER, beside, lookalike, stray_ledgers


def orphans(paths: Iterable[str], course: Path | None, used: set[str]) -> Iterator[Report]:
    """Reports each ledger whose lesson is gone or renamed, as it no longer guards anything."""
    given = {Path(name).resolve() for name in used}
    for folder in filter(Path.is_dir, map(Path, paths)):
        files = walk_below(folder)
        lessons = [path for path in files if path.suffix.lower() in SUFFIXES]
        owned = {path.with_suffix(LEDGER) for path in lessons} | {
            path.with_name(path.name + PENDING) for path in lessons
        }
        for path in files:
            if path.name.endswith((LEDGER, PENDING)) and path not in owned and path.resolve() not in given:
                message = say("its lesson is gone: rename this file with the lesson, or delete it")
                finding = Finding("error", message, kind="orphan-ledger")
                findings = weighed([finding], course_of(path, course).lesson_settings.severity, strict=False)
                yield Report(str(path), findings=tuple(findings))


def unused_rules(
    reports: Sequence[Report], paths: Sequence[str], given: Path | None, strict: bool
) -> Iterator[Report]:
    """Warns of rules that no lesson of a whole course is under: a name or a glob may be misspelled."""
    folders = [Path(path).resolve() for path in paths if Path(path).is_dir()]
    courses = {report.lesson.course.file: report.lesson.course for report in reports if report.lesson}
    for file, course in courses.items():
        if not (file and any(given or file.resolve().is_relative_to(folder) for folder in folders)):
            continue
        own = [report for report in reports if report.lesson and report.lesson.course.file == file]
        used = {one.rule for report in own for one in report.verdicts if one.state != "does not apply"}
        idle = [rule.id for rule in course.table.rules if rule.holds and rule.id not in used]
        message = say("this rule applies to none of the lessons")
        warnings = (Finding("warning", message, rule=rule, kind="unused-rule") for rule in idle)
        if findings := tuple(weighed(warnings, course.lesson_settings.severity, strict)):
            yield Report(str(file), findings=findings)


def hints_of_a_ledger(lesson: Lesson, source: LedgerFile | None, pack: str | None) -> Findings:
    """Warns if the lesson seems to have lost its ledger, as it is then checked less."""
    hints = []
    if source and source.is_left_behind:
        names = {"path": source.path, "name": beside(lesson.path).name}
        hints.append(say("its ledger still has an old name, {path}; `--fix` renames it to {name}", **names))
    if not source and (path := lookalike(lesson, pack)):
        hints.append(
            say(
                "its numbers are those of the ledger `{name}`; "
                "if it is that lesson under another title, pass --ledger {path}",
                name=path.stem,
                path=path,
            )
        )
    for path in () if source else stray_ledgers(lesson.path):
        hints.append(say("{path} has no lesson; if it is this one's, rename it", path=path))
    yield from (Finding("warning", hint, kind="orphan-ledger") for hint in hints)
