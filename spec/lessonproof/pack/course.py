"""A course file laid over the pack that it extends, so that the two read as one pack."""

import ast
import hashlib
import math
import os
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ..language.messages import say
from ..language.text import Text, shorten
from ..system.errors import InputError
from ..system.files import read_bytes
from ..system.syntax import parse
from .course_file import (
    SIGNATURE,
    Assignment,
    CourseError,
    CourseTable,
    OwnCheck,
    OwnRule,
    Words,
    course_path,
    course_text,
    inside_path,
    leaves_folder,
    parse_course,
)
from .expressions import fill
from .lint import Faults, failing, repeated
from .loader import Pack, load_pack
from .schema import Check, Contract, Manifest, Rule, Subject

MAX_MEGABYTES = 20  # Of each file that an assignment lists.


class CourseCopy(msgspec.Struct, frozen=True):
    """A course file with all that one assignment needs, by value: a worker has no disk in common with us."""

    name: str
    text: str
    assignment: str | None
    files: tuple[tuple[str, bytes], ...] = ()


def as_text(words: Words) -> Text:
    return words if isinstance(words, Text) else Text.verbatim(words)


def opening(statement: str) -> str:
    return shorten(" ".join(statement.split()).removesuffix("."), 70)


def as_rule(own: OwnRule) -> Rule:
    statement = as_text(own.statement)
    title = as_text(own.title or replace(statement, en=opening(statement.en), tr=opening(statement.tr)))
    return Rule(
        id=own.id, title=title, statement=statement, why=as_text(own.why), mistake=as_text(own.mistake)
    )


def shared_out(total: int, weights: list[int]) -> list[int]:
    """Whole points in proportion to the weights, by Huntington and Hill: each gets one first."""
    shares = [0] * len(weights)

    def priority(place: int) -> tuple[bool, float]:
        share, weight = shares[place], weights[place]
        if not share:
            return weight > 0, weight
        return False, weight / math.sqrt(share * (share + 1))

    for _ in range(total):
        shares[max(range(len(weights)), key=priority)] += 1
    return shares


def called_names(source: bytes, test: str | None) -> list[str]:
    """What a test calls as `implementation.NAME(...)`; if nothing, what its file calls."""
    module = parse(source.decode("utf-8-sig", "replace"))
    if isinstance(module, SyntaxError):
        return []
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


class Course(Pack):
    """With an assignment, its checks are those of the assignment; without one, those of the pack."""

    def __init__(self, copy: CourseCopy, table: CourseTable, base: Pack | None) -> None:
        self.copy, self.table, self.base = copy, table, base
        self.files = dict(copy.files)
        self.assignment = table.assignments[copy.assignment] if copy.assignment else Assignment()
        self.own_checks = {check.id: check for check in self.assignment.checks}
        if base:
            self.module, self.folder, self.manifest = base.module, base.folder, base.manifest
            self.computed = base.computed
        else:  # Nothing lies below this folder, so there is nothing to inherit.
            self.module, self.folder = "lessonproof", Path(os.devnull)
            self.manifest = Manifest(format=1, title=say("The course"))
        if table.title:
            self.manifest = replace(self.manifest, title=as_text(table.title))

    @property
    def title(self) -> Text:
        """Of the assignment."""
        return as_text(self.assignment.title or self.copy.assignment or "")

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.msgpack.encode(self.copy)).hexdigest()[:16]

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.base.settings if self.base else {}

    @cached_property
    def contract(self) -> Contract:
        if self.base:
            return self.base.contract
        return Contract(intro=say("Hand in one Python module or notebook with the names below."))

    @cached_property
    def rules(self) -> dict[str, Rule]:
        inherited = self.base.rules if self.base else {}
        return inherited | {own.id: as_rule(own) for own in self.table.rules}

    def names_called(self, check: OwnCheck) -> list[str]:
        return called_names(self.files[inside_path(check.file)], check.test)

    @cached_property
    def own_subjects(self) -> dict[str, Subject]:
        """Those that the assignment describes, and those that its checks merely call."""
        part, found = self.copy.assignment or "", {}
        for asked in self.assignment.asks:
            name = SIGNATURE.findall(asked.signature)[0]
            signature = "\n".join(line.strip().rstrip(":") for line in asked.signature.strip().splitlines())
            found[name] = Subject(name=name, part=part, signature=signature, doc=as_text(asked.doc))
        for check in self.assignment.checks:
            for name in self.names_called(check):
                signature = f"class {name}" if name[0].isupper() else f"def {name}(*arguments)"
                doc = self.rules[check.rule].statement
                found.setdefault(name, Subject(name=name, part=part, signature=signature, doc=doc))
        inherited = self.base.subjects if self.base else {}
        return {name: subject for name, subject in found.items() if name not in inherited}

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        return (self.base.subjects if self.base else {}) | self.own_subjects

    @cached_property
    def parts(self) -> list[str]:
        inherited = self.base.parts if self.base else []
        if not self.copy.assignment:
            return inherited
        weighted = [part for part in inherited if part in self.assignment.points]
        return [*weighted, self.copy.assignment] if self.own_checks else weighted

    def part_of(self, check: Check) -> str:
        return str(self.copy.assignment) if check.id in self.own_checks else super().part_of(check)

    @cached_property
    def checks(self) -> list[tuple[Rule, Check]]:
        """The pack's other checks stay, since one that is asked may wait for them."""
        inherited = self.base.checks if self.base else []
        points: dict[str, int] = {}
        for part, total in self.assignment.points.items():
            own = [check for _, check in inherited if self.part_of(check) == part]
            points |= dict(zip([check.id for check in own], shared_out(total, [one.points for one in own])))
        pairs = [
            (rule, replace(check, points=points.get(check.id, check.points))) for rule, check in inherited
        ]
        for check in self.assignment.checks:
            rule, names = self.rules[check.rule], self.names_called(check)
            subject = next((name for name in names if name in self.own_subjects), None)
            described = Check(
                id=check.id,
                subject=subject or next(iter(names), check.id),
                points=check.points,
                statement=as_text(check.statement or rule.statement),
            )
            pairs.append((rule, described))
        return pairs

    def names_needed(self, check: Check) -> set[str]:
        if own := self.own_checks.get(check.id):
            return {*self.names_called(own), *self.own_subjects}
        return super().names_needed(check)


