"""Finding a lesson's ledger."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from ...course.ledger import Ledger, parse_ledger
from ...course.loader import installed, load_pack
from ...course.toml import toml_text
from ...language.labels import folded
from ...language.numerals import find_numerals
from ...language.text import say
from ...system.errors import InputError
from ..model.document import Lesson
from ..model.ledger_file import LedgerFile
from ..read.formats import SUFFIXES

LEDGER = ".ledger.toml"
TITLE_WITHIN = 5  # Paragraphs from the top; a course name or a date may stand above the title.


def beside(lesson: Path) -> Path:
    return lesson.with_suffix(LEDGER)


def in_packs(pack_name: str | None) -> Iterator[LedgerFile]:
    for pack in map(load_pack, [pack_name] if pack_name else installed()):
        yield from (LedgerFile(path, ledger, pack) for path, ledger in pack.ledgers.items())


def stray_ledgers(lesson: Path) -> list[Path]:
    """The ledgers in the lesson's folder that belong to no lesson."""
    ledgers = sorted(lesson.parent.glob(f"*{LEDGER}"))
    stems = {path.stem for path in (lesson, *lesson.parent.glob("*.*")) if path.suffix.lower() in SUFFIXES}
    return [path for path in ledgers if path.name.removesuffix(LEDGER) not in stems]


def wording(text: str) -> str:
    """The letters of a text, without the numerals and their suffixes, which a fix may have changed."""
    return folded(re.sub(r"\d[\w'’]*", "", text))


def is_about(ledger: Ledger, lesson: Lesson) -> bool:
    """Whether most of the ledger's sentences and paragraphs are found in the lesson."""
    prose = wording(" ".join(region.visible for region in lesson.prose))
    numerals = {
        tuple(numeral.text for numeral in find_numerals(paragraph.readable, ledger.language or "en"))
        for paragraph in lesson.prose
    }
    found = [wording(sentence.text) in prose for sentence in ledger.sentences]
    found += [listed in numerals for listed in telling_numerals(ledger)]
    return 2 * sum(found) > len(found)


def left_behind(lesson: Lesson) -> Path | None:
    """The ledger that still has the lesson's old name, if just one fits."""
    fitting = []
    for path in stray_ledgers(lesson.path):
        with contextlib.suppress(InputError):
            if is_about(parse_ledger(toml_text(path), path), lesson):
                fitting.append(path)
    return fitting[0] if len(fitting) == 1 else None


def is_another_lessons(path: Path, ledger: Ledger, lesson: Lesson) -> bool:
    """Whether the ledger stands beside another lesson, and its sentences are not this one's."""
    if (
        not ledger.sentences
        or not path.name.endswith(LEDGER)
        or path.resolve() == beside(lesson.path).resolve()
    ):
        return False
    return path not in stray_ledgers(path) and not is_about(ledger, lesson)


def find_ledger(lesson: Lesson, given: Path | None, pack_name: str | None) -> LedgerFile | None:
    course = lesson.course
    pack_name = pack_name or course.table.extends
    path = given or beside(lesson.path)
    if not given and not path.exists():
        path = left_behind(lesson) or path
    if given or path.exists():
        text = toml_text(path)
        ledger = parse_ledger(text, path)
        if is_another_lessons(path, ledger, lesson):
            raise InputError(say("{path}: this is another lesson's ledger", path=path))
        pack = load_pack(ledger.pack or pack_name)
        is_installed = path.resolve().is_relative_to(pack.folder.resolve())
        is_left_behind = not given and path != beside(lesson.path)
        return LedgerFile(path, ledger, pack, course, None if is_installed else text, is_left_behind)
    top = [region.text for region in lesson.prose[:TITLE_WITHIN]]
    titles = {folded(title) for text in top for title in (text, *text.split("\n"))} - {""}
    return next((source for source in in_packs(pack_name) if folded(source.ledger.title) in titles), None)


def telling_numerals(ledger: Ledger) -> set[tuple[str, ...]]:
    """The numerals of each paragraph that has several. One alone could match by chance."""
    listed = set()
    for paragraph in ledger.paragraphs:
        numerals = tuple(entry.says for entry in paragraph.numbers if entry.says)
        if len(numerals) > 1:
            listed.add(numerals)
    return listed


def lookalike(lesson: Lesson, pack_name: str | None) -> Path | None:
    """An installed ledger most of whose paragraphs are here. A new lesson may be a copy of an old one."""
    return next((source.path for source in in_packs(pack_name) if is_about(source.ledger, lesson)), None)
