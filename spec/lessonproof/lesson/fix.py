"""Rewrites stale output and numerals, and leaves every other byte as it is."""

import codecs
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..system.notebook import is_picture, joined
from .document import LINE_END, Block, Lesson, Span
from .execution.child import show_results
from .findings import Mark, Report
from .output.compare import skeleton, split_lines

LINES = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def spoken_ending(numeral: str) -> str:
    """The digits that a Turkish suffix agrees with."""
    found = re.search(r"[1-9]0*$|0$", re.sub(r"\.(?=\d{3}\b)", "", numeral))
    return found[0] if found else ""


def fixable(report: Report) -> list[tuple[Span, Mark, str]]:
    return [
        (mark.span, mark, mark.right)
        for mark in report.marks
        if mark.kind == "numerals" and mark.span and mark.right
    ]


def hazard(lesson: Lesson, block: Block, fresh: str) -> str | None:
    """Why rewriting this output might destroy the author's own text."""
    if lesson.notebook or block.shown is None:
        return None
    if not fresh.strip():
        return "the code prints nothing"
    if lesson.fenced and re.search(r"^\s*(?:```|~~~)", fresh, re.MULTILINE):
        return "the code prints a fence"
    shapes = {skeleton(line.text) for line in split_lines(fresh)}
    pieces = [block.shown.text] if lesson.fenced else re.split(r"\n\s*\n", block.shown.text)
    alien = any(all(skeleton(line.text) not in shapes for line in split_lines(piece)) for piece in pieces)
    return "some of it may be prose" if alien and (block.apart or len(pieces) > 1) else None


def stale_outputs(lesson: Lesson, report: Report) -> Iterator[tuple[Span, str, str | None]]:
    """Each with what it should be, and any hazard. The last comes first, so that line numbers hold."""
    for index, result in sorted(report.stale.items(), reverse=True):
        block, fresh = lesson.blocks[index], show_results(*result)
        if block.shown:
            yield block.shown, fresh, hazard(lesson, block, fresh)


def for_a_person(lesson: Lesson, report: Report) -> Iterator[tuple[Span, int, str]]:
    """What a fix leaves to be done by hand."""
    for span, _, cause in stale_outputs(lesson, report):
        if cause:
            yield span, 0, f"this output was left as it is: {cause}"
    for mark in report.marks:
        if mark.span and mark.right:
            written, rest = mark.span.text[mark.start : mark.end], mark.span.text[mark.end :]
            suffix = re.match(r"[*_`]*['’ʼ]\w+", rest)
            if mark.kind == "words":
                yield mark.span, mark.start, f"write the number word '{written}' as {mark.right}"
            elif suffix and spoken_ending(written) != spoken_ending(mark.right):
                yield mark.span, mark.start, f"the suffix of {mark.right}{suffix[0]} may no longer agree"


def replace_numerals(lines: list[str], edits: list[tuple[Span, Mark, str]]) -> None:
    for span, mark, right in sorted(edits, key=lambda edit: -edit[1].start):
        index = span.line_at(mark.start) - 1
        column = mark.start - span.text.rfind("\n", 0, mark.start) - 1
        lines[index] = lines[index][:column] + right + lines[index][column + mark.end - mark.start :]


def tidy(line: str) -> str:
    return unicodedata.normalize("NFC", line).rstrip()


def fix_text(text: str, lesson: Lesson, report: Report, newline: str) -> str:
    lines = LINES.findall(text)
    replace_numerals(lines, fixable(report))
    for span, printed, cause in stale_outputs(lesson, report):
        if not cause:
            first, size = span.line - 1, span.text.count("\n") + bool(span.text)
            kept = {tidy(line): line.rstrip("\r\n") for line in lines[first : first + size]}
            rows = LINE_END.split(printed.strip("\r\n"))
            wanted = [(span.indent + (row.rstrip() or span.blank)).rstrip() for row in rows]
            fresh = [kept.get(tidy(line), line) + newline for line in wanted]
            if size and not lines[first + size - 1].endswith(("\n", "\r")):
                fresh[-1] = fresh[-1].removesuffix(newline)
            lines[first : first + size] = fresh
    return "".join(lines)


def fresh_outputs(cell: dict[str, Any], printed: str, values: list[str]) -> list[dict[str, Any]]:
    """Pictures, errors and stderr stay; a displayed value that changed loses its richer forms."""
    stream = [{"name": "stdout", "output_type": "stream", "text": LINES.findall(printed)}] if printed else []
    pending = list(values)
    outputs: list[dict[str, Any]] = []
    for output in cell.get("outputs", []):
        if output.get("name") == "stdout":
            outputs, stream = outputs + stream, []
        elif not output.get("data") or is_picture(output["data"]):
            outputs.append(output)
        elif pending:
            value = pending.pop(0)
            same = joined(output["data"]["text/plain"]) == value
            outputs.append(output if same else output | {"data": {"text/plain": LINES.findall(value)}})
    added = [
        {"data": {"text/plain": LINES.findall(value)}, "metadata": {}, "output_type": "display_data"}
        for value in pending
    ]
    return stream + outputs + added


def fix_notebook(text: str, lesson: Lesson, report: Report, newline: str) -> str:
    notebook = json.loads(text)
    edits = defaultdict(list)
    for edit in fixable(report):
        edits[edit[0].cell or 0].append(edit)
    for number, own in edits.items():
        cell = notebook["cells"][number - 1]
        lines = LINES.findall("".join(cell["source"]))
        replace_numerals(lines, own)
        cell["source"] = "".join(lines) if isinstance(cell["source"], str) else lines
    for index, (printed, values) in report.stale.items():
        cell = notebook["cells"][(lesson.blocks[index].code.cell or 0) - 1]
        cell["outputs"] = fresh_outputs(cell, printed, values)
    indent = re.match(r'\{\s*?[\r\n]([ \t]*)"', text)
    written = json.dumps(notebook, indent=indent and indent[1], ensure_ascii=text.isascii() and "\\u" in text)
    return written.replace("\n", newline) + text[len(text.rstrip()) :]


def fixed_content(lesson: Lesson, report: Report) -> bytes:
    if not report.stale and not fixable(report):
        return lesson.content
    mark = codecs.BOM_UTF8 if lesson.content.startswith(codecs.BOM_UTF8) else b""
    text = lesson.content.decode("utf-8-sig")
    newline = found[0] if (found := LINE_END.search(text)) else "\n"
    return mark + (fix_notebook if lesson.notebook else fix_text)(text, lesson, report, newline).encode()
