"""Judges a ledger's claims: statements of a lesson that have no number of their own."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from ....course.expressions import Blocked, Lookup, Unfound, evaluate_claim, fill
from ....course.ledger import Claim
from ....language.labels import plain
from ....language.text import Message, Text, say
from ...model.document import Lesson, Region
from ...model.findings import Finding, Findings, Mark, Severity, State, finding_at


@lru_cache(maxsize=1024)
def plain_words(text: str) -> str:
    words = re.findall(r"[^\W_]+", plain(text))
    return f" {' '.join(words)} "


def places_of_wording(claim: Claim, lesson: Lesson) -> list[Region]:
    phrases = [plain_words(phrase) for phrase in claim.wording]
    return [one for one in lesson.prose if any(phrase in plain_words(one.text) for phrase in phrases)]


def evidence_for(claim: Claim, lookup: Lookup) -> Message:
    if claim.evidence is None:
        return str(evaluate_claim(claim.holds, lookup))
    return claim.evidence.changed(lambda template: fill(template, lookup))


def judge_claim(claim: Claim, lookup: Lookup, places: list[Region]) -> Findings:
    derivation = evaluate_claim(claim.holds, lookup)
    facts = {"statement": claim.statement, "evidence": evidence_for(claim, lookup), "id": claim.id}
    state: State = "carried" if derivation.carried else "verified"
    finding: tuple[Severity, Text] | None = None
    match claim.kind, derivation.value:
        case "claim", False:
            state, finding = "wrong", ("error", say('claim fails: "{statement}" {evidence}', **facts))
        case "erratum", False:
            state, finding = "errata", ("warning", say('known erratum: "{statement}" {evidence}', **facts))
        case "erratum", True:
            finding = "warning", say("stale erratum: `{id}` holds now; take it out of the ledger", **facts)
        case "note", True:
            finding = "note", say("{statement} {evidence}", **facts)
        case "note", False:
            finding = "note", say("stale note: `{id}` no longer holds; take it out of the ledger", **facts)
    if claim.kind != "note":
        yield Mark("claims", state, claim.statement)
    kind = "erratum" if claim.kind == "erratum" else "claim"
    if finding and places:
        yield from (finding_at(*finding, region, rule=claim.rule, kind=kind) for region in places)
    elif finding:
        yield Finding(*finding, rule=claim.rule, kind=kind)


def judge_claims(
    claims: Sequence[Claim], lesson: Lesson, lookup: Lookup, homes: Mapping[str, list[Region]]
) -> Findings:
    """`homes` says where each paragraph of the ledger stands."""
    for claim in claims:
        places = [region for paragraph in claim.paragraphs for region in homes[paragraph][:1]]
        if claim.wording:
            places = places_of_wording(claim, lesson)
        try:
            if places or not claim.wording:
                yield from judge_claim(claim, lookup, places)
        except Blocked:
            yield Mark("claims", "unchecked", claim.statement)
        except Unfound as error:
            message = say("the claim `{id}` cannot be checked: {cause}", id=claim.id, cause=error.cause)
            yield Finding("error", message, rule=claim.rule, kind="claim")
