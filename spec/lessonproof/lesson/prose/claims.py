"""Statements that have no number of their own."""

from ...pack.expressions import Lookup, evaluate_claim, fill
from ...pack.schema import Claim
from ..document import Region
from ..findings import Finding, Mark, Severity, State, Step, finding_at


def judge_claim(claim: Claim, lookup: Lookup, places: list[Region]) -> Step:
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
        yield Mark("claims", state, claim.statement)
    if finding and places:
        yield from (finding_at(*finding, region, rule=claim.rule) for region in places)
    elif finding:
        yield Finding(*finding, rule=claim.rule)
