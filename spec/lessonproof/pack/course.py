"""A course: its file, and the pack that the file extends."""

from functools import cached_property
from typing import Any

from msgspec.structs import replace

from ..language.messages import say
from ..language.text import Language, Text, shorten
from .course_file import FORMAT, CourseTable, OwnRule
from .expressions import Lookup, fill
from .loader import Pack
from .schema import Rule, as_text
from .toml import flatten

NO_FILE = CourseTable(format=FORMAT)


def opening(statement: str) -> str:
    return shorten(" ".join(statement.split()).removesuffix("."), 70)


def as_rule(own: OwnRule) -> Rule:
    statement = as_text(own.statement)
    title = as_text(own.title or replace(statement, en=opening(statement.en), tr=opening(statement.tr)))
    return Rule(
        id=own.id, title=title, statement=statement, why=as_text(own.why), mistake=as_text(own.mistake)
    )


class Course:
    """`Course(pack)` is a pack as it stands, with no course file."""

    def __init__(self, pack: Pack | None, table: CourseTable = NO_FILE) -> None:
        self.pack, self.table = pack, table

    @property
    def title(self) -> Text:
        if self.table.title:
            return as_text(self.table.title)
        return self.pack.manifest.title if self.pack else say("The course")

    @cached_property
    def rules(self) -> dict[str, Rule]:
        inherited = self.pack.rules if self.pack else {}
        return inherited | {own.id: as_rule(own) for own in self.table.rules}

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.pack.settings if self.pack else {}

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return flatten(self.settings)

    def lookup(self) -> Lookup:
        """A name is a parameter, or a figure of the pack."""
        return self.pack.lookup(own=self.parameters) if self.pack else self.parameters.__getitem__

    def words(self, text: Text, language: Language) -> str:
        """A text of the spec, with the parameters filled in."""
        return fill(text[language], self.parameters.__getitem__)
