"""What `--fix` left for a person, kept in a file beside the lesson.

The fix refreshes the stored output, and with it goes the evidence that a number is stale.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import tomlkit

from ...pack.ledger import Pending, Question
from ...pack.toml import read_toml
from ...system.files import write_atomically
from ..wording.mentions import Mention

SUFFIX = ".pending.toml"
HEADER = """\
Numbers that `lessonproof check --fix` left for a person. Each is reported until it is changed.
If one is right as it stands, delete its entry, or this file."""
REWORDED = 0.6  # The share of its words that a sentence keeps and is still the same one.


def pending_path(lesson: Path) -> Path:
    return lesson.with_name(lesson.name + SUFFIX)


def read_pending(lesson: Path) -> list[Question]:
    path = pending_path(lesson)
    return read_toml(path, Pending).questions if path.exists() else []


def write_pending(lesson: Path, questions: Sequence[Question]) -> None:
    path = pending_path(lesson)
    if not questions:
        path.unlink(missing_ok=True)
        return
    header = "".join(f"# {line}\n" for line in HEADER.split("\n"))
    write_atomically(path, header + tomlkit.dumps(msgspec.to_builtins(Pending(questions=list(questions)))))


def overlap(first: str, second: str) -> float:
    ours, theirs = set(first.split()), set(second.split())
    return len(ours & theirs) / max(len(ours | theirs), 1)


def still_open(
    questions: Sequence[Question], mentions: Sequence[Mention]
) -> Iterator[tuple[Mention, Question]]:
    """Each question whose number still stands in its sentence, or whose wording does."""
    if not questions:
        return
    by_place, by_text = defaultdict(list), defaultdict(list)
    for mention in mentions:
        by_place[mention.wording].append(mention)
        by_text[mention.numeral.text].append(mention)
    for question in questions:
        there = by_place.get(question.sentence, [])
        if question.says is None:
            yield from ((mention, question) for mention in there)
        elif there:
            yield from ((mention, question) for mention in there if mention.numeral.text == question.says)
        else:
            alike = [
                one for one in by_text[question.says] if overlap(one.wording, question.sentence) >= REWORDED
            ]
            yield from ((mention, question) for mention in alike)
