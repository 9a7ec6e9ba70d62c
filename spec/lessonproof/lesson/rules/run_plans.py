"""What a lesson's rules and ledger need of its runs."""

from dataclasses import replace

from ...course.expressions import parsed
from ...course.holds import names_under
from ..leaks.leak_check import LeakRequest
from ..leaks.set_names import role_in
from ..model.document import Lesson
from ..model.ledger_file import LedgerFile
from ..run.child.messages import PROBES, Plan, Tests, TracePlan
from ..run.sources import words_of
from .evaluator import questions_of
from .scope import Rules


def tests_of(rules: Rules) -> dict[str, Tests]:
    """For each rule that reads the lesson's own names, what its run is asked."""
    tests = {}
    for rule in rules.held:
        if questions := [one for text in rule.expressions for one in questions_of(text)]:
            tests[rule.id] = Tests(questions, rules.course.tables_for(rule))
    return tests


def plan_for(rules: Rules | None, source: LedgerFile | None) -> Plan:
    """The expressions that the lesson's own run is to answer."""
    asked = tests_of(rules) if rules else {}
    if source is None:
        return Plan(asked=asked)
    if observe := source.ledger.observe:
        asked[PROBES] = Tests([probe.question for probe in observe.probes], source.pack.settings)
    return Plan(source.ledger.variables, source.pack.settings if source.ledger.variables else {}, asked)


def leak_request(lesson: Lesson, rules: Rules, source: LedgerFile | None) -> LeakRequest:
    expressions = [parsed(text) for rule in rules.held for text in rule.expressions]
    asked = {name.partition(".")[0] for one in expressions for name in names_under("lesson", one)}
    first_rows = sorted(filter(role_in, words_of(lesson))) if "has_course_sets" in asked else []
    pack = rules.course.pack if "has_course_sets" in asked else None
    plan = TracePlan(first_rows=first_rows, notes_cuts="class_at" in asked, notes_seeds="seeds" in asked)
    if source and (observe := source.ledger.observe):
        plan = replace(
            plan,
            values=[learned.value for learned in observe.learned if learned.value],
            calls=[learned.calls for learned in observe.learned if learned.calls],
            spec=source.pack.settings,
            splits={part: names[0] for part, names in observe.variables.items()},
            sends_rows=observe.rule is not None,
        )
        return LeakRequest(plan, True, pack, source)
    return LeakRequest(plan, bool(asked), pack)
