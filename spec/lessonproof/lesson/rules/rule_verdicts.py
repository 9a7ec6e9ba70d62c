"""Holds a lesson to its rules and to its ledger's `[observe]`, and gives a verdict on each rule."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...course.expressions import parsed
from ...course.observe import Observe
from ...course.schema import Rule
from ...course.toml import flatten
from ...language.text import Language, Message, Text, say
from ..leaks.against_ledger import is_of_the_sets, judge_answer
from ..leaks.found_leaks import leak_remark
from ..leaks.leak_check import LeakReport, leak_findings
from ..leaks.remarks import Remark
from ..model.document import Lesson
from ..model.findings import Finding, Findings, RuleVerdict
from ..run.child.messages import PROBES, Observation
from ..run.runs import Run
from .bullets import judge_bullets
from .evaluator import Evaluator
from .facts import Facts
from .no_value import Broken, NotJudged, NotThere
from .scope import Rules


def judge_probes(lesson: Lesson, seen: Observation, observe: Observe) -> Iterator[Remark]:
    for probe in observe.probes:
        answer = seen.asked[PROBES][probe.question]
        fault = None if answer.is_true else probe.otherwise
        yield from judge_answer(lesson, probe.rule, probe.holds, answer, fault, "broken-rule")


def findings_for(lesson: Lesson, rule: Rule, fault: Message, evaluator: Evaluator) -> list[Finding]:
    """One finding at each leak that the rule read, or else at the first value that is not the course's."""
    facts = evaluator.facts
    if facts.leaks_read:
        return [leak_remark(leak, rule.id).finding_in(lesson) for leak in facts.leaks_read]
    right = list(flatten(evaluator.names["spec"]).values())
    places = [at for at, value in facts.places if value not in right] or [(0, 1)]
    return [Remark("error", fault, places[0], rule.id).finding_in(lesson)]


def judge_rule(lesson: Lesson, rule: Rule, evaluator: Evaluator) -> Iterator[Finding | RuleVerdict]:
    """A rule holds if none of its expressions is false or in doubt, and at least one of them applies."""
    facts = evaluator.facts
    absent: list[NotThere] = []
    for text in rule.expressions:
        try:
            fault = evaluator.fault_in(parsed(text))
        except NotThere as cause:
            absent.append(cause)
        except NotJudged as cause:
            facts.doubts.append(cause)
        except Broken as cause:
            yield Remark("error", cause.why, cause.at, rule.id).finding_in(lesson)
            return
        else:
            if fault:
                yield from findings_for(lesson, rule, fault, evaluator)
                return
    if facts.doubts:
        doubt = facts.doubts[0]
        message = say("the rule could not be judged: {cause}", cause=doubt.why)
        yield Remark("warning", message, doubt.at, rule.id, "unjudged-rule").finding_in(lesson)
        yield RuleVerdict(rule.id, "not judged", doubt.why)
    elif len(absent) == len(rule.expressions):
        yield RuleVerdict(rule.id, "does not apply", absent[0].why)
    else:
        yield RuleVerdict(rule.id, "holds")


def judge_code(
    lesson: Lesson, seen: Observation, report: LeakReport, rules: Rules, observe: Observe | None
) -> Iterator[Finding | RuleVerdict]:
    """A cause is named once: by the ledger if it can, else by a rule, else as a warning."""
    remarks = [*(judge_probes(lesson, seen, observe) if observe else ()), *report.by_ledger]
    # Another seed makes every set another, and is one fault.
    of_the_sets = [one for one in remarks if observe and is_of_the_sets(one, observe)]
    remarks = [one for one in remarks if one not in of_the_sets[1:]]
    by_ledger = [remark.finding_in(lesson) for remark in remarks]
    yield from by_ledger
    is_named = any(finding.kind == "leak" for finding in by_ledger)
    allowed = observe.record.depends if observe and observe.record else {}
    leaks = [one for one in report.leaks if one.name not in allowed.get(one.part, [])]
    broken = {finding.rule for finding in by_ledger if finding.severity == "error"}
    found: list[Finding | RuleVerdict] = []
    for rule in (rule for rule in rules.held if rule.id not in broken):
        facts = Facts(lesson, replace(report, leaks=leaks))
        evaluator = Evaluator(facts, rules.course.tables_for(rule), seen.asked.get(rule.id, {}))
        for one in judge_rule(lesson, rule, evaluator):
            is_told = is_named and isinstance(one, Finding) and one.kind == "leak"
            found.append(RuleVerdict(rule.id, "broken", say("its ledger names a leak")) if is_told else one)
    yield from found
    findings = [one for one in found if isinstance(one, Finding)]
    yield from leak_findings(lesson, replace(report, leaks=leaks), findings, observe is not None, is_named)
    unseen = [*report.obstacles, *(one.message for one in remarks if one.kind == "leaks-unchecked")]
    doubted = {one.rule for one in found if isinstance(one, RuleVerdict) and one.state == "not judged"}
    for name in (name for name in (observe.rules if observe else ()) if name not in doubted):
        yield RuleVerdict(name, "not judged", unseen[0]) if unseen else RuleVerdict(name, "holds")


def without_a_run(lesson: Lesson, rules: Rules, observe: Observe | None) -> Iterator[RuleVerdict]:
    why = say("its code is turned off") if lesson.turned_off_by else say("its code did not run to the end")
    for name in [*(rule.id for rule in rules.held), *(observe.rules if observe else ())]:
        if lesson.blocks:
            yield RuleVerdict(name, "not judged", why)
        else:
            yield RuleVerdict(name, "does not apply", say("it has no code"))


def verdicts_of(found: list[Finding | RuleVerdict], rules: Rules) -> Iterator[RuleVerdict]:
    verdicts = {name: RuleVerdict(name, "does not apply", why) for name, why in rules.spared.items()}
    verdicts |= {one.rule: one for one in found if isinstance(one, RuleVerdict)}
    for one in reversed(found):
        if isinstance(one, Finding) and one.rule and one.severity == "error":
            verdicts[one.rule] = RuleVerdict(one.rule, "broken", one.message)
    for name, rule in rules.course.rules.items():
        if name in verdicts:
            statement = Text.in_each(partial(rules.course.words, rule.statement))
            yield replace(verdicts.pop(name), statement=statement)
    yield from verdicts.values()


def judge_rules(
    lesson: Lesson, run: Run, report: LeakReport, rules: Rules, observe: Observe | None, language: Language
) -> Findings:
    stated = [] if lesson.turned_off_by else list(judge_bullets(lesson, rules, language))
    yield from stated
    if run.observation:
        found = list(judge_code(lesson, run.observation, report, rules, observe))
    else:
        found = list(without_a_run(lesson, rules, observe))
    yield from (one for one in found if isinstance(one, Finding))
    yield from verdicts_of([*found, *(one for one in stated if isinstance(one, Finding))], rules)
