"""Text and code that a lesson takes from other files: includes, MyST-NB's `:load:` and IPython's `%load`."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ...language.text import Message, say
from ...system.errors import InputError
from ...system.files import decode, read_bytes
from ..model.document import Flaw, Region
from .block_marks import traits_of_code
from .builders import myst, quarto
from .lines import Lines, refuse_if_long
from .markdown_parts import PYTHON, SHORTCODE, Include, Listing, Part, read_parts, split_front_matter

MARKDOWN = (".md", ".markdown", ".qmd")
MAX_MEGABYTES = 5
MAX_INCLUDES = 1000
OPTION = re.compile(r"^:?([\w-]+):[ \t]*(.*?)[ \t]*$", re.MULTILINE)
LOAD = re.compile(r"^%load +(.+?) *$", re.MULTILINE)


def options_in(text: str) -> dict[str, str]:
    return {name: value.strip("\"'") for name, value in OPTION.findall(text)}


def chosen_rows(rows: list[str], options: dict[str, str]) -> range:
    """The rows that the options of `{include}` choose. A ValueError names a marker that is missing."""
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


def in_place_of(listing: Listing, lines: Lines) -> Listing:
    return replace(listing, lines=lines, first=0, end=len(lines.rows), body="\n".join(lines.rows))


class Includes:
    """Reads the other files of one lesson, and remembers them."""

    def __init__(self, lesson: Path) -> None:
        self.lesson = lesson
        self.is_quartos = lesson.suffix.lower() == ".qmd" or bool(quarto.project_of(lesson))
        self.myst_builder = myst.builder_of(lesson)
        self.paths: list[Path] = []
        self.front_matter: list[tuple[Path, str]] = []  # Quarto obeys that of an included file too.
        self.flaws: list[Flaw] = []
        self.characters = 0

    def lines_of(self, path: Path, within: tuple[Path, ...] = ()) -> Lines:
        if path.resolve() in within or len(within) > 50:
            raise InputError(say("{path} includes itself", path=path))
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
        """mystmd starts from the file that includes, and the others from the lesson. `/` is the project."""
        is_from_includer = self.myst_builder == "mystmd" and not include.is_shortcode
        folder = ((include.region.included if is_from_includer else None) or self.lesson).parent
        if include.name.startswith("/"):
            project = (quarto if include.is_shortcode else myst).project_of(self.lesson)
            folder = (project or self.lesson).parent
        return Path(os.path.normpath(folder / include.name.lstrip("/")))

    def parts_of(self, include: Include, within: tuple[Path, ...]) -> Iterator[Region | Listing]:
        path, options = self.path_of(include), options_in(include.options)
        if path.suffix.lower() not in MARKDOWN or options.keys() & {"literal", "code", "lang", "language"}:
            return
        lines = self.lines_of(path, within)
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
        """The parts, with each include replaced by its file. `within` are the files now being read."""
        for part in parts:
            if isinstance(part, Flaw):
                self.flaws.append(part)
            elif isinstance(part, Region):
                yield part
            elif isinstance(part, Listing):
                if self.is_quartos or not part.is_in_html:
                    yield self.as_built(part, within)
            elif self.is_quartos or not part.is_shortcode:
                try:
                    yield from self.parts_of(part, within)
                except InputError as error:
                    self.complain(part.region, error.cause)

    def as_built(self, listing: Listing, within: tuple[Path, ...]) -> Listing:
        """Fills in the code that a listing takes from other files, and marks a cell that is never run."""
        if listing.language not in PYTHON:
            return listing
        opening = listing.lines.region("prose", listing.first - 1, listing.first)
        is_mysts = listing.is_cell and not listing.is_quartos
        if is_mysts and self.myst_builder == "MyST-NB" and (listing.is_nested or listing.lines.included):
            message = say("MyST-NB does not run a cell in an included file, a list or a directive")
            self.flaws.append(Flaw("not-run", "warning", message, opening))
            return replace(listing, is_idle=True)
        try:
            if is_mysts and (name := options_in(listing.options).get("load")):
                return in_place_of(listing, self.lines_of(self.lesson.parent / name))
            return self.with_shortcodes_filled(listing, opening, within) if self.is_quartos else listing
        except InputError as error:
            self.complain(opening, error.cause)
            return replace(listing, body="")

    def with_shortcodes_filled(self, listing: Listing, opening: Region, within: tuple[Path, ...]) -> Listing:
        """Quarto puts a file in place of an include before it looks at the code round it."""
        rows = []
        for row in listing.body.split("\n"):
            if shortcode := SHORTCODE.fullmatch(row):
                path = self.path_of(Include(opening, shortcode[1], is_shortcode=True))
                inner = in_place_of(listing, self.lines_of(path, within))
                inner = self.with_shortcodes_filled(inner, opening, (*within, path.resolve()))
                if row.strip() == listing.body.strip():
                    return inner
                row = inner.body.removesuffix("\n")
            rows.append(row)
        return replace(listing, body="\n".join(rows))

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
        filled = replace(code, text=text, traits=code.traits | traits_of_code(text))
        if LOAD.fullmatch(code.text.strip()) and len(self.paths) > known:
            return replace(filled, line=1, included=self.paths[-1])
        return filled
