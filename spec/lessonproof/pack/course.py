"""A course file laid over the pack that it extends, so that the two read as one pack."""

import ast
import hashlib
import math
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ..language.messages import say
from ..language.text import Text, shorten
from ..system.syntax import parse
from .course_file import (
    SIGNATURE,
    Assignment,
    CourseTable,
    OwnCheck,
    OwnRule,
    Words,
    inside_path,
)
from .loader import Pack
from .schema import Check, Contract, Manifest, Rule, Subject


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
                signature = f"def {name}(*arguments)"
                if name[0].isupper():
                    signature = f"class {name}\ndef __init__(self, *arguments)"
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