def not_among(key: str, what: str, name: str, known: Mapping[str, object] | list[str]) -> Faults:
    if name not in known:
        listed = f"they are {', '.join(known)}" if known else "there are none; does the file need `extends`?"
        yield key, f"no {what} named `{name}`; {listed}"


def text_faults(key: str, table: msgspec.Struct, course: Course) -> Faults:
    for field in ("title", "statement", "why", "mistake", "doc"):
        if words := getattr(table, field, ""):
            yield from failing(f"{key}.{field}".lstrip("."), fill, words, course.parameters.__getitem__)


def listed_files(name: str, assignment: Assignment) -> Iterator[tuple[str, str]]:
    """Each with its key."""
    for place, check in enumerate(assignment.checks):
        yield f"assignment.{name}.checks[{place}].file", check.file
    for place, file in enumerate(assignment.files):
        yield f"assignment.{name}.files[{place}]", file


def assignment_faults(name: str, assignment: Assignment, course: Course) -> Faults:
    key, parts = f"assignment.{name}", course.parts
    if not assignment.points and not assignment.checks:
        yield key, "it has neither `points` nor `checks`"
    if assignment.checks and name in parts:
        yield key, "a part has that name too, and the assignment's own checks are a part under its name"
    yield from text_faults(key, assignment, course)
    for part in assignment.points:
        yield from not_among(f"{key}.points.{part}", "part", part, parts)
    inherited = [check.id for _, check in course.checks]
    yield from repeated(f"{key}.checks", inherited + [check.id for check in assignment.checks])
    for place, check in enumerate(assignment.checks):
        yield from not_among(f"{key}.checks[{place}].rule", "rule", check.rule, course.rules)
        yield from text_faults(f"{key}.checks[{place}]", check, course)
        if not check.file.endswith(".py"):
            yield f"{key}.checks[{place}].file", "a file of checks ends in `.py`"
    for place, asked in enumerate(assignment.asks):
        yield from text_faults(f"{key}.asks[{place}]", asked, course)
        head = asked.signature.strip().splitlines()[0].rstrip(": ")
        if isinstance(parse(f"{head}: ..."), SyntaxError):
            yield f"{key}.asks[{place}].signature", f"`{head}` does not open a function or a class"
    for file_key, file in listed_files(name, assignment):
        if leaves_folder(file):
            yield file_key, f"`{file}` must lie in the course file's folder, or below it"


def course_faults(course: Course) -> Faults:
    """Of a course with no assignment chosen."""
    yield from text_faults("", course.table, course)
    yield from repeated("rule.id", [rule.id for rule in course.table.rules])
    for place, rule in enumerate(course.table.rules):
        yield from text_faults(f"rule[{place}]", rule, course)
        if course.base and rule.id in course.base.rules:
            yield f"rule[{place}].id", f"`{rule.id}` is a rule of the pack already"
    for name, assignment in course.table.assignments.items():
        yield from assignment_faults(name, assignment, course)


def open_course(given: Path) -> Course:
    """The file, checked, with no assignment chosen."""
    path = course_path(given)
    text = course_text(path)
    table = parse_course(text, path)
    try:
        base = load_pack(table.extends) if table.extends else None
    except InputError as error:
        raise CourseError(path, "extends", error) from error
    course = Course(CourseCopy(path.name, text, None), table, base)
    for key, cause in course_faults(course):
        raise CourseError(path, key, cause)
    return course


def copy_course(given: Path, wanted: str | None) -> CourseCopy:
    """For one assignment: the one that is wanted, or the only one."""
    path, course = course_path(given), open_course(given)
    assignments = course.table.assignments
    if wanted is None and not assignments and course.base:
        return course.copy
    if not assignments:
        raise CourseError(path, "assignment", "there is none; add `[assignment.NAME]`")
    if wanted is None and len(assignments) > 1:
        raise InputError(f"{path}: choose one with --assignment: {', '.join(assignments)}")
    name = wanted or next(iter(assignments))
    for key, cause in not_among("assignment", "assignment", name, assignments):
        raise CourseError(path, key, cause)
    files = {}
    for key, file in listed_files(name, assignments[name]):
        try:
            files[inside_path(file)] = read_bytes(path.parent / inside_path(file), MAX_MEGABYTES)
        except InputError as error:
            raise CourseError(path, key, error) from error
    return replace(course.copy, assignment=name, files=tuple(files.items()))


@cache
def load_course(copy: CourseCopy) -> Course:
    table = parse_course(copy.text, copy.name)
    return Course(copy, table, load_pack(table.extends) if table.extends else None)
