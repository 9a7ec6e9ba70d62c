"""Faults of a pack or a ledger that its schema cannot see. Each names its file and key."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import cast

from ..language.numerals import parse_numeral
from ..language.text import Text, joined, say
from ..system.errors import InputError
from .course_errors import CourseError, Faults
from .expressions import ExpressionError, Lookup, Unfound, evaluate, evaluate_claim, evaluate_number, fill
from .holds import holds_faults
from .ledger import Ledger, Passage, Worded
from .loader import Pack
from .observe import Observe
from .schema import Rule

FULL_MARKS = 100


def unknown(key: str, names: Iterable[str | None], known: Iterable[str]) -> Faults:
    allowed = {None, *known}
    return ((key, say("unknown name `{name}`", name=name)) for name in names if name not in allowed)


def repeated(key: str, names: Iterable[str]) -> Faults:
    return (
        (key, say("`{name}` is used twice", name=name)) for name, count in Counter(names).items() if count > 1
    )


def failing(
    key: str, compute: Callable[[str, Lookup], object], source: str | Text | None, lookup: Lookup
) -> Faults:
    if source is None:
        return
    for text in (source.en, source.tr) if isinstance(source, Text) else [source]:
        try:
            compute(text, lookup)
        except Unfound:
            return
        except ExpressionError as error:
            yield key, error.cause
            return


def text_faults(key: str, table: object, parameters: Mapping[str, object]) -> Faults:
    """The faults in the texts of one table of a course file."""
    for field in ("title", "statement", "why", "mistake", "doc"):
        if words := getattr(table, field, ""):
            yield from failing(f"{key}.{field}", fill, words, parameters.__getitem__)


def rule_faults(rule: Rule, pack: Pack) -> Faults:
    if not rule.checks:
        yield "check", say("the rule has no check")
    elif all(check.compares for check in rule.checks):
        yield "check", say("every check compares with the reference, so none can test the reference")
    dotted = [name.split(".") for name in pack.parameters]
    tables = {".".join(parts[: size + 1]) for parts in dotted for size in range(len(parts))}
    yield from unknown("parameters", rule.parameters, tables)
    yield from holds_faults("holds", rule.expressions, pack.settings)
    for figure in rule.figures:
        yield from failing("figures", evaluate, figure, pack.lookup())
    for key in ("statement", "why", "mistake", "limit"):
        yield from failing(key, fill, getattr(rule, key), pack.parameters.__getitem__)
    order = list(pack.check_files)
    for place, check in enumerate(rule.checks):
        yield from unknown(f"check[{place}].id", [check.id], pack.check_files)
        yield from unknown(f"check[{place}].subject", [check.subject], pack.subjects)
        yield from failing(f"check[{place}].statement", fill, check.statement, pack.parameters.__getitem__)
        earlier = order[: order.index(check.id)] if check.id in order else order
        yield from unknown(f"check[{place}].after", check.after, earlier)


def observe_faults(observe: Observe, known: Collection[str]) -> Faults:
    yield from unknown("observe.rule", [observe.rule], known)
    for place, learned in enumerate(observe.learned):
        key = f"observe.learned[{place}]"
        yield from unknown(f"{key}.rule", [learned.rule], known)
        yield from unknown(f"{key}.from", learned.sources, observe.splits)
        yield from unknown(f"{key}.needs", [learned.needs], learned.sources)
    if record := observe.record:
        yield from unknown("observe.record.depends", record.depends, observe.splits)
        if record.rules:
            rules = [record.rules.learning, record.rules.choosing]
            yield from unknown("observe.record.rules", rules, known)
    for place, probe in enumerate(observe.probes):
        yield from unknown(f"observe.probe[{place}].rule", [probe.rule], known)


def ledger_faults(ledger: Ledger, rules: Collection[str], lookup: Lookup | None) -> Faults:
    """The faults of a ledger. Its expressions are checked only if there is a `lookup` to evaluate them."""
    yield from repeated("output.id", [passage.id for passage in ledger.outputs])
    yield from repeated("paragraph.id", [passage.id for passage in ledger.paragraphs])
    tables = {"output": ledger.outputs, "paragraph": ledger.paragraphs, "sentence": ledger.sentences}
    for kind, passages in tables.items():
        for place, passage in enumerate(cast(list[Passage | Worded], passages)):
            for order, entry in enumerate(passage.numbers):
                key, says = f"{kind}[{place}].numbers[{order}]", entry.says
                if says is not None and not (parse_numeral(says, "en") or parse_numeral(says, "tr")):
                    yield f"{key}.says", say("`{says}` is not a numeral", says=says)
                # A sentence's source that cannot be computed is a question, which `review` can mend.
                for source in entry.sources if kind != "sentence" else ():
                    yield from failing(f"{key}.is", evaluate_number, source, lookup) if lookup else ()
    yield from repeated("claim.id", [claim.id for claim in ledger.claims])
    paragraphs = [paragraph.id for paragraph in ledger.paragraphs]
    for place, claim in enumerate(ledger.claims):
        yield from unknown(f"claim[{place}].paragraphs", claim.paragraphs, paragraphs)
        yield from unknown(f"claim[{place}].rule", [claim.rule], rules)
        if lookup:
            yield from failing(f"claim[{place}].holds", evaluate_claim, claim.holds, lookup)
            yield from failing(f"claim[{place}].evidence", fill, claim.evidence, lookup)
    if ledger.observe:
        yield from observe_faults(ledger.observe, rules)


def pack_faults(pack: Pack) -> Iterator[tuple[Path, Faults]]:
    """The faults of each file of the pack."""
    folder, rules = pack.folder, pack.rule_files.values()
    checks = [check for rule in rules for check in rule.checks]
    yield folder / "rules", repeated("id", [rule.id for rule in rules])
    yield folder / "rules", repeated("check.id", [check.id for check in checks])
    yield from ((path, rule_faults(rule, pack)) for path, rule in pack.rule_files.items())
    for name in sorted(pack.check_files.keys() - {check.id for check in checks}):
        yield pack.check_files[name], iter([(f"test_{name}", say("no rule lists this check"))])
    optional = {name for name, subject in pack.subjects.items() if subject.optional}
    if (points := sum(check.points for check in checks if check.subject not in optional)) != FULL_MARKS:
        cause = say("they add up to {points}, not {full}", points=points, full=FULL_MARKS)
        yield folder / "rules", iter([("check.points", cause)])
    if leaks := pack.manifest.leaks:
        yield folder / "pack.toml", unknown("leaks", [leaks.learning, leaks.choosing], pack.rules)
    for figure in pack.manifest.headline:
        yield folder / "pack.toml", failing("headline", evaluate_number, figure, pack.lookup())
    for place, subject in enumerate(pack.contract.subjects):
        yield folder / "contract.toml", failing(f"subject[{place}].doc", fill, subject.doc, pack.lookup())
    for place, one in enumerate(pack.algorithms):
        yield folder / "algorithms.toml", failing(f"algorithm[{place}].body", fill, one.body, pack.lookup())
    for path, ledger in pack.ledgers.items():
        lookup = pack.lookup(own=ledger.carried_names) if ledger.stands_alone else None
        yield path, ledger_faults(ledger, pack.rules, lookup)


def lint_pack(pack: Pack) -> list[Text]:
    return [CourseError(path, *fault).cause for path, faults in pack_faults(pack) for fault in faults]


def require_clean(pack: Pack) -> None:
    if faults := lint_pack(pack):
        raise InputError(joined(faults, "\n"))
