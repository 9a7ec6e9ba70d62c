"""Holds a lesson to its rules and to its ledger's `[observe]`, and gives a verdict on each rule."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace

from ...language.messages import say
from ...language.text import Language, Message
from ...pack.expressions import parsed
from ...pack.observe import Observe
from ...pack.schema import Rule
from ...pack.toml import flatten
from ..document import Lesson
from ..findings import Finding, Step, Verdict
from ..leaks.judge import LeakCheck, can_be_traced, check_leaks, leak_finding, rule_for, unchecked, words_of
from ..leaks.observed import judge_observed, judge_unrecorded, leaks_by_record
from ..leaks.roles import role_in
from ..leaks.wording import finding_in
from ..ledgers import Source
from ..run.results import Run
from ..run.wire import Plan
from .bullets import judge_bullets
from .expressions import Evaluator, questions_of
from .facts import Facts, Unknown
from .spec import Rules


def plan_for(lesson: Lesson, rules: Rules, source: Source | None) -> Plan:
    """What the lesson's own run is to observe."""
    asked = [(rule, one) for rule in rules.held for text in rule.expressions for one in questions_of(text)]
    plan = Plan(
        traces=can_be_traced(lesson),
        asked={question: rules.course.settings_of(rule) for rule, question in asked},
    )
    if any("has_course_sets" in text for rule in rules.held for text in rule.expressions):
        plan = replace(plan, first_rows=sorted(filter(role_in, words_of(lesson))))
    if source is None:
        return plan
    plan = replace(plan, variables=source.ledger.variables, spec=source.pack.settings)
    if not (observe := source.ledger.observe):
        return plan
    return replace(
        plan,
        traces=True,
        splits={part: names[0] for part, names in observe.variables.items()},
        sends_rows=observe.rule is not None,
        calls=[learned.calls for learned in observe.learned if learned.calls],
        values=[learned.value for learned in observe.learned if learned.value],
        probes=[probe.holds for probe in observe.probes],
    )


def rules_named_by(observe: Observe) -> list[str]:
    rules = observe.record.rules if observe.record else None
    named = [observe.rule, *(one.rule for one in observe.learned), *(one.rule for one in observe.probes)]
    return list(filter(None, [*named, *((rules.learning, rules.choosing) if rules else ())]))


def judge_ledger(lesson: Lesson, check: LeakCheck, source: Source, observe: Observe) -> Iterator[Finding]:
    yield from judge_observed(lesson, check.search, observe, source.pack)
    if record := observe.record:
        leaks = leaks_by_record(lesson, check, record)
        yield from (leak_finding(lesson, leak, rule_for(leak, record), is_error=True) for leak in leaks)
        if not leaks:
            yield from judge_unrecorded(lesson, check.search, record)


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
            yield from (leak_finding(lesson, leak, rule.id) for leak in facts.leaks_read)
            return
        if fault:
            right = list(flatten(evaluator.names["spec"]).values())
            places = [at for at, value in facts.places if value not in right] or [(0, 1)]
            yield finding_in(lesson, "error", fault, places[0], rule.id, kind="broken-rule")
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
    lesson: Lesson, check: LeakCheck, rules: Rules, source: Source | None
) -> Iterator[Finding | Verdict]:
    """A cause is named once: by the ledger if it can, else by a rule, else as a warning."""
    observe, seen = source.ledger.observe if source else None, check.search.own
    by_ledger = list(judge_ledger(lesson, check, source, observe)) if source and observe else []
    yield from by_ledger
    is_named = any(finding.kind == "leak" for finding in by_ledger)
    allowed = observe.record.depends if observe and observe.record else {}
    leaks = [] if is_named else [one for one in check.leaks if one.name not in allowed.get(one.part, [])]
    facts = Facts(lesson, seen, replace(check, leaks=leaks), rules.course.pack)
    broken = {finding.rule for finding in by_ledger if finding.severity == "error"}
    found: list[Finding | Verdict] = []
    for rule in (rule for rule in rules.held if rule.id not in broken):
        found += judge_rule(lesson, rule, Evaluator(facts, rules.course.settings_of(rule), seen.asked))
    yield from found
    findings = [one for one in found if isinstance(one, Finding)]
    for warning in (leak_finding(lesson, leak) for leak in leaks):
        if not any(replace(one, severity="warning", rule=None) == warning for one in findings):
            yield warning
    is_blind = any(not trial.seen and not trial.is_refused for trial in check.search.trials)
    for cause in check.obstacles if not any(one.kind == "unjudged-rule" for one in findings) else ():
        severity = "note" if not observe else "error" if is_blind and not is_named else "warning"
        yield Finding(severity, unchecked(cause), kind="leaks-unchecked")  # type: ignore[arg-type]
    for name in rules_named_by(observe) if observe and not check.obstacles else ():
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
    lesson: Lesson,
    run: Run,
    rules: Rules,
    source: Source | None,
    language: Language,
    further: Callable[[Plan], Future[Run]],
) -> Step:
    """`further` asks for a run of the lesson that leaves no trace."""
    stated = list(judge_bullets(lesson, rules, language))
    yield from stated
    observe = source.ledger.observe if source else None
    check = check_leaks(lesson, run, plan_for(lesson, rules, source), observe, further)
    found = list(judge_code(lesson, check, rules, source)) if check else []
    yield from (one for one in found if isinstance(one, Finding))
    why_not = say("its code did not run to the end") if lesson.blocks else say("it has no code")
    yield from verdicts_of([*found, *(one for one in stated if isinstance(one, Finding))], rules, why_not)
