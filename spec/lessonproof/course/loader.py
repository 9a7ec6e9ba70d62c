"""Finding and loading a course pack."""

import importlib
import importlib.util
import re
from functools import cache, cached_property
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from ..language.text import say
from ..system.errors import InputError
from .expressions import Lookup
from .ledger import Ledger, parse_ledger
from .schema import Algorithm, Algorithms, Check, Contract, Manifest, Rule, Subject
from .toml import flatten, read_toml, toml_text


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
        paths = sorted(self.folder.glob("lessons/*.toml"))
        return {path: parse_ledger(toml_text(path), path) for path in paths}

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
        """The checks, in the order of the contract's names, and for one name in the order of the source."""
        names, order = list(self.subjects), list(self.check_files)
        pairs = [(rule, check) for rule in self.rules.values() for check in rule.checks]
        return sorted(pairs, key=lambda pair: (names.index(pair[1].subject), order.index(pair[1].id)))

    @cached_property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(subject.part for subject in self.subjects.values()))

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

    def check_function(self, name: str) -> Any:
        return getattr(self.code(f"checks.{self.check_files[name].stem}"), f"test_{name}")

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
    """Loads a pack by the name of its entry point or of its module."""
    module = installed().get(name, name) if name else next(iter(installed().values()), "")
    found = importlib.util.find_spec(module) if module.isidentifier() else None
    if found is None or found.origin is None or not Path(found.origin).with_name("pack.toml").exists():
        raise InputError(
            say("no course pack named '{name}'; installed: {names}", name=name, names=", ".join(installed()))
        )
    return Pack(module, Path(found.origin).parent)
