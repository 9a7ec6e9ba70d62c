"""Finds the work among a submission's files, by what each defines."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ...language.messages import say
from ...language.text import Text
from ...system.syntax import parse
from .source import is_notebook, read_source
from .unpack import CODE, Refused, Submission

MAX_SOURCE = 2_000_000
NOT_CODE = {".pdf", ".html", ".md", ".csv", ".pyc", ".png", ".jpg", ".docx", ".rtf"}
DEFINITION = re.compile(r"(?:def|class)[ \t]+(\w+)")
ASSIGNMENT = re.compile(r'^[",\s]{0,20}(\w+) *=', re.MULTILINE)  # In a notebook a quote opens each line.
IMPORT = re.compile(r"from[ \t]+([\w.]+)[ \t]+import[ \t]+(\([^)]*\)|.*)")
TEST = re.compile(r"(^|/)(test|conftest)")


@dataclass(frozen=True)
class Program:
    file: str
    units: list[tuple[str, str]]  # The name and code of the module, or of each cell.
    notes: list[Text] = field(default_factory=list)


@dataclass(frozen=True)
class Candidate:
    """A file that may be the work. It is searched as text, since it need not parse."""

    file: str
    content: bytes
    defined: frozenset[str]  # Of the contract's names.

    @property
    def imports(self) -> list[tuple[str, str]]:
        """The file's name and the imported names, for each `from` import."""
        found = IMPORT.findall(searchable(self.content))
        return [(f"{module.rpartition('.')[2]}.py", imported) for module, imported in found]


def searchable(content: bytes) -> str:
    """Any encoding, and a notebook's JSON, as lines in which ASCII names can be found."""
    return content.replace(b"\0", b"").decode("latin-1").replace("\\n", "\n").replace("\r", "\n")


def candidates(files: dict[str, bytes], names: Collection[str]) -> list[Candidate]:
    found = []
    for file, content in sorted(files.items()):
        suffix = PurePosixPath(file).suffix.lower()
        if suffix in NOT_CODE or (len(content) > MAX_SOURCE and not is_notebook(file, content)):
            continue
        text = searchable(content)
        defined = frozenset(DEFINITION.findall(text) + ASSIGNMENT.findall(text)).intersection(names)
        if defined or suffix in CODE:
            found.append(Candidate(file, content, defined))
    return found


def offered(candidate: Candidate, defined_in: dict[str, set[str]]) -> set[str]:
    """The names that it defines, or imports from the other files."""
    names = set(candidate.defined)
    for file, imported in candidate.imports:
        theirs = defined_in.get(file, set())
        names |= theirs if imported.startswith("*") else theirs.intersection(re.findall(r"\w+", imported))
    return names


def ranked(found: list[Candidate]) -> list[Candidate]:
    """The likeliest first. An untouched starter defines every name too, and a test file imports them all."""
    defined_in: dict[str, set[str]] = defaultdict(set)
    for candidate in found:
        defined_in[PurePosixPath(candidate.file).name] |= candidate.defined

    def likelihood(candidate: Candidate) -> tuple[bool, float, bool, int]:
        names = offered(candidate, defined_in)
        written = len(names) - 0.8 * candidate.content.count(b"NotImplementedError")
        if TEST.search(candidate.file):
            written -= 0.5
        return bool(names), written, candidate.file.lower().endswith(".py"), -candidate.file.count("/")

    return sorted(found, key=likelihood, reverse=True)


def no_code() -> Text:
    limit = f"{MAX_SOURCE // 10**6} MB"
    return say("It holds no notebook, and no Python file of up to {limit}.", limit=limit)


def find_program(files: dict[str, bytes], names: Collection[str]) -> Program:
    """Raises Refused if nothing can run."""
    found = ranked(candidates(files, names))
    if not found:
        raise Refused(no_code())
    best = found[0]
    units, notes = read_source(best.file, best.content)
    if len(found) > 1:
        notes.append(say("Of several files, {best} was graded.", best=best.file))
    return Program(best.file, units, notes)


def written_definitions(candidate: Candidate) -> dict[str, str]:
    """Its functions and classes by name, without comments or layout, and without the starter's stubs."""
    try:
        units = read_source(candidate.file, candidate.content).units
    except Refused:
        return dict.fromkeys(candidate.defined, candidate.file)  # Like no other file's.
    definitions = {}
    for _, code in units:
        for statement in getattr(parse(code), "body", []):
            if isinstance(statement, ast.FunctionDef | ast.ClassDef) and not is_stub(statement):
                definitions[statement.name] = ast.dump(statement)
    return definitions


def is_stub(definition: ast.FunctionDef | ast.ClassDef) -> bool:
    functions = [node for node in ast.walk(definition) if isinstance(node, ast.FunctionDef)]
    return bool(functions) and all(isinstance(function.body[-1], ast.Raise) for function in functions)


def rivals(found: list[Candidate], names: Collection[str]) -> list[str]:
    """Files that write one of the contract's names in different ways: two versions, or two people's work."""
    defining = [candidate for candidate in found if candidate.defined]
    if len(defining) < 2:
        return []
    written = {candidate.file: written_definitions(candidate) for candidate in defining}
    for name in names:
        holders = [file for file, definitions in written.items() if name in definitions]
        if any(differ(written[holders[0]], written[other]) for other in holders[1:]):
            return holders
    return []


def differ(one: dict[str, str], other: dict[str, str]) -> bool:
    """In any definition, since a name's helpers count too. A notebook and its own export do not."""
    return any(one[name] != other[name] for name in one.keys() & other.keys())


def doubt(submission: Submission, names: Collection[str]) -> Text | None:
    """Why the grade may not be that of the student's work."""
    if submission.refusal:
        return submission.refusal
    found = ranked(candidates(submission.files, names))
    if submission.notes and (submission.incomplete or not found):
        return submission.notes[0]
    if not found:
        return no_code()
    if differing := rivals(found, names):
        files = ", ".join(differing[:3]) + (", …" if len(differing) > 3 else "")
        return say("{files} differ, and {best} was graded.", files=files, best=found[0].file)
    return None
