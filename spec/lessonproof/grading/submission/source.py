"""A student's file as Python: a module, a notebook, or a notebook exported as a module."""

import importlib.util
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from ...language.text import Text, say
from ...system.errors import InputError
from ...system.ipynb import joined, parse_notebook
from ...system.magics import without_magics
from .syntax_errors import syntax_error
from .unpack import Refused

RUN = re.compile(r"(?m)^%run +(?:-i +)?(?:\./)?([^\W\d]\w*)(?:\.py)? *$")


class Unreadable(Refused):
    """The file is damaged or in another encoding, which says nothing about the code in it."""


class Code(NamedTuple):
    units: list[tuple[str, str]]  # The name and code of the module, or of each cell.
    notes: list[Text]


def is_notebook(name: str, content: bytes) -> bool:
    opens_as_json = content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    return name.lower().endswith(".ipynb") or (opens_as_json and b'"cell_type"' in content)


def read_module(name: str, content: bytes) -> Code:
    not_text = Unreadable(say("{name} is not UTF-8 text: save it as UTF-8.", name=name))
    try:
        text = importlib.util.decode_source(content)
    except (SyntaxError, UnicodeDecodeError, LookupError) as error:
        raise not_text from error
    if "\0" in text:  # A file in UTF-16 decodes, but is full of these.
        raise not_text
    code = without_magics(text)
    if isinstance(code, SyntaxError):
        raise Refused(syntax_error(name, code))
    return Code([(PurePosixPath(name).name, code)], [])


def as_jupyter_reads(cell: str) -> str | SyntaxError:
    """Jupyter takes the first line's indent and any pasted prompts off a cell, and obeys `%run`."""
    code = without_magics(RUN.sub(r"from \1 import *", cell))
    if not isinstance(code, SyntaxError):
        return code
    indent = re.findall(r"(?m)^([ \t]*)\S", cell)[:1]
    bare = re.sub(rf"(?m)^{''.join(indent)}(?:(?:>>>|\.\.\.) ?)?", "", cell)
    retried = without_magics(bare)
    return code if isinstance(retried, SyntaxError) else retried


def read_cells(name: str, content: bytes) -> Code:
    """As in Jupyter, a cell that does not parse is passed over."""
    try:
        cells = parse_notebook(content, name).cells
    except InputError as error:
        cause = error.__cause__ or error
        raise Unreadable(
            say("{name} cannot be read as a notebook: {error}", name=name, error=cause)
        ) from error
    units, notes = [], []
    for number, cell in enumerate(cells, start=1):
        if cell.cell_type != "code":
            continue
        unit = f"{PurePosixPath(name).name}[{number}]"
        code = as_jupyter_reads(joined(cell.source))
        if isinstance(code, SyntaxError):
            notes.append(syntax_error(unit, code))
        else:
            units.append((unit, code))
    return Code(units, notes)


def read_source(name: str, content: bytes) -> Code:
    """Raises Refused if none of it can run."""
    return read_cells(name, content) if is_notebook(name, content) else read_module(name, content)
