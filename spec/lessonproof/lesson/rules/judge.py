"""Holds a lesson to its rules and to its ledger's `[observe]`, and gives a verdict on each rule."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...language.text import Language, Message, Text, say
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
from .facts import Facts
from .outcomes import Broken, NotJudged, NotThere
from .spec import Rules


def rules_named_by(observe: Observe) -> list[str]:
    rules = observe.record.rules if observe.record else None
    named = [observe.rule, *(one.rule for one in observe.learned), *(one.rule for one in observe.probes)]
    return list(filter(None, [*named, *((rules.learning, rules.choosing) if rules else ())]))


def judge_probes(lesson: Lesson, seen: Observation, observe: Observe) -> Iterator[Remark]:
    for probe in observe.probes:
        answer = seen.asked[probe.question]
        fault = None if answer.value else probe.otherwise
        yield from judge_answer(lesson, probe.rule, probe.holds, answer, fault, "broken-rule")


def findings_for(lesson: Lesson, rule: Rule, fault: Message, evaluator: Evaluator) -> list[Finding]:
    """One finding at each leak that the rule read, or else at the first value that is not the course's."""
    facts = evaluator.facts
    if facts.leaks_read:
        return [leak_remark(leak, rule.id).finding_in(lesson) for leak in facts.leaks_read]
    right = list(flatten(evaluator.names["spec"]).values())
    places = [at for at, value in facts.places if value not in right] or [(0, 1)]
    return [Remark("error", fault, places[0], rule.id).finding_in(lesson)]


def judge_rule(lesson: Lesson, rule: Rule, evaluator: Evaluator) -> Iterator[Finding | Verdict]:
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
        yield Verdict(rule.id, "not judged", doubt.why)
    elif len(absent) == len(rule.expressions):
        yield Verdict(rule.id, "does not apply", absent[0].why)
    else:
        yield Verdict(rule.id, "holds")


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
    leaks = [one for one in report.leaks if one.name not in allowed.get(one.part, [])]
    broken = {finding.rule for finding in by_ledger if finding.severity == "error"}
    found: list[Finding | Verdict] = []
    for rule in (rule for rule in rules.held if rule.id not in broken):
        facts = Facts(lesson, replace(report, leaks=leaks))
        for one in judge_rule(lesson, rule, Evaluator(facts, rules.course.settings_of(rule), seen.asked)):
            is_told = is_named and isinstance(one, Finding) and one.kind == "leak"
            found.append(Verdict(rule.id, "broken", say("its ledger names a leak")) if is_told else one)
    yield from found
    findings = [one for one in found if isinstance(one, Finding)]
    for warning in (leak_remark(leak).finding_in(lesson) for leak in leaks if not is_named):
        if not any(replace(one, severity="warning", rule=None) == warning for one in findings):
            yield warning
    for cause in report.obstacles if not any(one.kind == "unjudged-rule" for one in findings) else ():
        severity = "note" if not observe else "error" if report.is_blind and not is_named else "warning"
        yield Finding(severity, unchecked(cause), kind="leaks-unchecked")  # type: ignore[arg-type]
    unseen = [*report.obstacles, *(one.message for one in remarks if one.kind == "leaks-unchecked")]
    doubted = {one.rule for one in found if isinstance(one, Verdict) and one.state == "not judged"}
    for name in (name for name in (rules_named_by(observe) if observe else ()) if name not in doubted):
        yield Verdict(name, "not judged", unseen[0]) if unseen else Verdict(name, "holds")


def without_a_run(lesson: Lesson, rules: Rules, observe: Observe | None) -> Iterator[Verdict]:
    why = say("its code is turned off") if lesson.turned_off_by else say("its code did not run to the end")
    for name in [*(rule.id for rule in rules.held), *(rules_named_by(observe) if observe else ())]:
        if lesson.blocks:
            yield Verdict(name, "not judged", why)
        else:
            yield Verdict(name, "does not apply", say("it has no code"))


def verdicts_of(found: list[Finding | Verdict], rules: Rules) -> Iterator[Verdict]:
    verdicts = {name: Verdict(name, "does not apply", why) for name, why in rules.spared.items()}
    verdicts |= {one.rule: one for one in found if isinstance(one, Verdict)}
    for one in reversed(found):
        if isinstance(one, Finding) and one.rule and one.severity == "error":
            verdicts[one.rule] = Verdict(one.rule, "broken", one.message)
    for name, rule in rules.course.rules.items():
        if name in verdicts:
            statement = Text.in_each(partial(rules.course.words, rule.statement))
            yield replace(verdicts.pop(name), statement=statement)
    yield from verdicts.values()


def judge_rules(
    lesson: Lesson, run: Run, report: LeakReport, rules: Rules, observe: Observe | None, language: Language
) -> Step:
    stated = [] if lesson.turned_off_by else list(judge_bullets(lesson, rules, language))
    yield from stated
    if run.observation:
        found = list(judge_code(lesson, run.observation, report, rules, observe))
    else:
        found = list(without_a_run(lesson, rules, observe))
    yield from (one for one in found if isinstance(one, Finding))
    yield from verdicts_of([*found, *(one for one in stated if isinstance(one, Finding))], rules)
