"""Finding a lesson's ledger."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..spec.expressions import Lookup
from ..spec.files import read_toml
from ..spec.lint import ledger_faults, located
from ..spec.pack import Pack, installed, load_pack
from ..spec.schema import Ledger
from .document import Lesson

TITLE_WITHIN = 5  # Paragraphs from the top; a course name or a date may stand above the title.


@dataclass(frozen=True)
class Source:
    path: Path
    ledger: Ledger
    pack: Pack

    def lint(self, lookup: Lookup | None) -> None:
        for fault in located(self.path, ledger_faults(self.ledger, self.pack, lookup)):
            raise InputError(fault)


def beside(lesson: Path) -> Path:
    return lesson.with_suffix(".ledger.toml")


def letters(title: str) -> str:
    """Without case, accents or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", title.replace("ı", "i")).lower())


def find_ledger(lesson: Lesson, given: Path | None, pack_name: str | None) -> Source | None:
    path = given or beside(lesson.path)
    if given or path.exists():
        ledger = read_toml(path, Ledger)
        return Source(path, ledger, load_pack(ledger.pack or pack_name))
    top = [span.text for span in lesson.prose[:TITLE_WITHIN]]
    titles = {letters(title) for text in top for title in (text, *text.split("\n"))} - {""}
    for pack in map(load_pack, [pack_name] if pack_name else installed()):
        for path, ledger in pack.ledgers.items():
            if letters(ledger.title) in titles:
                return Source(path, ledger, pack)
    return None
