"""A course: its file, and the pack that the file extends."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

from ..language.text import Language, Text, say, shorten
from .course_file import FORMAT, CourseTable, OwnRule, with_absolute_paths
from .expressions import PLACEHOLDER, Lookup, fill, parsed
from .holds import names_under, parameter_in
from .lesson_settings import LessonSettings
from .loader import Pack
from .schema import Rule, Words, as_text
from .toml import flatten

NO_FILE = CourseTable(format=FORMAT)


def opening(statement: str) -> str:
    return shorten(" ".join(statement.split()).removesuffix("."), 70)


def as_rule(own: OwnRule, parameters: dict[str, Any]) -> Rule:
    """Fills in the course's own parameters now, as the pack may have others of the same names."""

    def filled(words: Words) -> Text:
        return as_text(words).changed(lambda text: fill(text, parameters.__getitem__))

    statement = filled(own.statement)
    title = filled(own.title or statement.changed(opening))
    cited = [name for name in placeholders_in(as_text(own.statement)) if name in parameters]
    why, mistake = filled(own.why), filled(own.mistake)
    return Rule(
        id=own.id,
        title=title,
        statement=statement,
        why=why,
        mistake=mistake,
        parameters=cited,
        holds=own.holds,
    )


def placeholders_in(text: Text) -> list[str]:
    return [name.strip() for name in PLACEHOLDER.findall(text.en + text.tr)]


class Course:
    """`Course(pack)` is a pack as it stands, with no course file."""

    def __init__(self, pack: Pack | None, table: CourseTable = NO_FILE, file: Path | None = None) -> None:
        self.pack, self.table, self.file = pack, table, file

    @cached_property
    def lesson_settings(self) -> LessonSettings:
        return with_absolute_paths(self.table.lessons, self.file) if self.file else self.table.lessons

    def name_of(self, lesson: Path) -> str:
        """Its path from the course file's folder, which the course's patterns are matched against."""
        for resolve in (os.path.abspath, os.path.realpath) if self.file else ():
            folder, path = Path(resolve(self.file or "")).parent, Path(resolve(lesson))
            if path.is_relative_to(folder):
                return path.relative_to(folder).as_posix()
        return lesson.name

    @property
    def title(self) -> Text:
        if self.table.title:
            return as_text(self.table.title)
        return self.pack.manifest.title if self.pack else say("The course")

    @cached_property
    def rules(self) -> dict[str, Rule]:
        inherited = self.pack.rules if self.pack else {}
        return inherited | {
            own.id: as_rule(own, flatten(self.tables_for_own_rules)) for own in self.table.rules
        }

    @cached_property
    def parameter_tables(self) -> dict[str, Any]:
        """All parameters, nested as in TOML. If both state one, the pack's wins: its figures rest on it."""
        return self.table.parameters | (self.pack.settings if self.pack else {})

    @cached_property
    def tables_for_own_rules(self) -> dict[str, Any]:
        """The same, but the course file's value wins. The course file's rules see these."""
        return self.parameter_tables | self.table.parameters

    def tables_for(self, rule: Rule) -> dict[str, Any]:
        return (
            self.parameter_tables if self.pack and rule.id in self.pack.rules else self.tables_for_own_rules
        )

    def parameters_of(self, rule: Rule, whole_tables: bool = True) -> dict[str, Any]:
        """The parameters that a rule lists, states or checks. It may list a whole table of them."""
        tables = self.tables_for(rule)
        read = [name for one in rule.expressions for name in names_under("spec", parsed(one))]
        cited = {
            *rule.parameters,
            *placeholders_in(rule.statement),
            *(parameter_in(one, tables) for one in read),
        }
        prefixes = tuple(f"{name}." for name in cited if whole_tables)
        return {
            name: value
            for name, value in flatten(tables).items()
            if name in cited or name.startswith(prefixes)
        }

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return flatten(self.parameter_tables)

    def lookup(self) -> Lookup:
        """A name is a parameter, or a figure of the pack."""
        return self.pack.lookup(own=self.parameters) if self.pack else self.parameters.__getitem__

    def words(self, text: Text, language: Language) -> str:
        """A text of the spec, with the parameters filled in."""
        return fill(text[language], self.parameters.__getitem__)


NO_COURSE = Course(None)
