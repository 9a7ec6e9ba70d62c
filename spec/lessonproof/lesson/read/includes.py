"""Text and code that a lesson takes from other files: includes, MyST-NB's `:load:` and IPython's `%load`."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ...language.messages import say
from ...language.text import Message
from ...system.errors import InputError
from ...system.files import decode, read_bytes
from ..document import Flaw, Region
from .lines import Lines, refuse_if_long, traits_in_code
from .markdown_parts import Include, Listing, Part, read_parts, split_front_matter
from .switches import BOOK_FILES, QUARTO_FILES, nearest

MARKDOWN = (".md", ".markdown", ".qmd")
MAX_MEGABYTES = 5
MAX_INCLUDES = 1000
OPTION = re.compile(r"^:?([\w-]+):[ \t]*(.*?)[ \t]*$", re.MULTILINE)
LOAD = re.compile(r"^%load +(.+?) *$", re.MULTILINE)


def options_in(text: str) -> dict[str, str]:
    return {name: value.strip("\"'") for name, value in OPTION.findall(text)}


def chosen_rows(rows: list[str], options: dict[str, str]) -> range:
    """Those that the options of `{include}` choose. A ValueError names what is not there."""
    if "lines" in options:
        low, dash, high = options["lines"].partition("-")
        return range(len(rows))[int(low) - 1 : int(high or len(rows)) if dash else int(low)]
    start, end = (int(options[key]) if key in options else None for key in ("start-line", "end-line"))
    chosen = range(len(rows))[start:end]
    for key, past in (("start-at", 0), ("start-after", 1), ("end-before", 0), ("end-at", 1)):
        if key not in options:
            continue
        found = next((row for row in chosen if options[key] in rows[row]), None)
        if found is None:
            raise ValueError(f"{key}: {options[key]}")
        is_start = key.startswith("start")
        chosen = range(found + past, chosen.stop) if is_start else range(chosen.start, found + past)
    return chosen


class Includes:
    """Reads the other files of one lesson, and remembers them."""

    def __init__(self, lesson: Path) -> None:
        self.lesson = lesson
        self.paths: list[Path] = []
        self.front_matter: list[tuple[Path, str]] = []  # Quarto obeys that of an included file too.
        self.flaws: list[Flaw] = []
        self.characters = 0

    def lines_of(self, path: Path) -> Lines:
        self.paths.append(path)
        if len(self.paths) > MAX_INCLUDES:
            raise InputError(say("more than {limit} files are included", limit=MAX_INCLUDES))
        text = decode(read_bytes(path, MAX_MEGABYTES), path)
        self.characters += len(text)
        refuse_if_long(self.lesson, self.characters)
        return Lines(text, included=path)

    def complain(self, region: Region, cause: Message) -> None:
        message = say("this is not included: {cause}", cause=cause)
        self.flaws.append(Flaw("include", "error", message, region))

    def path_of(self, include: Include) -> Path:
        """Quarto starts from the lesson, and MyST from the file that includes. `/` is the project's root."""
        folder = (self.lesson if include.is_shortcode else include.region.included or self.lesson).parent
        if include.name.startswith("/"):
            project = nearest(self.lesson, QUARTO_FILES if include.is_shortcode else BOOK_FILES)
            folder = project.parent if project else self.lesson.parent
        return Path(os.path.normpath(folder / include.name.lstrip("/")))

    def parts_of(self, include: Include, within: tuple[Path, ...]) -> Iterator[Region | Listing]:
        path, options = self.path_of(include), options_in(include.options)
        if path.suffix.lower() not in MARKDOWN or options.keys() & {"literal", "code", "lang", "language"}:
            return
        if path.resolve() in within or len(within) > 50:
            raise InputError(say("{path} includes itself", path=path))
        lines = self.lines_of(path)
        front, text = split_front_matter("\n".join(lines.rows))
        if include.is_shortcode:
            self.front_matter.append((path, front))
        try:
            rows = chosen_rows(lines.rows, options)
        except ValueError as error:
            raise InputError(say("{path} has no such lines ({cause})", path=path, cause=error)) from error
        chosen = "\n".join(text.split("\n")[rows.start : rows.stop])
        yield from self.expanded(read_parts(lines, chosen, rows.start), (*within, path.resolve()))

    def expanded(self, parts: Iterable[Part], within: tuple[Path, ...]) -> Iterator[Region | Listing]:
        """With each include in its place. `within` are the files that are being read."""
        is_quarto = self.lesson.suffix.lower() == ".qmd" or nearest(self.lesson, QUARTO_FILES)
        for part in parts:
            if isinstance(part, Flaw):
                self.flaws.append(part)
            elif not isinstance(part, Include):
                yield self.filled(part) if isinstance(part, Listing) else part
            elif is_quarto or not part.is_shortcode:
                try:
                    yield from self.parts_of(part, within)
                except InputError as error:
                    self.complain(part.region, error.args[0])

    def filled(self, cell: Listing) -> Listing:
        """A `{code-cell}` with `:load:` has that file's code in place of its own."""
        name = options_in(cell.options).get("load") if cell.is_cell else None
        if not name:
            return cell
        try:
            lines = self.lines_of(self.lesson.parent / name)
        except InputError as error:
            self.complain(cell.lines.region("code", cell.first - 1, cell.first), error.args[0])
            return replace(cell, body="")
        return replace(cell, lines=lines, first=0, end=len(lines.rows), body="\n".join(lines.rows))

    def loaded(self, code: Region) -> Region:
        """`%load` only fills its cell, which the reader then runs. So the file's code takes its place."""

        def source(found: re.Match[str]) -> str:
            name = self.lesson.parent / found[1].strip("\"'")
            for path in (name, Path(f"{name}.py")):
                if os.path.isfile(path):
                    return "\n".join(self.lines_of(path).rows)
            message = say("`{line}` names no file beside the lesson, so that code is not run", line=found[0])
            self.flaws.append(Flaw("include", "warning", message, code))
            return ""

        if "skip" in code.traits or not LOAD.search(code.text):
            return code
        known = len(self.paths)
        text = LOAD.sub(source, code.text)
        filled = replace(code, text=text, traits=code.traits | traits_in_code(text))
        if LOAD.fullmatch(code.text.strip()) and len(self.paths) > known:
            return replace(filled, line=1, included=self.paths[-1])
        return filled
