"""What students may see of an instructor's solution: the signatures and docstrings of what is checked."""

import ast
import builtins
import copy
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from ..system.syntax import names_set_by

Definition = ast.FunctionDef | ast.ClassDef
GIVEN = (ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign)  # What a signature may need.
SHAPING = ("property", "staticmethod", "classmethod", "dataclass")  # Decorators that are part of a signature.
SPECIAL = ("__init__", "__call__", "__len__", "__iter__", "__next__", "__getitem__")


def names_in(*nodes: ast.AST) -> set[str]:
    return {name.id for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name)}


def mentioned(module: ast.Module) -> set[str]:
    """Each name that a file of checks may ask a submission for."""
    found = {node.attr for node in ast.walk(module) if isinstance(node, ast.Attribute)}
    return found | {str(node.value) for node in ast.walk(module) if isinstance(node, ast.Constant)}


def docstring_of(definition: Definition) -> list[ast.stmt]:
    return definition.body[:1] if ast.get_docstring(definition) is not None else []


class Outline:
    """The part of a solution that students get: the names that a check mentions, and not their helpers."""

    def __init__(self, module: ast.Module, wanted: Collection[str]) -> None:
        self.module, self.wanted = module, wanted
        self.definitions = {node.name: node for node in module.body if isinstance(node, Definition)}
        self.stubs = {name: self.stub(node) for name, node in self.definitions.items() if self.shows(name)}

    def shows(self, name: str) -> bool:
        return name in self.wanted and not name.startswith("_")

    def members(self, definition: ast.ClassDef) -> Iterator[ast.stmt]:
        """The members of a class, with those that it inherits from a base class that students do not get."""
        for base in names_in(*definition.bases) - {definition.name}:
            if isinstance(parent := self.definitions.get(base), ast.ClassDef) and not self.shows(base):
                yield from self.members(parent)
        yield from definition.body

    @cached_property
    def classes_with_their_bases(self) -> list[str]:
        """The checked classes, and those that they inherit from."""
        names = list(self.stubs)
        for name in names:
            bases = names_in(*getattr(self.definitions[name], "bases", ()))
            names += (bases & self.definitions.keys()).difference(names)
        return names

    def stub(self, definition: Definition) -> Definition:
        stub = copy.copy(definition)
        stub.decorator_list = [one for one in definition.decorator_list if self.is_shaping(one)]
        if isinstance(stub, ast.FunctionDef):
            stub.body = [*docstring_of(stub), *ast.parse("raise NotImplementedError").body]
            return stub
        members: dict[str, ast.stmt] = {}
        for member in self.members(stub):
            if isinstance(member, ast.AnnAssign) and not ast.unparse(member.target).startswith("_"):
                if not member.value or stub.decorator_list or stub.bases:  # A field, not a constant.
                    members[ast.unparse(member.target)] = member
            elif isinstance(member, ast.FunctionDef) and (self.shows(member.name) or member.name in SPECIAL):
                members[member.name] = self.stub(member)
        stub.bases = [
            base
            for base in stub.bases
            if all(name not in self.definitions or self.shows(name) for name in names_in(base))
        ]
        stub.body = [*docstring_of(stub), *members.values()] or [ast.Pass()]
        return stub

    @staticmethod
    def is_shaping(decorator: ast.expr) -> bool:
        return ast.unparse(decorator).partition("(")[0].rpartition(".")[2] in SHAPING

    @property
    def preamble(self) -> list[ast.stmt]:
        """The imports and constants that the signatures name."""
        needed, kept = names_in(*self.stubs.values()) - set(dir(builtins)), []
        for statement in reversed(self.module.body):
            if getattr(statement, "module", None) == "__future__":
                kept.append(statement)
            if not isinstance(statement, GIVEN) or needed.isdisjoint(names_set_by(statement)):
                continue
            if isinstance(statement, ast.Import | ast.ImportFrom):
                statement = copy.copy(statement)
                statement.names = [
                    one for one in statement.names if (one.asname or one.name).partition(".")[0] in needed
                ]
            needed |= names_in(statement)
            kept.append(statement)
        return kept[::-1]

    def constants_left_out(self) -> list[str]:
        """The constants that a docstring names, though the starter does not define them."""
        texts = (
            ast.get_docstring(one)
            for stub in self.stubs.values()
            for one in ast.walk(stub)
            if isinstance(one, Definition)
        )
        words = set(re.findall(r"\w+", " ".join(filter(None, texts))))
        left_out = (one for one in self.module.body if isinstance(one, ast.Assign | ast.AnnAssign))
        names = {name for one in left_out if one not in self.preamble for name in names_set_by(one)}
        return sorted(name for name in names & words if name.isupper())

    def builds_on(self, name: str) -> list[str]:
        """The other checked names that its code uses, itself or through helpers."""
        reached = {name}
        while (
            new := names_in(*(self.definitions[one] for one in reached)) & self.definitions.keys() - reached
        ):
            reached |= new
        return [other for other in self.stubs if other in reached and other != name]


def signature(stub: Definition) -> str:
    """The signature in the form of a contract: the `def` or `class` line, then a line for each member."""
    if isinstance(stub, ast.FunctionDef):
        returns = f" -> {ast.unparse(stub.returns)}" if stub.returns else ""
        return f"def {stub.name}({ast.unparse(stub.args)}){returns}"
    methods = [signature(one) for one in stub.body if isinstance(one, ast.FunctionDef)]
    fields = [ast.unparse(one) for one in stub.body if isinstance(one, ast.AnnAssign)]
    return "\n".join([f"class {stub.name}", *fields, *methods])
