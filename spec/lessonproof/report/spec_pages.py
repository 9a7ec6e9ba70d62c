"""The spec as Markdown pages, in both languages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ..language.text import Language, Text
from ..pack.course import Course
from ..pack.exam import Exam
from ..pack.expressions import Lookup, evaluate, fill, show
from ..pack.loader import Pack
from ..pack.schema import Rule, Subject
from .templating import render

# Each is named in its own language, for the reader who needs it.
LANGUAGES: dict[Language, str] = {"en": "English", "tr": "Türkçe"}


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


def cited_parameters(rule: Rule, course: Course) -> list[str]:
    """A rule may cite a whole table of them."""
    tables = tuple(f"{cited}." for cited in rule.parameters)
    return [name for name in course.parameters if f"{name}.".startswith(tables)]


def pages_in(course: Course, assignments: Sequence[Exam], language: Language) -> Iterator[tuple[str, str]]:
    def text(source: Text, lookup: Lookup | None = None) -> str:
        return fill(source[language], lookup or course.lookup())

    def codes(names: Iterable[str]) -> str:
        return ", ".join(f"`{name}`" for name in names)

    parts: dict[str, list[Subject]] = defaultdict(list)
    pack = course.pack
    for subject in pack.subjects.values() if pack else ():
        parts[subject.part].append(subject)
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
        yield (
            f"rules/{rule.id}.md",
            page("spec/rule.md", rule=rule, parameters=cited_parameters(rule, course)),
        )
    for exam in assignments:
        yield f"assignments/{exam.name}.md", page("spec/assignment.md", exam=exam)


def with_translation(page: str, name: str, language: Language) -> str:
    """The link stands below the heading, which a site takes for the page's title."""
    heading, _, body = page.partition("\n")
    top = "../" * (name.count("/") + 1)
    links = [f"[{title}]({top}{other}/{name})" for other, title in LANGUAGES.items() if other != language]
    return f"{heading}\n\n{' · '.join(links)}\n{body}"


def spec_pages(course: Course, assignments: Sequence[Exam] = ()) -> dict[str, str]:
    return {
        f"{language}/{name}": with_translation(page, name, language)
        for language in LANGUAGES
        for name, page in pages_in(course, assignments, language)
    }
