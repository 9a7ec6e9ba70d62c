"""What the code prints, against the ledger. A lesson may agree with its own code and not with the spec."""

from fractions import Fraction

from ...language.numerals import find_numerals
from ...pack.expressions import Lookup
from ...pack.schema import Ledger
from ..document import Lesson
from ..execution.runner import Run
from ..findings import Finding, Mark, Step, finding_at
from ..output.lines import split_lines
from .binding import Bound, bind, pair_up


def printed_entries(run: Run, ledger: Ledger, lookup: Lookup | None) -> list[list[Bound | None]]:
    texts = [result.text for result in run.results]
    found = [list(find_numerals(text, "code")) for text in texts]
    return pair_up(texts, found, [bind(block, "code", lookup) for block in ledger.outputs])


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


def judge_figures(lesson: Lesson, run: Run, ledger: Ledger, lookup: Lookup) -> Step:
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
            verdict = bound.judge(numeral)
            position = written[place].start if in_step else 0
            if verdict.state in ("wrong", "errata"):
                message = (
                    f"{line.describe(numeral)}: the code prints {numeral.text}, the spec {verdict.detail}"
                )
                yield finding_at(
                    "error" if verdict.state == "wrong" else "warning", message, block.shown, position
                )
            if in_step:
                yield Mark("output", verdict.state, verdict.detail, block.shown, position, written[place].end)
    for passage in ledger.outputs:
        if missing := [entry.says for entry in passage.numbers if entry.expression and id(entry) not in met]:
            message = (
                f"{len(missing)} figures of the ledger's output `{passage.id}` are not shown, "
                f"the first {missing[0]}"
            )
            yield Finding("error", message)
