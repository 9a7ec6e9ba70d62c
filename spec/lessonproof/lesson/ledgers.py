"""Finding a lesson's ledger."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..language.numerals import find_numerals
from ..pack.course import Course
from ..pack.course_errors import CourseError
from ..pack.course_file import find_course
from ..pack.course_loader import open_course
from ..pack.expressions import Lookup
from ..pack.ledger import Ledger, parse_ledger
from ..pack.lint import ledger_faults
from ..pack.loader import Pack, installed, load_pack
from ..pack.toml import toml_text
from .document import Lesson

TITLE_WITHIN = 5  # Paragraphs from the top; a course name or a date may stand above the title.


@dataclass(frozen=True)
class Source:
    path: Path
    ledger: Ledger
    pack: Pack
    course: Course | None = None  # Its rules may be cited too.
    text: str | None = None  # As it was read. None for one that is installed with its pack.

    def lint(self, lookup: Lookup | None) -> None:
        rules = self.pack.rules | (self.course.rules if self.course else {})
        for key, cause in ledger_faults(self.ledger, rules, lookup):
            raise CourseError(self.path, key, cause)


def beside(lesson: Path) -> Path:
    return lesson.with_suffix(".ledger.toml")


def letters(title: str) -> str:
    """Without case, accents or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", title.replace("ı", "i")).lower())


def in_packs(pack_name: str | None) -> Iterator[Source]:
    for pack in map(load_pack, [pack_name] if pack_name else installed()):
        yield from (Source(path, ledger, pack) for path, ledger in pack.ledgers.items())


def find_ledger(
    lesson: Lesson, given: Path | None, pack_name: str | None, course_file: Path | None = None
) -> Source | None:
    course_file = course_file or find_course(lesson.path)
    course = open_course(course_file) if course_file else None
    if course:
        pack_name = pack_name or course.table.extends
    path = given or beside(lesson.path)
    if given or path.exists():
        text = toml_text(path)
        ledger = parse_ledger(text, path)
        pack = load_pack(ledger.pack or pack_name)
        is_installed = path.resolve().is_relative_to(pack.folder.resolve())
        return Source(path, ledger, pack, course, None if is_installed else text)
    top = [region.text for region in lesson.prose[:TITLE_WITHIN]]
    titles = {letters(title) for text in top for title in (text, *text.split("\n"))} - {""}
    return next((source for source in in_packs(pack_name) if letters(source.ledger.title) in titles), None)


def telling_numerals(ledger: Ledger) -> set[tuple[str, ...]]:
    """Those of each paragraph that has several."""
    listed = set()
    for paragraph in ledger.paragraphs:
        numerals = tuple(entry.says for entry in paragraph.numbers if entry.says)
        if len(numerals) > 1:
            listed.add(numerals)
    return listed


def lookalike(lesson: Lesson, pack_name: str | None) -> Path | None:
    """An installed ledger most of whose paragraphs are here. A new lesson may be a copy of an old one."""
    for source in in_packs(pack_name):
        found = set()
        for paragraph in lesson.prose:
            numerals = find_numerals(paragraph.readable, source.ledger.language or "en")
            found.add(tuple(numeral.text for numeral in numerals))
        telling = telling_numerals(source.ledger)
        if 2 * len(telling & found) > len(telling):
            return source.path
    return None
