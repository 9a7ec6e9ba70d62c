"""From a file to a lesson."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...system.errors import InputError
from ...system.files import decode, read_bytes
from ...system.notebook import Cell, Output, is_picture, joined, parse_notebook
from ...system.syntax import parse
from ..document import LINE_END, Lesson, Span, as_typed
from ..execution.child import show_results
from .plaintext import read_plain

SUFFIXES = (".txt", ".md", ".markdown", ".ipynb")
MAX_MEGABYTES = 50  # A notebook's pictures are large, and cost nothing to check.
MAX_CHARACTERS = 1_000_000


def find_lessons(paths: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each file's name, and whether it was named outright rather than found in a folder."""
    for name in paths:
        if not Path(name).is_dir():
            yield name, True
            continue
        found = [
            path
            for path in sorted(Path(name).rglob("*"))
            if path.suffix.lower() in SUFFIXES
            and path.is_file()
            and not any(part.startswith((".", "__")) for part in path.relative_to(name).parts)
        ]
        if not found:
            raise InputError(f"{name}: the folder holds no .txt, .md or .ipynb file")
        yield from ((str(path), False) for path in found)


def read_lesson(path: Path, content: bytes | None = None) -> Lesson:
    lesson = Lesson(path, read_bytes(path, MAX_MEGABYTES) if content is None else content)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a lesson is a .txt, .md or .ipynb file")
    text = decode(lesson.content, path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save the file as UTF-8")
    if path.suffix.lower() == ".ipynb":
        read_notebook(lesson)
        return lesson
    refuse_if_long(path, len(text))
    lesson.fenced = path.suffix.lower() != ".txt" or bool(re.search(r"^```py", text, re.MULTILINE))
    for span in markdown(text) if lesson.fenced else read_plain(LINE_END.split(text)):
        lesson.add(span)
    return lesson


def refuse_if_long(path: Path, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(f"{path}: longer than the limit of {MAX_CHARACTERS:,} characters")


def markdown(text: str, cell: int | None = None) -> Iterator[Span]:
    from .markdown import read_markdown  # Plain text does without the parser.

    return read_markdown(LINE_END.split(text), cell)


def displayed(outputs: list[Output]) -> list[Output]:
    return [output for output in outputs if output.data and not is_picture(output.data)]


def stored_text(cell: Cell) -> str:
    printed = "".join(joined(output.text) for output in cell.outputs if output.name == "stdout")
    return show_results(printed, [joined(output.data["text/plain"]) for output in displayed(cell.outputs)])


def read_notebook(lesson: Lesson) -> None:
    notebook = parse_notebook(lesson.content, lesson.path)
    lesson.notebook, lesson.stored_with = True, notebook.metadata.language_info.version
    refuse_if_long(lesson.path, sum(len(joined(cell.source) + stored_text(cell)) for cell in notebook.cells))
    for number, cell in enumerate(notebook.cells, start=1):
        source = joined(cell.source)
        if cell.cell_type == "markdown":
            lesson.spans += markdown(source, number)
        elif cell.cell_type == "code":
            lesson.add(Span("code", source, 1, number))
            if cell.outputs or cell.execution_count is not None:
                lesson.add(Span("output", stored_text(cell), 1, number))
            block, rich = lesson.blocks[-1], [output for output in cell.outputs if output.data]
            block.pictures = len(rich) - len(displayed(rich))
            block.raises = next(
                ((output.ename, output.evalue) for output in cell.outputs if output.ename), None
            )
            # IPython takes longer to start than most lessons take to run, so plain cells do without it.
            plain = not isinstance(parse(as_typed(source)), SyntaxError)
            lesson.needs_shell |= bool(
                rich or not plain or re.search(r"display|IPython|get_ipython|await", source)
            )
