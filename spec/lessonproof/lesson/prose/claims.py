"""Statements that have no number of their own."""

from ...pack.expressions import Lookup, evaluate_claim, fill
from ...pack.schema import Claim
from ..document import Span
from ..findings import Mark, Report, Severity, State


def judge_claim(report: Report, claim: Claim, lookup: Lookup, places: list[Span]) -> None:
    derivation = evaluate_claim(claim.holds, lookup)
    evidence = fill(claim.evidence.en, lookup) if claim.evidence else str(derivation)
    state: State = "carried" if derivation.carried else "verified"
    finding: tuple[Severity, str] | None = None
    match claim.kind, derivation.value:
        case "claim", False:
            state, finding = "wrong", ("error", f'claim fails: "{claim.statement.en}" {evidence}')
        case "erratum", False:
            state, finding = "errata", ("warning", f'known erratum: "{claim.statement.en}" {evidence}')
        case "erratum", True:
            finding = "warning", f"stale erratum: `{claim.id}` holds now; take it out of the ledger"
        case "note", True:
            finding = "note", f"{claim.statement.en} {evidence}"
        case "note", False:
            finding = "note", f"stale note: `{claim.id}` no longer holds; take it out of the ledger"
    if claim.kind != "note":
        report.marks.append(Mark("claims", state, claim.statement.en))
    if finding:
        for span in places or (None,):
            report.say(*finding, span, rule=claim.rule)
