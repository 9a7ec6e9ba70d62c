"""The spec as Markdown pages, in both languages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ..language.text import Language, Text
from ..pack.course import Course
from ..pack.expressions import Lookup, evaluate, fill, show
from ..pack.loader import Pack
from ..pack.schema import Rule, Subject
from .templating import render

# Each is named in its own language, for the reader who needs it.
LANGUAGES: dict[Language, str] = {"en": "English", "tr": "Türkçe"}


def spellings(pack: Pack) -> dict[str | None, list[str]]:
    """What the lessons write for each figure."""
    written: dict[str | None, list[str]] = defaultdict(list)
    for ledger in pack.ledgers.values():
        for passage in ledger.outputs + ledger.paragraphs:
            for entry in passage.numbers:
                spelled = entry.says or str(entry.word)
                if spelled not in written[entry.expression]:
                    written[entry.expression].append(spelled)
    return written


def cited_parameters(rule: Rule, pack: Pack) -> list[str]:
    """A rule may cite a whole table of them."""
    tables = tuple(f"{cited}." for cited in rule.parameters)
    return [name for name in pack.parameters if f"{name}.".startswith(tables)]


def pages_in(pack: Pack, assignments: Sequence[Course], language: Language) -> Iterator[tuple[str, str]]:
    def text(source: Text, lookup: Lookup | None = None) -> str:
        return fill(source[language], lookup or pack.lookup())

    def codes(names: Iterable[str]) -> str:
        return ", ".join(f"`{name}`" for name in names)

    parts: dict[str, list[Subject]] = defaultdict(list)
    for subject in pack.subjects.values():
        parts[subject.part].append(subject)
    inherits = not isinstance(pack, Course) or pack.base is not None
    page = partial(
        render,
        language=language,
        pack=pack,
        assignments=assignments,
        inherits=inherits,
        text=text,
        cell=lambda source: " ".join(text(source).split()).replace("|", r"\|"),
        codes=codes,
        evaluate=evaluate,
        value=lambda name: show(evaluate(name, pack.lookup()).value),
        written=spellings(pack),
        parts=parts,
    )
    yield "index.md", page("spec/index.md")
    if inherits:
        for name in ("contract.md", "algorithms.md", "figures.md", "errata.md"):
            yield name, page(f"spec/{name}")
    for rule in pack.rules.values():
        yield f"rules/{rule.id}.md", page("spec/rule.md", rule=rule, parameters=cited_parameters(rule, pack))
    for course in assignments:
        yield f"assignments/{course.copy.assignment}.md", page("spec/assignment.md", course=course)


def with_translation(page: str, name: str, language: Language) -> str:
    """The link stands below the heading, which a site takes for the page's title."""
    heading, _, body = page.partition("\n")
    top = "../" * (name.count("/") + 1)
    links = [f"[{title}]({top}{other}/{name})" for other, title in LANGUAGES.items() if other != language]
    return f"{heading}\n\n{' · '.join(links)}\n{body}"


def spec_pages(pack: Pack, assignments: Sequence[Course] = ()) -> dict[str, str]:
    return {
        f"{language}/{name}": with_translation(page, name, language)
        for language in LANGUAGES
        for name, page in pages_in(pack, assignments, language)
    }
