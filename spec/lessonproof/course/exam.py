"""What students hand in, and the checks that score it: an assignment, or a whole pack."""

import ast
import contextlib
import hashlib
import importlib.util
import math
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ..language.text import Language, Text, say
from ..system.errors import InputError
from ..system.ipynb import Notebook, joined, parse_notebook
from ..system.magics import without_magics
from ..system.syntax import parse
from .assignment import SIGNATURE, Assignment, ManualItem, OwnCheck, inside_path
from .course import Course
from .schema import Check, Contract, Rule, Subject, as_text
from .solution import Outline, mentioned, signature


class CourseCopy(msgspec.Struct, frozen=True):
    """A course file with all that one assignment needs, by value: a worker has no disk in common with us."""

    name: str
    text: str
    assignment: str | None
    files: tuple[tuple[str, bytes], ...] = ()

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.msgpack.encode(self)).hexdigest()[:16]


def shared_out(total: int, weights: list[int]) -> list[int]:
    """Whole points in proportion to the weights, by Huntington and Hill's method. None gets 0."""
    shares = [0] * len(weights)

    def priority(place: int) -> tuple[bool, float]:
        share, weight = shares[place], weights[place]
        if not share:
            return weight > 0, weight
        return False, weight / math.sqrt(share * (share + 1))

    for _ in range(total):
        shares[max(range(len(weights)), key=priority)] += 1
    return shares


def module_of(source: bytes) -> ast.Module:
    """The syntax tree. It is empty if the file does not parse, and running the file then says why."""
    try:
        module = parse(importlib.util.decode_source(source))
    except (SyntaxError, UnicodeDecodeError, LookupError):
        return ast.Module([], [])
    return ast.Module([], []) if isinstance(module, SyntaxError) else module


@cache
def called_names(source: bytes, test: str | None) -> list[str]:
    """The names that a test calls as `implementation.NAME(...)`, or if none, that its file calls."""
    module = module_of(source)
    own = [node for node in module.body if test and getattr(node, "name", None) == test]
    for tree in (*own, module):
        called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
        names = [
            node.attr
            for node in sorted(called, key=lambda node: (node.lineno, node.col_offset))
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "implementation"
        ]
        if names:
            return list(dict.fromkeys(names))
    return []


