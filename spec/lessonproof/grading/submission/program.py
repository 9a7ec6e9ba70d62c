"""Finds the module among a submission's files, by what it defines."""

import importlib.util
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ...language.messages import say
from ...language.text import Text
from ...system.errors import InputError
from ...system.notebook import joined, parse_notebook
from ...system.syntax import parse
from .unpack import Refused

MAX_SOURCE = 2_000_000
NOT_CODE = {".pdf", ".html", ".md", ".csv", ".pyc", ".png", ".jpg", ".docx", ".rtf"}
MAGIC = re.compile(r"^([ \t]*)(?:[%!?].*|\w+ *= *[%!].*|[\w.]+\?+)$", re.MULTILINE)


@dataclass
class Program:
    file: str
    units: list[tuple[str, str]]  # The name and source of the module, or of each cell.
    notes: list[Text] = field(default_factory=list)


def is_notebook(name: str, content: bytes) -> bool:
    opens_as_json = content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    return name.lower().endswith(".ipynb") or (opens_as_json and b'"cell_type"' in content)


def defined(name: str, files: dict[str, bytes], names: list[str], follow: bool = True) -> set[str]:
    """The contract's names that a file defines or imports. It need not parse."""
    text = files[name].replace(b"\0", b"").decode("latin-1").replace("\\n", "\n").replace("\r", "\n")
    found = set(
        re.findall(r"(?:def|class)[ \t]+(\w+)", text)
        + re.findall(r'^[",\s]{0,20}(\w+) *=', text, re.MULTILINE)
    )
    for module, imported in re.findall(r"from[ \t]+([\w.]+)[ \t]+import[ \t]+(\([^)]*\)|.*)", text):
        stem = module.rpartition(".")[2]
        for other in (other for other in files if follow and PurePosixPath(other).name == f"{stem}.py"):
            theirs = defined(other, files, names, follow=False)
            found |= theirs if imported.startswith("*") else theirs & set(re.findall(r"\w+", imported))
    return found & set(names)


def syntax_error(name: str, error: SyntaxError) -> Refused:
    where = f"{name}:{error.lineno or 1}: {error.msg}: {(error.text or '').strip()}".removesuffix(": ")
    return Refused(say("Syntax error at {where}", where=where))


def read_module(name: str, content: bytes) -> Program:
    try:
        source = importlib.util.decode_source(content)
    except (SyntaxError, UnicodeDecodeError, LookupError):
        source = "\0"
    if "\0" in source:
        raise Refused(say("{name} is not UTF-8 text: save it as UTF-8.", name=name))
    if isinstance(error := parse(source), SyntaxError):
        raise syntax_error(name, error)
    return Program(name, [(PurePosixPath(name).name, source)])


def read_cells(name: str, content: bytes) -> Program:
    """As in Jupyter, a cell that does not parse is passed over. Magics and shell lines are left out."""
    try:
        cells = parse_notebook(content, name).cells
    except InputError as error:
        raise Refused(say("{error}", error=error)) from error
    program = Program(name, [])
    for number, cell in enumerate(cells, start=1):
        source, unit = joined(cell.source), f"{PurePosixPath(name).name}[{number}]"
        if cell.cell_type == "code":
            if isinstance(parse(source), SyntaxError):
                source = MAGIC.sub(r"\1pass", re.sub(r"(?m)^([ \t]*)%time +", r"\1", source))
            if isinstance(fault := parse(source), SyntaxError):
                program.notes.append(syntax_error(unit, fault).text)
            else:
                program.units.append((unit, source))
    return program


def find_program(files: dict[str, bytes], names: list[str]) -> Program:
    ranks = {}
    for name, content in files.items():
        suffix = PurePosixPath(name).suffix.lower()
        if suffix not in NOT_CODE and (len(content) <= MAX_SOURCE or is_notebook(name, content)):
            count = len(defined(name, files, names))
            if count or suffix in (".py", ".ipynb"):
                # An untouched starter defines every name too, and a test file imports them all.
                written = count - content.count(b"NotImplementedError") * 0.8 if count else -100
                ranks[name] = (
                    written - 0.5 * bool(re.search(r"(^|/)(test|conftest)", name)),
                    suffix == ".py",
                    -name.count("/"),
                )
    if not ranks:
        limit = f"{MAX_SOURCE // 10**6} MB"
        raise Refused(say("It holds no notebook, and no Python file of up to {limit}.", limit=limit))
    best = max(sorted(ranks), key=ranks.__getitem__)
    program = (read_cells if is_notebook(best, files[best]) else read_module)(best, files[best])
    if len(ranks) > 1:
        program.notes.append(say("Of several files, {best} was graded.", best=best))
    return program
