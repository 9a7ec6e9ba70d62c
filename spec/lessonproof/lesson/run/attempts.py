"""The further runs of the leak check: each held-out set altered, and an unaltered control."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ..document import Lesson
from .altered import REACHES, compared, has_strayed, has_taken, is_blind
from .results import Attempt, Run
from .runner import Runner
from .wire import Alteration, Located, Plan


def attempts_at(runner: Runner, lesson: Lesson, plan: Plan, located: Located, part: str) -> list[Attempt]:
    """Rows are changed early, as a leak may come before the split; and later if that upsets the split."""
    attempts = []
    for reach in REACHES[REACHES.index(plan.reach) :]:
        alteration = Alteration(located.targets[part], reach, located.numbered, located.strata)
        run = runner.further(lesson, replace(compared(plan, located), alter=alteration), quick=True).result()
        seen = run.observation
        attempts.append(Attempt(reach, run, seen is not None and has_taken(part, located, seen, reach)))
        is_usable = seen and attempts[-1].has_taken and not (plan.finds_sets and is_blind(located, seen))
        if is_usable or run.stopped:
            break
    return attempts


def needs_control(plan: Plan, run: Run) -> bool:
    for part, (*_, last) in run.altered.items():
        own, altered = run.observation, last.run.observation
        if own and altered and (not last.has_taken or has_strayed(own, altered, plan.held_out.get(part, []))):
            return True
    return False


def with_attempts(runner: Runner, lesson: Lesson, plan: Plan) -> Run:
    """The lesson's own run. The altered ones start as soon as it has made its sets."""
    own = runner.own(lesson, plan)
    located = runner.located(lesson, plan) if plan.held_out or plan.finds_sets else None
    if located is None:
        return own.result()
    with ThreadPoolExecutor() as pool:
        started = {
            part: pool.submit(attempts_at, runner, lesson, plan, located, part) for part in located.targets
        }
    if own.result().observation is None:
        return own.result()
    run = replace(own.result(), altered={part: future.result() for part, future in started.items()})
    if needs_control(plan, run):
        return replace(run, control=runner.further(lesson, plan, quick=True).result())
    return run
