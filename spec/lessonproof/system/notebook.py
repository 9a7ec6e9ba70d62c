"""Jupyter notebooks (nbformat 4)."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec

from .errors import InputError
from .files import decode


class Output(msgspec.Struct):
    output_type: str
    name: str = ""
    text: str | list[str] = ""
    data: dict[str, Any] = {}
    ename: str = ""
    evalue: str = ""


class Cell(msgspec.Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str] = ""
    outputs: list[Output] = []
    execution_count: int | None = None


class LanguageInfo(msgspec.Struct):
    version: str | None = None


class Metadata(msgspec.Struct):
    language_info: LanguageInfo = msgspec.field(default_factory=LanguageInfo)


class Notebook(msgspec.Struct):
    cells: list[Cell]
    metadata: Metadata = msgspec.field(default_factory=Metadata)


def is_picture(data: Mapping[str, Any]) -> bool:
    drawn = any(kind.startswith("image/") or "widget" in kind for kind in data)
    caption = "".join(map(str, data.get("text/plain", "")))
    return drawn or "text/plain" not in data or caption.startswith(("<Figure ", "<IPython."))


def joined(text: str | list[str]) -> str:
    return re.sub(r"\r\n?", "\n", "".join(map(str, text)))


def parse_notebook(content: bytes, name: Path | str) -> Notebook:
    try:
        return msgspec.json.decode(decode(content, name), type=Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{name}: not a notebook of format 4: {error}") from error
