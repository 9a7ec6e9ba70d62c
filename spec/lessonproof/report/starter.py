"""A student's starter file, written from the contract and the outline of the solution."""

import ast
import textwrap
from collections.abc import Sequence

from ..language.text import Language
from ..pack.exam import Exam
from ..pack.schema import Subject

WIDTH = 100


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


def starter(exam: Exam, language: Language, parts: Sequence[str] = ()) -> str:
    subjects = exam.subjects_in(parts)
    solved = {name: stub for name, stub in exam.outline.stubs.items() if name in exam.own_subjects}
    preamble = [*map(ast.unparse, exam.outline.preamble), exam.contract.preamble.strip()]
    pieces = [
        docstring(exam.words(exam.contract.intro, language), "") + "\n" + "\n".join(filter(None, preamble))
    ]
    for subject in subjects:
        if subject.name in solved:
            pieces.append(ast.unparse(solved[subject.name]))
        else:
            pieces.append(stub(subject, exam.words(subject.doc, language)))
    return "\n\n\n".join(piece.rstrip() for piece in pieces) + "\n"
