"""Holds a lesson to its rules and to its ledger's `[observe]`, and gives a verdict on each rule."""

from collections.abc import Iterator
from dataclasses import replace

from ...language.messages import say
from ...language.text import Language, Message
from ...pack.expressions import parsed
from ...pack.observe import Observe
from ...pack.schema import Rule
from ...pack.toml import flatten
from ..document import Lesson
from ..findings import Finding, Step, Verdict
from ..leaks.judge import leak_remark, unchecked
from ..leaks.observed import is_of_the_sets, judge_answer
from ..leaks.report import LeakReport
from ..leaks.wording import Remark
from ..run.results import Run
from ..run.wire import Observation
from .bullets import judge_bullets
from .expressions import Evaluator
from .facts import Facts, Unknown
from .spec import Rules


def rules_named_by(observe: Observe) -> list[str]:
    rules = observe.record.rules if observe.record else None
    named = [observe.rule, *(one.rule for one in observe.learned), *(one.rule for one in observe.probes)]
    return list(filter(None, [*named, *((rules.learning, rules.choosing) if rules else ())]))


def judge_probes(lesson: Lesson, seen: Observation, observe: Observe) -> Iterator[Remark]:
    for probe in observe.probes:
        answer = seen.probes[probe.holds]
        fault = None if answer.value else probe.otherwise
        yield from judge_answer(lesson, probe.rule, probe.holds, answer, fault, "broken-rule")


def judge_rule(lesson: Lesson, rule: Rule, evaluator: Evaluator) -> Iterator[Finding | Verdict]:
    """It holds if some of its expressions can be judged, and none is false."""
    facts, is_judged = evaluator.facts, False
    unknown: list[Unknown] = []
    for text in rule.expressions:
        try:
            fault = evaluator.fault_in(parsed(text))
        except Unknown as cause:
            unknown.append(cause)
            continue
        is_judged = True
        if fault and facts.leaks_read:
            yield from (leak_remark(leak, rule.id).finding_in(lesson) for leak in facts.leaks_read)
            return
        if fault:
            right = list(flatten(evaluator.names["spec"]).values())
            places = [at for at, value in facts.places if value not in right] or [(0, 1)]
            yield Remark("error", fault, places[0], rule.id).finding_in(lesson)
            return
    doubts = [cause.why for cause in unknown if cause.is_doubt]
    for why in doubts[:1]:
        message = say("the rule could not be judged: {cause}", cause=why)
        yield Finding("warning", message, rule=rule.id, kind="unjudged-rule")
    if is_judged and not doubts:
        yield Verdict(rule.id, "holds")
    else:
        yield Verdict(rule.id, "does not apply", (doubts or [unknown[0].why])[0])


def judge_code(
    lesson: Lesson, seen: Observation, report: LeakReport, rules: Rules, observe: Observe | None
) -> Iterator[Finding | Verdict]:
    """A cause is named once: by the ledger if it can, else by a rule, else as a warning."""
    remarks = [*(judge_probes(lesson, seen, observe) if observe else ()), *report.by_ledger]
    # Another seed makes every set another, and is one fault.
    of_the_sets = [one for one in remarks if observe and is_of_the_sets(one, observe)]
    remarks = [one for one in remarks if one not in of_the_sets[1:]]
    by_ledger = [remark.finding_in(lesson) for remark in remarks]
    yield from by_ledger
    is_named = any(finding.kind == "leak" for finding in by_ledger)
    allowed = observe.record.depends if observe and observe.record else {}
    leaks = [] if is_named else [one for one in report.leaks if one.name not in allowed.get(one.part, [])]
    facts = Facts(lesson, replace(report, leaks=leaks))
    broken = {finding.rule for finding in by_ledger if finding.severity == "error"}
    found: list[Finding | Verdict] = []
    for rule in (rule for rule in rules.held if rule.id not in broken):
        found += judge_rule(lesson, rule, Evaluator(facts, rules.course.settings_of(rule), seen.asked))
    yield from found
    findings = [one for one in found if isinstance(one, Finding)]
    for warning in (leak_remark(leak).finding_in(lesson) for leak in leaks):
        if not any(replace(one, severity="warning", rule=None) == warning for one in findings):
            yield warning
    for cause in report.obstacles if not any(one.kind == "unjudged-rule" for one in findings) else ():
        severity = "note" if not observe else "error" if report.is_blind and not is_named else "warning"
        yield Finding(severity, unchecked(cause), kind="leaks-unchecked")  # type: ignore[arg-type]
    for name in rules_named_by(observe) if observe and not report.obstacles else ():
        yield Verdict(name, "holds")


def verdicts_of(found: list[Finding | Verdict], rules: Rules, why_not: Message | None) -> Iterator[Verdict]:
    verdicts = {name: Verdict(name, "does not apply", why) for name, why in rules.spared.items()}
    verdicts |= {rule.id: Verdict(rule.id, "does not apply", why_not) for rule in rules.held}
    verdicts |= {one.rule: one for one in found if isinstance(one, Verdict)}
    for one in reversed(found):
        if isinstance(one, Finding) and one.rule and one.severity == "error":
            verdicts[one.rule] = Verdict(one.rule, "broken", one.message)
    order = list(rules.course.rules)
    yield from sorted(
        verdicts.values(), key=lambda one: order.index(one.rule) if one.rule in order else len(order)
    )


def judge_rules(
    lesson: Lesson, run: Run, report: LeakReport, rules: Rules, observe: Observe | None, language: Language
) -> Step:
    stated = list(judge_bullets(lesson, rules, language))
    yield from stated
    found = list(judge_code(lesson, run.observation, report, rules, observe)) if run.observation else []
    yield from (one for one in found if isinstance(one, Finding))
    why_not = say("its code did not run to the end") if lesson.blocks else say("it has no code")
    yield from verdicts_of([*found, *(one for one in stated if isinstance(one, Finding))], rules, why_not)
