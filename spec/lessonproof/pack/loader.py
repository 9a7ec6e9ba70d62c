"""Finding and loading a course pack."""

import importlib
import importlib.util
import re
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from ..language.text import Language, Text
from ..system.errors import InputError
from .expressions import Lookup, fill
from .ledger import Ledger
from .schema import Algorithm, Algorithms, Check, Contract, Manifest, Rule, Subject
from .toml import flatten, read_toml


def natural_order(path: Path) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", path.stem)]


class Pack:
    """Each part is read when it is first needed: grading opens no ledger, checking imports no check."""

    def __init__(self, module: str, folder: Path) -> None:
        self.module, self.folder = module, folder
        self.manifest = read_toml(folder / "pack.toml", Manifest)
        self.computed: dict[tuple[str, int], dict[str, Any]] = {}

    def code(self, name: str) -> ModuleType:
        return importlib.import_module(f"{self.module}.{name}")

    @cached_property
    def packages(self) -> dict[str, Path]:
        """The checker, pack and reference: an autograder carries them, and a submission must not see them."""
        found = map(importlib.util.find_spec, ["lessonproof", self.module, *self.manifest.private])
        return {one.name: Path(one.origin).parent for one in found if one and one.origin}

    @cached_property
    def settings(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.code("parameters").COURSE))

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return flatten(self.settings)

    @cached_property
    def rule_files(self) -> dict[Path, Rule]:
        paths = sorted(self.folder.glob("rules/*.toml"), key=natural_order)
        return {path: read_toml(path, Rule) for path in paths}

    @cached_property
    def rules(self) -> dict[str, Rule]:
        return {rule.id: rule for rule in self.rule_files.values()}

    @cached_property
    def ledgers(self) -> dict[Path, Ledger]:
        return {path: read_toml(path, Ledger) for path in sorted(self.folder.glob("lessons/*.toml"))}

    @cached_property
    def contract(self) -> Contract:
        return read_toml(self.folder / "contract.toml", Contract)

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        return {subject.name: subject for subject in self.contract.subjects}

    @cached_property
    def algorithms(self) -> list[Algorithm]:
        path = self.folder / "algorithms.toml"
        return read_toml(path, Algorithms).algorithms if path.exists() else []

    @cached_property
    def checks(self) -> list[tuple[Rule, Check]]:
        """In the contract's order, and for each name in the order of the source."""
        names, order = list(self.subjects), list(self.check_files)
        pairs = [(rule, check) for rule in self.rules.values() for check in rule.checks]
        return sorted(pairs, key=lambda pair: (names.index(pair[1].subject), order.index(pair[1].id)))

    @cached_property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(subject.part for subject in self.subjects.values()))

    def part_of(self, check: Check) -> str:
        return self.subjects[check.subject].part

    def checks_in(self, parts: Sequence[str] = ()) -> list[tuple[Rule, Check]]:
        """Those of these parts, or of all."""
        for part in parts:
            if part not in self.parts:
                raise InputError(f"no part named {part!r}; the parts are {', '.join(self.parts)}")
        return [(rule, check) for rule, check in self.checks if self.part_of(check) in (parts or self.parts)]

    def names_needed(self, check: Check) -> set[str]:
        """What a student must write to pass it."""
        earlier = [other for _, other in self.checks if other.id in check.after]
        return {check.subject}.union(*map(self.names_needed, earlier))

    def subjects_in(self, parts: Sequence[str] = ()) -> list[Subject]:
        needed = {name for _, check in self.checks_in(parts) for name in self.names_needed(check)}
        return [
            one for one in self.subjects.values() if one.name in needed or one.part in (parts or self.parts)
        ]

    @cached_property
    def check_files(self) -> dict[str, Path]:
        return {
            name: path
            for path in sorted(self.folder.glob("checks/test_*.py"))
            for name in re.findall(r"^def test_(\w+)", path.read_text(encoding="utf-8"), re.MULTILINE)
        }

    @cached_property
    def answers(self) -> ModuleType | None:
        """What any right submission gives, if the pack can say."""
        return self.code("checks.answers") if (self.folder / "checks/answers.py").exists() else None

    def part_name(self, part: str, language: Language) -> str:
        return self.contract.parts[part][language] if part in self.contract.parts else part

    def check_function(self, name: str) -> Any:
        return getattr(self.code(f"checks.{self.check_files[name].stem}"), f"test_{name}")

    def words(self, text: Text, language: Language) -> str:
        """A text of the spec, with the parameters filled in."""
        return fill(text[language], self.parameters.__getitem__)

    def figures(self, group: str, seed: int | None = None) -> dict[str, Any]:
        key = group, self.parameters["seed"] if seed is None else seed
        if key not in self.computed:
            self.computed[key] = flatten(self.code("figures").compute(*key), f"{group}.")
        return self.computed[key]

    def lookup(self, seed: int | None = None, own: dict[str, Any] | None = None) -> Lookup:
        """A name is a ledger's own, a parameter or a figure, in that order."""

        def value(name: str) -> Any:
            for table in (own or {}, self.parameters):
                if name in table:
                    return table[name]
            group = name.partition(".")[0]
            if group not in self.manifest.figures:
                raise KeyError(name)
            return self.figures(group, seed)[name]

        return value


@cache
def installed() -> dict[str, str]:
    """The modules of all packs by name. The one that ships with the checker is first."""
    found = entry_points(group="lessonproof.packs")
    ranked = sorted(found, key=lambda entry: (getattr(entry.dist, "name", "") != "lessonproof", entry.name))
    return {entry.name: entry.module for entry in ranked}


@cache
def load_pack(name: str | None = None) -> Pack:
    """By entry point or by module name."""
    module = installed().get(name, name) if name else next(iter(installed().values()), "")
    found = importlib.util.find_spec(module) if module.isidentifier() else None
    if found is None or found.origin is None or not Path(found.origin).with_name("pack.toml").exists():
        raise InputError(f"no course pack named {name!r}; installed: {', '.join(installed()) or 'none'}")
    return Pack(module, Path(found.origin).parent)
