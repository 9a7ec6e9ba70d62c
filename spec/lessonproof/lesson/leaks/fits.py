"""Warnings for scikit-learn fits that saw held-out rows. They need no ledger."""

from ...language.messages import say
from ..document import Lesson
from ..findings import Step
from ..ledgers import Source
from ..run.runner import Run
from .wording import finding_in

ON_PURPOSE = "lessonproof: leak"


def judge_fits(lesson: Lesson, run: Run, source: Source | None) -> Step:
    rules = source.pack.manifest.leaks if source else None
    for fit in run.observation.fits if run.observation else ():
        block, line = fit.at
        if ON_PURPOSE in "".join(lesson.blocks[block].code.text.split("\n")[line - 1 : line]):
            continue
        scoring = finding_in(lesson, "note", "", fit.scored_at)
        where = say("line {line}", line=scoring.line)
        if scoring.cell:
            where = say("cell {cell}, line {line}", cell=scoring.cell, line=scoring.line)
        message = say(
            "this fit of {estimator} saw the {count} rows that are scored as held out ({where}); "
            "fit it on the training rows alone",
            estimator=fit.estimator,
            count=fit.rows,
            where=where,
        )
        yield finding_in(lesson, "warning", message, fit.at, rules.learning if rules else None)
