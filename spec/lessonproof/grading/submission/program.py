"""Finds the work among a submission's files, and says when that is in doubt."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ...course.exam import Exam
from ...course.exam_loader import ANSWERS_FILE, STARTER_FILE
from ...language.text import Text, say
from .candidates import MAX_SOURCE, TEST, CodeFile, candidates, ranked
from .source import Unreadable, read_source
from .unpack import Refused, Submission, read_submission


@dataclass(frozen=True)
class SupplyingFile:
    """Another file, which has names that the module lacks. It is loaded as a module of its own."""

    file: str
    units: range
    names: list[str]
    stubs: list[str]  # Those of its names that the module has only as the starter's stubs.


@dataclass(frozen=True)
class Program:
    file: str
    units: list[tuple[str, str]]  # The name and code of the module or of each cell; then its suppliers'.
    notes: list[Text] = field(default_factory=list)
    suppliers: list[SupplyingFile] = field(default_factory=list)


def own_files(submission: Submission, exam: Exam) -> dict[str, bytes]:
    """The submission's files without those of the kit, which a student may hand in too."""
    handed_out = {tuple(content.splitlines()) for content in exam.check_files.values()}
    return {
        name: content
        for name, content in submission.files.items()
        if tuple(content.splitlines()) not in handed_out and PurePosixPath(name).name != ANSWERS_FILE
    }


def work_in_kit(folder: Path, exam: Exam) -> Submission:
    """The starter, or the notebook that the student has worked in, with what lies beside it."""
    whole = read_submission(folder)
    found = ranked(candidates(own_files(whole, exam), exam.subjects))
    name = found[0].file if found else STARTER_FILE
    # An untouched starter is no rival of the work.
    idle = [one.file for one in found[1:] if one.defined and one.defined.isdisjoint(one.written)]
    files = {file: content for file, content in own_files(whole, exam).items() if file not in idle}
    return Submission(PurePosixPath(name).stem, files, whole.refusal)


def no_code() -> Text:
    limit = f"{MAX_SOURCE // 10**6} MB"
    return say("It holds no notebook, and no Python file of up to {limit}.", limit=limit)


def supplied(best: CodeFile, others: list[CodeFile]) -> dict[CodeFile, list[str]]:
    """The other files that have names which the best one lacks, with those names."""
    found: dict[CodeFile, list[str]] = {}
    for other in others:
        if other.defined and not TEST.search(other.file):
            taken = set(best.written).union(*found.values())
            if names := sorted(other.defined.intersection(other.written) - taken):
                found[other] = names
    return found


def faults_beside(best: CodeFile, others: list[CodeFile]) -> Iterator[Text]:
    """The syntax errors of other files that define a missing name, as they explain why it is missing."""
    for other in others:
        if other.defined - best.written.keys():
            try:
                read_source(other.file, other.content)
            except Refused as refusal:
                yield refusal.cause


def find_program(files: dict[str, bytes], names: Collection[str]) -> Program:
    """Raises Refused if nothing can run."""
    found = ranked(candidates(files, names))
    if not found:
        raise Refused(no_code())
    best, *others = found
    units, notes = read_source(best.file, best.content)
    suppliers = []
    for other, theirs in supplied(best, others).items():
        source = read_source(other.file, other.content)
        place = range(len(units), len(units) + len(source.units))
        stubs = [name for name in theirs if name in (best.definitions or {})]
        suppliers.append(SupplyingFile(other.file, place, theirs, stubs))
        units += [(str(PurePosixPath(other.file).with_name(name)), code) for name, code in source.units]
        notes += source.notes
    notes += faults_beside(best, others)
    if suppliers:
        rest = ", ".join(supplier.file for supplier in suppliers)
        notes.append(say("{best} was graded, with {others} for what it lacks.", best=best.file, others=rest))
    elif others:
        notes.append(say("Of several files, {best} was graded.", best=best.file))
    return Program(best.file, units, notes, suppliers)


def contradict(one: CodeFile, other: CodeFile) -> bool:
    """Whether they are two versions of the work, or two people's. A notebook and its own export are not."""
    shared = one.defined & other.defined
    if one.definitions is None or other.definitions is None:
        return bool(shared) and one.content != other.content
    both = one.written.keys() & other.written.keys()
    # A difference in a helper counts too, as it changes what the name does.
    return bool(shared & both) and any(one.written[name] != other.written[name] for name in both)


def rivals(found: list[CodeFile]) -> tuple[CodeFile, CodeFile] | None:
    """A file that is graded, and one that contradicts it."""
    best, *others = found
    for graded in (best, *supplied(best, others)):
        for other in others:
            if other is not graded and other.defined and contradict(graded, other):
                return graded, other
    return None


def doubt(submission: Submission, exam: Exam, lacks_names: bool = False) -> Text | None:
    """Why the grade may not be that of the student's work. A missing name may be in what was left out."""
    if submission.refusal:
        return submission.refusal
    found = ranked(candidates(own_files(submission, exam), exam.subjects))
    if submission.notes and (submission.incomplete or lacks_names or not found):
        return submission.notes[0]
    if not found:
        return no_code()
    try:
        read_source(found[0].file, found[0].content)
    except Refused as refusal:
        if isinstance(refusal, Unreadable):  # A syntax error is the student's own.
            cause: Text = refusal.cause
            return cause
    if pair := rivals(found):
        return say(
            "{graded} and {other} differ; the first was graded.", graded=pair[0].file, other=pair[1].file
        )
    return None
