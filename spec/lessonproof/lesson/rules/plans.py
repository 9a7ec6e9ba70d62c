"""What a lesson's rules and ledger need of its runs."""

import re
from typing import Any

from ..document import Lesson
from ..leaks.report import Request
from ..leaks.roles import role_in
from ..ledgers import Source
from ..run.sources import words_of
from ..run.wire import Plan, TracePlan
from .expressions import questions_of
from .spec import Rules

OF_SETS = re.compile(r"\b(sizes|leaks|has_course_sets)\b")


def questions_for(rules: Rules) -> dict[str, dict[str, Any]]:
    return {
        question: rules.course.settings_of(rule)
        for rule in rules.held
        for text in rule.expressions
        for question in questions_of(text)
    }


def plan_for(rules: Rules | None, source: Source | None) -> Plan:
    """The expressions that the lesson's own run is to answer."""
    asked = questions_for(rules) if rules else {}
    variables = source.ledger.variables if source else {}
    observe = source.ledger.observe if source else None
    probes = [probe.holds for probe in observe.probes] if observe else []
    return Plan(variables, probes, source.pack.settings if source and (variables or probes) else {}, asked)


def leak_request(lesson: Lesson, rules: Rules, source: Source | None) -> Request:
    asked = {word for rule in rules.held for text in rule.expressions for word in OF_SETS.findall(text)}
    first_rows = sorted(filter(role_in, words_of(lesson))) if "has_course_sets" in asked else []
    pack = rules.course.pack if "has_course_sets" in asked else None
    if source and (observe := source.ledger.observe):
        plan = TracePlan(
            values=[learned.value for learned in observe.learned if learned.value],
            calls=[learned.calls for learned in observe.learned if learned.calls],
            spec=source.pack.settings,
            splits={part: names[0] for part, names in observe.variables.items()},
            sends_rows=observe.rule is not None,
            first_rows=first_rows,
        )
        return Request(plan, True, pack, source)
    return Request(TracePlan(first_rows=first_rows), bool(asked), pack)
