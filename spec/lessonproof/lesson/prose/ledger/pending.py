"""Reads the `LESSON.pending.toml` of format 1. The next fix moves its questions into the ledger."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from ....course.schema import Table
from ....course.toml import read_toml
from ...model.sentences import Mention, Sentence

SUFFIX = ".pending.toml"
REWORDED = 0.6


class Pending(Table, frozen=True):
    class Question(Table, frozen=True, kw_only=True):
        says: str | None = None  # Without it, the question is about the whole sentence.
        sentence: str  # Its plain words.
        severity: str
        why: Any

    format: Literal[1] = 1
    question: list[Question] = []


def pending_path(lesson: Path) -> Path:
    return lesson.with_name(lesson.name + SUFFIX)


def pending_numbers(lesson: Path, sentences: Sequence[Sentence]) -> set[Mention]:
    """The numbers that the pending file asks about, and that are still in their sentences."""
    path, found = pending_path(lesson), set()
    for question in read_toml(path, Pending).question if path.exists() else ():
        theirs = {word for word in question.sentence.split() if word[0] != "#"}
        for sentence in sentences:
            ours = {word for word in sentence.wording if word[0] != "#"}
            if len(ours & theirs) >= REWORDED * len(ours | theirs):
                asked = (one for one in sentence.mentions if not one.is_doubtful)
                found |= {one for one in asked if question.says in (None, one.numeral.text)}
    return found
