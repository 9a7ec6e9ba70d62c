"""The files of a submission that may be the work, and what each defines."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ...course.solution import Definition
from ...system.syntax import parse
from .source import is_notebook, read_source
from .unpack import CODE, Refused

MAX_SOURCE = 2_000_000
NOT_CODE = {".pdf", ".html", ".md", ".csv", ".pyc", ".png", ".jpg", ".docx", ".rtf", ".toml", ".ini"}
DEFINITION = re.compile(r"(?:def|class)[ \t]+(\w+)")
ASSIGNMENT = re.compile(r'^[",\s]{0,20}(\w+) *=', re.MULTILINE)  # In a notebook a quote opens each line.
IMPORT = re.compile(r"from[ \t]+([\w.]+)[ \t]+import[ \t]+(\([^)]*\)|.*)")
TEST = re.compile(r"(^|/)(test|conftest)")


@dataclass(frozen=True)
class CodeFile:
    """A file that may be the work. It is searched as text, since it need not parse."""

    file: str
    content: bytes
    defined: frozenset[str]  # The names of the contract that it defines.

    @property
    def imports(self) -> list[tuple[str, str]]:
        """The file's name and the imported names, for each `from` import."""
        found = IMPORT.findall(searchable(self.content))
        return [(f"{module.rpartition('.')[2]}.py", imported) for module, imported in found]

    @cached_property
    def definitions(self) -> dict[str, Definition] | None:
        """Its top-level functions and classes; of two with one name, the later. None if it cannot be read."""
        try:
            units = read_source(self.file, self.content).units
        except Refused:
            return None
        statements = [statement for _, code in units for statement in getattr(parse(code), "body", [])]
        return {statement.name: statement for statement in statements if isinstance(statement, Definition)}

    @cached_property
    def written(self) -> dict[str, str]:
        """The definitions that are no longer the starter's stubs, as text without comments or layout."""
        definitions = self.definitions or {}
        return {
            name: ast.dump(definition) for name, definition in definitions.items() if not is_stub(definition)
        }


def is_stub(definition: Definition) -> bool:
    """Whether it still raises NotImplementedError, even amid given code. `__init__` is not looked at."""
    functions = [node for node in ast.walk(definition) if isinstance(node, ast.FunctionDef)]
    functions = [one for one in functions if one.name != "__init__"] or functions
    return bool(functions) and all(
        any(isinstance(line, ast.Raise) and "NotImplementedError" in ast.dump(line) for line in one.body)
        for one in functions
    )


def searchable(content: bytes) -> str:
    """The file as text in which ASCII names can be found, whatever its encoding, and also in a notebook."""
    return content.replace(b"\0", b"").decode("latin-1").replace("\\n", "\n").replace("\r", "\n")


def candidates(files: dict[str, bytes], names: Collection[str]) -> list[CodeFile]:
    found = []
    for file, content in sorted(files.items()):
        suffix = PurePosixPath(file).suffix.lower()
        if suffix in NOT_CODE or (len(content) > MAX_SOURCE and not is_notebook(file, content)):
            continue
        text = searchable(content)
        defined = frozenset(DEFINITION.findall(text) + ASSIGNMENT.findall(text)).intersection(names)
        if defined or suffix in CODE:
            found.append(CodeFile(file, content, defined))
    return found


def offered(candidate: CodeFile, defined_in: dict[str, set[str]]) -> set[str]:
    """The names that it defines, or imports from the other files."""
    names = set(candidate.defined)
    for file, imported in candidate.imports:
        theirs = defined_in.get(file, set())
        names |= theirs if imported.startswith("*") else theirs.intersection(re.findall(r"\w+", imported))
    return names


def ranked(found: list[CodeFile]) -> list[CodeFile]:
    """The files, the likeliest to be the work first.

    Counting names is not enough: an untouched starter defines them all, and a test file imports them all.
    """
    defined_in: dict[str, set[str]] = defaultdict(set)
    for candidate in found:
        defined_in[PurePosixPath(candidate.file).name] |= candidate.defined

    def likelihood(candidate: CodeFile) -> tuple[bool, float, bool, int, int]:
        names = offered(candidate, defined_in)
        written = len(names) - 0.8 * candidate.content.count(b"NotImplementedError")
        if TEST.search(candidate.file):
            written -= 0.5
        file = candidate.file.lower()
        return bool(names), written, file.endswith(".py"), -file.count("/"), -file.count("-copy")

    return sorted(found, key=likelihood, reverse=True)
