"""The spec as Markdown pages, in both languages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from ..language.text import Language, Text
from ..pack.expressions import Lookup, evaluate, fill, show
from ..pack.loader import Pack
from .templating import render


def pages_in(pack: Pack, language: Language) -> Iterator[tuple[str, str]]:
    def text(source: Text, lookup: Lookup | None = None) -> str:
        return fill(source[language], lookup or pack.lookup())

    def codes(names: Iterable[str]) -> str:
        return ", ".join(f"`{name}`" for name in names)

    written: dict[str | None, dict[str, None]] = defaultdict(dict)
    for ledger in pack.ledgers.values():
        for entry in (entry for passage in ledger.outputs + ledger.paragraphs for entry in passage.numbers):
            written[entry.expression][entry.says or str(entry.word)] = None
    parts = defaultdict(list)
    for subject in pack.subjects.values():
        parts[subject.part].append(subject)
    page = partial(
        render,
        language=language,
        pack=pack,
        text=text,
        codes=codes,
        evaluate=evaluate,
        value=lambda name: show(evaluate(name, pack.lookup()).value),
        written=written,
        parts=parts,
    )
    for name in ("index.md", "contract.md", "algorithms.md", "figures.md", "errata.md"):
        yield name, page(f"spec/{name}")
    for rule in pack.rules.values():
        cited = [
            name
            for name in pack.parameters
            if any(f"{name}.".startswith(f"{own}.") for own in rule.parameters)
        ]
        yield f"rules/{rule.id}.md", page("spec/rule.md", rule=rule, parameters=cited)


def spec_pages(pack: Pack) -> dict[str, str]:
    languages: list[Language] = ["en", "tr"]
    return {f"{language}/{name}": page for language in languages for name, page in pages_in(pack, language)}