class Exam:
    def __init__(self, course: Course, copy: CourseCopy | None = None) -> None:
        self.course, self.pack, self.copy = course, course.pack, copy
        self.rules, self.words = course.rules, course.words
        self.name = copy.assignment if copy else None  # None for a whole pack.
        self.file_name = copy.name if copy else ""
        self.files = dict(copy.files) if copy else {}
        self.assignment = course.table.assignments[self.name] if self.name else Assignment()

    @property
    def title(self) -> Text:
        return as_text(self.assignment.title or self.name or self.course.title)

    @property
    def manual(self) -> list[ManualItem]:
        return self.assignment.manual

    @cached_property
    def packages(self) -> dict[str, Path]:
        """The checker, pack and reference: an autograder carries them, and a submission must not see them."""
        own = [self.pack.module, *self.pack.manifest.private] if self.pack else []
        found = map(importlib.util.find_spec, ["lessonproof", *own])
        return {one.name: Path(one.origin).parent for one in found if one and one.origin}

    @cached_property
    def contract(self) -> Contract:
        if self.pack and (self.assignment.points or not self.name or self.calls_the_pack):
            return self.pack.contract
        return Contract(intro=say("Hand in one Python module or notebook with the names below."))

    @property
    def calls_the_pack(self) -> bool:
        called = {name for check in self.assignment.checks for name in self.names_called(check)}
        return not called.issubset(self.own_subjects)

    @cached_property
    def own_checks(self) -> dict[str, OwnCheck]:
        """The assignment's own checks by id. Hidden ones come last, under ids that give nothing away."""
        checks = self.assignment.checks
        hidden = enumerate((check for check in checks if check.hidden), start=1)
        visible = {check.label: check for check in checks if not check.hidden}
        return visible | {f"hidden-{number}": check for number, check in hidden}

    @cached_property
    def check_files(self) -> dict[str, bytes]:
        """The assignment's files, apart from the solution and its recorded answers."""
        secret = [inside_path(file) for file in (self.assignment.solution, self.assignment.answers) if file]
        return {name: content for name, content in self.files.items() if name not in secret}

    @cached_property
    def outline(self) -> Outline:
        sources = [content for name, content in self.check_files.items() if name.endswith(".py")]
        wanted = {name for source in sources for name in mentioned(module_of(source))}
        statements = [one for tree in self.solution_trees.values() for one in tree.body]
        return Outline(ast.Module(statements, []), wanted)

    @cached_property
    def solution_notebook(self) -> Notebook | None:
        name = inside_path(self.assignment.solution or "")
        return parse_notebook(self.files[name], name) if name.lower().endswith(".ipynb") else None

    @cached_property
    def solution_code(self) -> dict[str, str]:
        """The solution's code, whole or by cell, under the name that messages use for it."""
        name = inside_path(self.assignment.solution or "")
        if self.solution_notebook:
            cells = enumerate(self.solution_notebook.cells, start=1)
            return {f"{name}[{n}]": joined(one.source) for n, one in cells if one.cell_type == "code"}
        with contextlib.suppress(KeyError, SyntaxError, UnicodeDecodeError, LookupError):
            return {name: importlib.util.decode_source(self.files[name])}
        return {}

    @cached_property
    def solution_trees(self) -> dict[str, ast.Module]:
        codes = {name: without_magics(code) for name, code in self.solution_code.items()}
        return {name: ast.parse(code) for name, code in codes.items() if isinstance(code, str)}

    @cached_property
    def given_files(self) -> dict[str, bytes]:
        """The data and modules that students get, and so need not hand in."""
        names = map(inside_path, self.assignment.files)
        return {name: self.files[name] for name in names if not name.endswith("conftest.py")}

    def is_callable(self, name: str) -> bool:
        """Whether the name is asked for as a function or a class."""
        return name in self.subjects and SIGNATURE.match(self.subjects[name].signature) is not None

    def parameter_names(self, subject: str, method: str | None) -> tuple[str, ...]:
        """The parameters of a function, a class or a method, as far as its signature gives them."""
        for line in self.subjects[subject].signature.splitlines() if subject in self.subjects else ():
            for node in module_of(f"{line}: ...".encode()).body:
                if isinstance(node, ast.FunctionDef) and node.name in (
                    [method] if method else [subject, "__init__"]
                ):
                    names = [one.arg for one in (*node.args.posonlyargs, *node.args.args)]
                    return tuple(name for name in names if name not in ("self", "cls"))
        return ()

    def names_called(self, check: OwnCheck) -> list[str]:
        return called_names(self.files[inside_path(check.file)], check.test)

    @cached_property
    def own_subjects(self) -> dict[str, Subject]:
        """The names to hand in: those that the solution or `asks` describes, and others that checks call."""
        part, found = self.name or "", {}
        for name, stub in self.outline.stubs.items():
            doc, kin = as_text(ast.get_docstring(stub) or ""), self.outline.builds_on(name)
            found[name] = Subject(name=name, part=part, signature=signature(stub), doc=doc, builds_on=kin)
        for asked in self.assignment.asks:
            name = SIGNATURE.findall(asked.signature)[0]
            lines = "\n".join(line.strip().rstrip(":") for line in asked.signature.strip().splitlines())
            found[name] = Subject(
                name=name, part=part, signature=lines, doc=as_text(asked.doc), builds_on=asked.builds_on
            )
        inherited = self.pack.subjects if self.pack else {}
        for check in self.assignment.checks:
            for name in self.names_called(check):
                if name in inherited and not inherited[name].optional:
                    continue
                lines = f"def {name}(*arguments)"
                if name[0].isupper():
                    lines = f"class {name}\ndef __init__(self, *arguments)"
                doc = self.rules[check.rule].statement
                found.setdefault(name, Subject(name=name, part=part, signature=lines, doc=doc))
        asked_of_pack = [
            one.name for one in inherited.values() if {one.name, one.part} & set(self.assignment.points)
        ]
        return {name: subject for name, subject in found.items() if name not in asked_of_pack}

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        return (self.pack.subjects if self.pack else {}) | self.own_subjects

    def kin_of(self, check: Check) -> set[str]:
        """The names whose mistakes may show in this check."""
        own = self.own_checks.get(check.id)
        names = {check.subject, *(self.names_called(own) if own else ())}
        return names.union(*(self.subjects[name].builds_on for name in names & self.subjects.keys()))

    def part_of(self, check: Check) -> str:
        return str(self.name) if check.id in self.own_checks else self.subjects[check.subject].part

    def part_name(self, part: str, language: Language) -> str:
        return self.contract.parts[part][language] if part in self.contract.parts else part

    @cached_property
    def pack_points(self) -> dict[str, int]:
        """The points of each of the pack's checks that the assignment asks."""
        checks = [check for _, check in self.pack.checks] if self.pack else []
        if not self.name:
            return {check.id: check.points for check in checks if not self.subjects[check.subject].optional}
        points: dict[str, int] = {}
        for name, total in self.assignment.points.items():
            own = [check for check in checks if name in (self.part_of(check), check.subject)]
            points |= dict(zip([check.id for check in own], shared_out(total, [one.points for one in own])))
        return points

    @cached_property
    def checks(self) -> list[tuple[Rule, Check]]:
        """All checks with their rules. The pack's unasked ones stay, as an asked one may wait for them."""
        pairs = [
            (rule, replace(check, points=self.pack_points.get(check.id, check.points)))
            for rule, check in (self.pack.checks if self.pack else [])
        ]
        for name, check in self.own_checks.items():
            rule, called = self.rules[check.rule], self.names_called(check)
            subject = next((one for one in called if one in self.own_subjects), next(iter(called), name))
            statement = as_text(check.statement or rule.statement)
            pairs.append((rule, Check(id=name, subject=subject, points=check.points, statement=statement)))
        return pairs

    def checks_in(self, parts: Sequence[str] = ()) -> list[tuple[Rule, Check]]:
        """The checks that are asked, of these parts or else of all."""
        asked = [pair for pair in self.checks if pair[1].id in self.pack_points | self.own_checks]
        known = dict.fromkeys(self.part_of(check) for _, check in asked)
        for part in parts:
            if part not in known:
                cause = say(
                    "no part named '{part}'; the parts are {parts}", part=part, parts=", ".join(known)
                )
                raise InputError(cause)
        return [(rule, check) for rule, check in asked if self.part_of(check) in (parts or known)]

    def names_needed(self, check: Check) -> set[str]:
        """What a student must write to pass it."""
        if own := self.own_checks.get(check.id):
            return {*self.names_called(own), *self.own_subjects}
        earlier = [other for _, other in self.checks if other.id in check.after]
        return {check.subject}.union(*map(self.names_needed, earlier))

    def subjects_in(self, parts: Sequence[str] = ()) -> list[Subject]:
        needed = {name for _, check in self.checks_in(parts) for name in self.names_needed(check)}
        return [subject for subject in self.subjects.values() if subject.name in needed]
