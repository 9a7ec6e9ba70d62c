"""What the code prints, against the ledger. A lesson may agree with its own code and not with the spec."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import count, takewhile
from typing import Any

from ....course.expressions import Lookup
from ....course.ledger import Ledger
from ....language.numerals import find_numerals
from ....language.text import say
from ...model.document import Lesson
from ...model.findings import Finding, Findings, Mark, Severity, finding_at
from ...output.printed_lines import split_lines
from ...run.runs import Run
from ..figures.figure import Figure, Unrounded
from .binding import Bound, bind, pair_up


def printed_entries(run: Run, ledger: Ledger, lookup: Lookup | None) -> list[list[Bound | None]]:
    texts = [result.text for result in run.results]
    found = [list(find_numerals(text, "code")) for text in texts]
    passages = [bind(block, "code", lookup) for block in ledger.outputs]
    if lookup is None and [len(own) for own in found if own] == [len(own) for own in passages]:
        recorded = [tuple(bound.says.value for bound in passage) for passage in passages]
        printed = [tuple(numeral.value for numeral in own) for own in found if own]
        if not {own for own, known in zip(printed, recorded) if own != known} & set(recorded):
            # No block has moved, so each is its own passage, even with all of its figures changed.
            waiting = iter(passages)
            return [list(next(waiting)) if own else [] for own in found]
    return pair_up(texts, found, passages)


def defined_figures(run: Run, ledger: Ledger) -> dict[str, Fraction]:
    """The figures that the ledger takes from what the code prints."""
    if ledger.stands_alone:
        return {}
    return {
        bound.entry.defines: numeral.value
        for result, entries in zip(run.results, printed_entries(run, ledger, None))
        for numeral, bound in zip(find_numerals(result.text, "code"), entries)
        if bound and bound.entry.defines
    }


def own_names(ledger: Ledger) -> list[str]:
    defined = (entry.defines for block in ledger.outputs for entry in block.numbers)
    return [*ledger.variables, *filter(None, defined)]


def own_figures(run: Run, ledger: Ledger) -> dict[str, Any]:
    """The values that the run gives for the ledger's own names."""
    if run.observation is None:
        return ledger.carried_names
    variables = {name: one.value for name, one in run.observation.variables.items() if not one.error}
    return ledger.carried_names | variables | defined_figures(run, ledger)


def judge_own_figures(lesson: Lesson, run: Run, ledger: Ledger) -> Findings:
    own = own_figures(run, ledger)
    answers = run.observation.variables if run.observation else {}
    for name in own_names(ledger) if run.observation else ():
        if name not in own:
            cause = answers[name].error if name in answers else say("the code no longer prints it")
            message = say("the ledger's `{name}` has no value: {cause}", name=name, cause=cause)
            yield Finding("error", message, kind="ledger-figure")
        elif name in answers and (block := answers[name].changes_in) is not None:
            message = say(
                "this code changes the ledger's variable `{name}`, which keeps its first value", name=name
            )
            yield finding_at("note", message, lesson.blocks[block].code, kind="ledger-figure")


def printed_names(run: Run, ledger: Ledger) -> Iterator[Figure]:
    """The printed figures, each under the name or the source that the ledger's `[[output]]` gives it."""
    for block, (result, entries) in enumerate(zip(run.results, printed_entries(run, ledger, None))):
        unrounded = Unrounded(result.unrounded)
        for numeral, bound in zip(find_numerals(result.text, "code"), entries):
            slack = 0.5 * 10.0**-numeral.places
            _, exact = unrounded.behind(float(numeral.value), slack)
            is_exact = exact is not None or not numeral.places
            value = float(numeral.value) if exact is None else exact
            for name in filter(None, (*bound.entry.sources, bound.entry.defines)) if bound else ():
                yield Figure("printed", name, value, block, 0 if is_exact else slack)


def printed_values(run: Run, ledger: Ledger) -> dict[str, Any]:
    """What the run prints for the pack's figures. A list is known if all its items are printed."""
    values: dict[str, Any] = {}
    for figure in printed_names(run, ledger):
        values.setdefault(figure.name, figure.value)
    for name in [name.removesuffix("[0]") for name in values if name.endswith("[0]")]:
        items = (values.get(f"{name}[{place}]") for place in count())
        values[name] = list(takewhile(lambda item: item is not None, items))
    return values


def judge_figures(lesson: Lesson, run: Run, ledger: Ledger, lookup: Lookup) -> Findings:
    """Compares each figure that the code prints with the ledger's source for it."""
    met = set()
    for block, result, entries in zip(lesson.blocks, run.results, printed_entries(run, ledger, lookup)):
        if block.shown is None:
            continue
        printed = [(line, numeral) for line in split_lines(result.text) for numeral in line.numerals]
        written = list(find_numerals(block.shown.text, "code"))
        in_step = len(written) == len(printed)
        for place, ((line, numeral), bound) in enumerate(zip(printed, entries)):
            met.add(bound and id(bound.entry))
            if bound is None or bound.derivation is None:
                continue
            ruling = bound.judge(numeral)
            position = written[place].start if in_step else 0
            if ruling.state in ("wrong", "errata"):
                message = say(
                    "{place}: the code prints {text}, the spec {detail}",
                    place=line.describe(numeral),
                    text=numeral.text,
                    detail=ruling.detail,
                )
                severity: Severity = "error" if ruling.state == "wrong" else "warning"
                yield finding_at(severity, message, block.shown, position, kind="ledger-figure")
            if in_step:
                yield Mark("output", ruling.state, ruling.detail, block.shown, position, written[place].end)
    for passage in ledger.outputs:
        if missing := [entry.says for entry in passage.numbers if entry.expression and id(entry) not in met]:
            message = say(
                "{count} figures of the ledger's output `{id}` are not shown, the first {first}",
                count=len(missing),
                id=passage.id,
                first=missing[0],
            )
            yield Finding("error", message, kind="ledger-figure")
