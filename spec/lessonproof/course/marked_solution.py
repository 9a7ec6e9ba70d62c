"""A solution whose parts to write are marked, and the starter that is left when they are taken out."""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile

from ..language.text import Text, say
from ..system.magics import without_magics
from ..system.syntax import parse
from .solution import Definition, Outline

# Any comment that looks like a mark is one: a mark that was passed over would hand out the solution.
MARK = re.compile(r"(?i)\s*(?:#+\s*<!--|#+|<!--)\s*(?P<edge>begin|end)[ _-]*(?:solution|hidden tests)\b")
NOT_A_MARK = re.compile(
    r"""(?i:(?:\#|<!--)\s*(?:begin|end)[ _-]*solution\b)  # After other text.
      | \b(?:BEGIN|END)[ _-]*S[OLU]{2}                    # Mistyped, or in no comment.
      | \#\s*SOLUTION(?:\ NO\ PROMPT)?\s*$                # Otter's mark for one line.""",
    re.VERBOSE,
)
NOT_WRITTEN = "raise NotImplementedError"


class BadMark(Exception):
    def __init__(self, line: int, cause: Text) -> None:
        self.line, self.cause = line, cause


def marked_spans(text: str) -> list[range]:
    """The lines of each marked part, counted from 1, with its marks."""
    spans, start = [], None
    for number, line in enumerate(text.split("\n"), start=1):
        found = MARK.match(line)
        if not found and NOT_A_MARK.search(line):
            raise BadMark(number, say("put `# BEGIN SOLUTION` and `# END SOLUTION` on lines of their own"))
        if found and found["edge"].lower() == "begin":
            if start:
                break
            start = number
        elif found and start:
            spans.append(range(start, number + 1))
            start = None
        elif found:
            raise BadMark(number, say("this `END SOLUTION` has no `BEGIN SOLUTION`"))
    if start:
        raise BadMark(start, say("this `BEGIN SOLUTION` is not closed"))
    return spans


def lines_of(node: ast.stmt) -> range:
    first = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or first) + 1)


def indented(lines: list[str], indent: str) -> list[str]:
    return [indent + line if line else line for line in lines]


class Cutter:
    """Takes the solution out of one module or cell."""

    def __init__(self, text: str, outline: Outline, prompt: str) -> None:
        self.lines, self.spans = text.split("\n"), marked_spans(text)
        self.outline, self.prompt = outline, f"# {prompt}"
        code = without_magics(text)
        tree = parse(code) if isinstance(code, str) else code
        if isinstance(tree, SyntaxError) and re.search(r"(?m)^\s*(def|class) ", text):
            raise BadMark(tree.lineno or 1, say("this is not Python, so its solution cannot be taken out"))
        self.body: list[ast.stmt] = getattr(tree, "body", [])

    def has_marks(self, node: ast.stmt) -> bool:
        return any(
            span.start < lines_of(node).stop and lines_of(node).start < span.stop for span in self.spans
        )

    def checked(self) -> Iterator[Definition]:
        """The functions, classes and methods that a check names."""
        for node in self.body:
            if isinstance(node, Definition) and node.name in self.outline.stubs:
                yield node
            if isinstance(node, ast.ClassDef) and node.name in self.outline.classes_with_their_bases:
                for member in node.body:
                    if isinstance(member, ast.FunctionDef) and self.outline.shows(member.name):
                        yield member

    def stub_lines(self, node: Definition) -> list[str]:
        indent = self.lines[node.lineno - 1][: node.col_offset]
        return indented(ast.unparse(self.outline.stub(node)).split("\n"), indent)

    def in_place_of(self, span: range) -> list[str]:
        inside = [node for node in self.checked() if node.lineno in span]
        inside = [one for one in inside if not any(one in other.body for other in inside)]
        nodes = [node for top in self.body for node in ast.walk(top) if isinstance(node, ast.stmt)]
        first = min((one for one in nodes if one.lineno in span), key=lambda one: one.lineno, default=None)
        line = self.lines[(first.lineno if first else span.start) - 1]
        indent = line[: len(line) - len(line.lstrip())]
        functions = [one for one in nodes if isinstance(one, ast.FunctionDef) and one.lineno < span.start]
        if any(node is first for one in functions for node in ast.walk(one)):
            return indented([self.prompt, NOT_WRITTEN], indent)
        stubs = [line for node in inside for line in self.stub_lines(node)]
        return [indent + self.prompt, *(stubs or ([f"{indent}pass"] if indent and first else []))]

    def unmarked(self) -> Iterator[tuple[range, list[str]]]:
        """The lines of each checked function that has no marks, and the stub that takes their place."""
        whole: list[Definition] = []
        for node in self.checked():
            if not self.has_marks(node) and not any(node in one.body for one in whole):
                whole.append(node)
                span, comment = lines_of(node), re.compile(rf"\s{{{node.col_offset + 1},}}#")
                # An indented comment after the function may give the solution away, so it goes too.
                last = len(list(takewhile(comment.match, self.lines[span.stop - 1 :])))
                yield range(span.start, span.stop + last), self.stub_lines(node)

    def starter(self) -> str:
        cuts = [*((span, self.in_place_of(span)) for span in self.spans), *self.unmarked()]
        lines = list(self.lines)
        for span, new in sorted(cuts, key=lambda cut: -cut[0].start):
            lines[span.start - 1 : span.stop - 1] = new
        text = "\n".join(lines)
        if self.body and isinstance(error := without_magics(text), SyntaxError):
            cause = say("without its marked part, this is not Python: {error}", error=error.msg)
            raise BadMark(self.spans[0].start if self.spans else 1, cause)
        return text


def without_marked_lines(text: str) -> str:
    """A notebook's text cell without its marked parts."""
    spans = marked_spans(text)
    kept = (
        line for number, line in enumerate(text.split("\n"), 1) if not any(number in one for one in spans)
    )
    return "\n".join(kept)
