"""The spec as Markdown pages, in both languages."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from ..course.course import Course
from ..course.exam import Exam
from ..course.expressions import Lookup, evaluate, exact, fill, show
from ..course.loader import Pack
from ..language.text import Language, Text
from ..system.grouping import grouped
from .templating import render

Stating = Mapping[str, list[str]]  # For each rule, the lessons that state it.
# Each is named in its own language, for the reader who needs it.
LANGUAGES: dict[Language, str] = {"en": "English", "tr": "Türkçe"}
SIGNATURE = "<!-- lessonproof docs "


def as_code(text: str) -> str:
    """A code span that the text cannot end."""
    line = " ".join(text.split())
    ticks = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def spellings(pack: Pack) -> dict[str, list[str]]:
    """What the lessons write for each figure."""
    written: dict[str, list[str]] = defaultdict(list)
    for ledger in pack.ledgers.values():
        for passage in ledger.outputs + ledger.paragraphs:
            for entry in passage.numbers:
                spelled = entry.says or str(entry.word)
                for source in entry.sources:
                    if spelled not in written[source]:
                        written[source].append(spelled)
    return written


def pages_in(
    course: Course, assignments: Sequence[Exam], stating: Stating, language: Language
) -> Iterator[tuple[str, str]]:
    def text(source: Text, lookup: Lookup | None = None) -> str:
        return fill(source[language], lookup or course.lookup())

    def codes(names: Iterable[str]) -> str:
        return ", ".join(map(as_code, names))

    pack = course.pack
    parts = grouped(pack.subjects.values() if pack else (), lambda subject: subject.part)
    page = partial(
        render,
        language=language,
        pack=pack,
        assignments=assignments,
        course=course,
        text=text,
        cell=lambda source: " ".join(text(source).split()).replace("|", r"\|"),
        codes=codes,
        evaluate=evaluate,
        value=lambda name: show(evaluate(name, course.lookup()).value),
        written=spellings(pack) if pack else {},
        parts=parts,
    )
    yield "index.md", page("spec/index.md")
    if pack:
        for name in ("contract.md", "algorithms.md", "figures.md", "errata.md"):
            yield name, page(f"spec/{name}")
    for rule in course.rules.values():
        own = next((one for one in course.table.rules if one.id == rule.id), None)
        parameters = {name: show(exact(value)) for name, value in course.parameters_of(rule).items()}
        lessons = stating.get(rule.id, [])
        yield (
            f"rules/{rule.id}.md",
            page("spec/rule.md", rule=rule, own=own, parameters=parameters, lessons=lessons),
        )
    for exam in assignments:
        yield f"assignments/{exam.name}.md", page("spec/assignment.md", exam=exam)


def translations_of(name: str) -> str:
    """The links to a page, such as `en/index.md`, in the other languages."""
    language, _, page = name.partition("/")
    top = "../" * name.count("/")
    return " · ".join(
        f"[{title}]({top}{other}/{page})" for other, title in LANGUAGES.items() if other != language
    )


def signature_of(text: str) -> str:
    return f"\n{SIGNATURE}{zlib.crc32(text.encode()):08x} -->\n"


def finished(page: str, name: str) -> str:
    """Adds the link to the other language, and a checksum. The heading stays first, as it is the title."""
    heading, _, body = page.partition("\n")
    text = f"{heading}\n\n{translations_of(name)}\n{body}"
    return text + signature_of(text)


def is_signed(page: str) -> bool:
    return f"\n{SIGNATURE}" in page


def is_ours(page: str, name: str) -> bool:
    """Whether we wrote it under this name. If it is signed, nobody may have changed it either."""
    text = page.rpartition(f"\n{SIGNATURE}")[0]
    is_unchanged = not is_signed(page) or page == text + signature_of(text)
    return is_unchanged and page.split("\n")[2:3] == [translations_of(name)]


def spec_pages(
    course: Course, assignments: Sequence[Exam] = (), stating: Stating | None = None
) -> dict[str, str]:
    return {
        f"{language}/{name}": finished(page, f"{language}/{name}")
        for language in LANGUAGES
        for name, page in pages_in(course, assignments, stating or {}, language)
    }
