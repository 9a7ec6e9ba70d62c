"""The keys that it takes to make the course's lessons true after a new seed, pressed in a pseudo-terminal."""

import os
from itertools import groupby

import pexpect

from lessonproof.lesson.check import Checker, Options
from lessonproof.report.prompt import options_for

from ..timing import LESSONPROOF
from . import course
from .accuracy import Trial, is_right, place_of
from .templates import results


def keys_for(question, truth):
    """For one number: nothing if the first option is right, else `n` up to three times, else it is typed."""
    wanted = truth.text if truth else question.mention.written
    right = [is_right(one.written, wanted) for one in options_for(question)]
    if True in right[:4]:
        return "n" * right.index(True)
    return "k" if truth is None else f"e{wanted.rstrip('’?')}\r"


def script_for(trial, report):
    truths = {place: one for (_, place), one in zip(trial.found(), results(trial.parts))}
    for _, own in groupby(report.open_questions, key=lambda one: one.mention.sentence):
        steps = [keys_for(one, truths.get(place_of(one.mention))) for one in own]
        yield "\t".join(steps).rstrip("\t") + "\r"


def measure_lesson(runner, source, folder, title):
    """Under its own title a lesson finds the pack's ledger, and is held to the pack's rules."""
    old, new = ([[title], *course.render(source, seed)[1:]] for seed in course.SEEDS[:2])
    trial = Trial(runner, folder / source.name, old)
    trial.checker = Checker(runner, Options())
    trial.edit_code(new)
    script = list(script_for(trial, trial.fix()))
    command = ["review", str(trial.path), "--lang", "en", "--no-cache"]
    child = pexpect.spawn(str(LESSONPROOF), command, env=os.environ | {"TERM": "xterm"}, timeout=120)
    for place, pressed in enumerate(script, start=1):
        child.expect_exact(f"({place}/")
        child.send(pressed)
    child.expect(pexpect.EOF)
    pairs = zip(trial.found(), results(new))
    untrue = [(text, truth.text) for (text, _), truth in pairs if not is_right(text, truth.text)]
    errors = [one.rule or str(one.message) for one in trial.check().findings if one.severity == "error"]
    return script, untrue, errors


def measure(runner, scratch):
    for folder in ("no ledger", "own title"):
        (scratch / folder).mkdir()
    (scratch / "no ledger/course.toml").write_text(
        "format = 1\n"
    )  # Or the pack's rule would forbid a new seed.
    for source in course.lessons():
        titles = {"no ledger": "# Deftersiz", "own title": source.read_text("utf-8").partition("\n")[0]}
        for folder, title in titles.items():
            script, untrue, errors = measure_lesson(runner, source, scratch / folder, title)
            print(
                f"{source.stem}, {folder}: {len(script)} sentences, {script.count(chr(13))} by Enter alone, "
                f"{sum(map(len, script))} keys; untrue afterwards: {untrue}; errors: {errors}",
                flush=True,
            )
