"""A student's starter file, written from the contract."""

import textwrap

from ..language.text import Language
from ..pack.loader import Pack

WIDTH = 100


def docstring(text: str, indent: str) -> str:
    wrapped = (
        textwrap.fill(paragraph, WIDTH - 4, initial_indent=indent, subsequent_indent=indent)
        for paragraph in text.split("\n\n")
    )
    body = "\n\n".join(wrapped).lstrip()
    return f'{indent}"""{body}\n{indent}"""\n'


def starter(pack: Pack, language: Language) -> str:
    pieces = [
        docstring(pack.words(pack.contract.intro, language), "") + "\n" + pack.contract.preamble.strip()
    ]
    for subject in pack.subjects.values():
        head, *members = subject.signature.strip().split("\n")
        body = [
            f"    {member}:\n        raise NotImplementedError"
            if member.startswith("def ")
            else f"    {member}"
            for member in members
        ]
        doc = docstring(pack.words(subject.doc, language), "    ")
        pieces.append(
            f"{head}:\n{doc}" + ("\n" + "\n\n".join(body) if body else "    raise NotImplementedError")
        )
    return "\n\n\n".join(piece.rstrip() for piece in pieces) + "\n"
