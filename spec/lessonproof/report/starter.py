"""A student's starter: the solution without its marked parts, or else the signatures that are asked for."""

import ast
import contextlib
import json
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from ..course.assignment import inside_path
from ..course.exam import Exam
from ..course.exam_loader import STARTER_FILE
from ..course.marked_solution import BadMark, Cutter, marked_spans, without_marked_lines
from ..course.schema import Subject
from ..language.text import Language, say
from ..system.files import decode, error_at
from ..system.ipynb import joined

WIDTH = 100
PROMPT = say("Your code goes here.")


class Starter(NamedTuple):
    name: str
    text: str


def docstring(text: str, indent: str) -> str:
    wrapped = (
        textwrap.fill(paragraph, WIDTH - 4, initial_indent=indent, subsequent_indent=indent)
        for paragraph in text.split("\n\n")
    )
    body = "\n\n".join(wrapped).lstrip().replace("\\", "\\\\").replace('"""', r"\"\"\"")
    return f'{indent}"""{body}\n{indent}"""\n'


def stub(subject: Subject, doc: str) -> str:
    """A function, or a class with its attributes and methods, that is not written yet."""
    head, *members = subject.signature.strip().split("\n")
    opening = f"{head}:\n{docstring(doc, '    ')}"
    if not members:
        return f"{opening}    raise NotImplementedError"
    body = []
    for member in members:
        if member.startswith("def "):
            body.append(f"    {member}:\n        raise NotImplementedError")
        else:
            body.append(f"    {member}")
    return opening + "\n" + "\n\n".join(body)


def stubs_of(subjects: Sequence[Subject], exam: Exam, language: Language) -> list[str]:
    solved = {name: stub for name, stub in exam.outline.stubs.items() if name in exam.own_subjects}
    return [
        ast.unparse(solved[one.name]) if one.name in solved else stub(one, exam.words(one.doc, language))
        for one in subjects
    ]


def as_module(pieces: Sequence[str]) -> str:
    return "\n\n\n".join(piece.rstrip() for piece in pieces if piece.strip()) + "\n"


@contextlib.contextmanager
def marks_in(place: str) -> Iterator[None]:
    try:
        yield
    except BadMark as fault:
        raise error_at(place, fault.line, fault.cause) from None


def has_marks(exam: Exam) -> bool:
    """Raises InputError for a mark that is not closed."""
    found = False
    for place, code in exam.solution_code.items():
        with marks_in(place):
            found |= bool(marked_spans(code))
    return found


def cut(place: str, exam: Exam, language: Language) -> str:
    with marks_in(place):
        return Cutter(exam.solution_code[place], exam.outline, PROMPT[language]).starter()


def code_cell(source: str) -> dict[str, Any]:
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": [], "execution_count": None}


def grading_cell(language: Language) -> dict[str, Any]:
    """The grader leaves a line with `!` out, so the notebook does not grade itself for ever."""
    advice = say("Save the notebook, and then run this cell to see your grade.")[language]
    command = f'!"{{sys.executable}}" -m lessonproof grade --lang {language}'
    return code_cell(f"# {advice}\nimport sys\n\n{command}")


def notebook_without_solution(exam: Exam, language: Language, more: str, can_be_graded: bool) -> str:
    """Only the cells' text and pictures are carried over: metadata may hold outputs too."""
    name = inside_path(str(exam.assignment.solution))
    notebook, cells = json.loads(decode(exam.files[name], name)), []
    for number, cell in enumerate(notebook["cells"], start=1):
        if cell["cell_type"] == "code":
            cells.append(code_cell(cut(f"{name}[{number}]", exam, language)))
            continue
        with marks_in(f"{name}[{number}]"):
            text = without_marked_lines(joined(cell.get("source", "")))
        pictures = {key: one for key, one in cell.get("attachments", {}).items() if key in text}
        cells.append({"cell_type": cell["cell_type"], "metadata": {}, "source": text})
        cells[-1] |= {"attachments": pictures} if pictures else {}
    cells += [code_cell(more.rstrip())] if more.strip() else []
    cells += [grading_cell(language)] if can_be_graded else []
    for number, cell in enumerate(cells, start=1):
        cell |= {"id": f"cell-{number}", "source": cell["source"].splitlines(keepends=True)}
    # The instructor's own kernel is on no student's machine.
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    whole = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def starter(exam: Exam, language: Language, parts: Sequence[str] = ()) -> Starter:
    subjects = exam.subjects_in(parts)
    if not has_marks(exam):
        preamble = [*map(ast.unparse, exam.outline.preamble), exam.contract.preamble.strip()]
        opening = docstring(exam.words(exam.contract.intro, language), "")
        opening += "\n" + "\n".join(filter(None, preamble))
        return Starter(STARTER_FILE, as_module([opening, *stubs_of(subjects, exam, language)]))
    others = [one for one in subjects if one.name not in exam.outline.definitions]
    more = [exam.contract.preamble, *stubs_of(others, exam, language)] if others else []
    if not exam.solution_notebook:
        return Starter(STARTER_FILE, as_module([cut(next(iter(exam.solution_code)), exam, language), *more]))
    can_be_graded = bool(exam.assignment.points) or not all(one.hidden for one in exam.assignment.checks)
    text = notebook_without_solution(exam, language, as_module(more), can_be_graded)
    return Starter(str(PurePosixPath(STARTER_FILE).with_suffix(".ipynb")), text)
