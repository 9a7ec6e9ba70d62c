"""Jupyter notebooks (nbformat 4)."""

import re
from pathlib import Path
from typing import Any, Literal

import msgspec

from ..language.text import say
from .errors import InputError
from .files import decode


class Output(msgspec.Struct, frozen=True):
    output_type: str
    name: str = ""
    text: str | list[str] = ""
    data: dict[str, Any] = {}
    metadata: Any = {}
    ename: str = ""
    evalue: str = ""


class Cell(msgspec.Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str] = ""
    outputs: list[Output] = []
    execution_count: int | None = None
    metadata: dict[str, Any] = {}


class LanguageInfo(msgspec.Struct):
    name: str | None = None
    version: str | None = None


class KernelInfo(msgspec.Struct):
    language: str | None = None


class Metadata(msgspec.Struct):
    language_info: LanguageInfo = msgspec.field(default_factory=LanguageInfo)
    kernelspec: KernelInfo = msgspec.field(default_factory=KernelInfo)

    @property
    def language(self) -> str:
        return self.kernelspec.language or self.language_info.name or "python"


class Notebook(msgspec.Struct):
    cells: list[Cell]
    metadata: Metadata = msgspec.field(default_factory=Metadata)


def joined(text: str | list[str]) -> str:
    return re.sub(r"\r\n?", "\n", "".join(map(str, text)))


def parse_notebook(content: bytes, name: Path | str) -> Notebook:
    try:
        return msgspec.json.decode(decode(content, name), type=Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            say("{path}: not a notebook of format 4: {error}", path=name, error=error)
        ) from error
