"""The keys that it takes to make the course's lessons true after a new seed, pressed in a pseudo-terminal."""

import os
from collections import Counter
from itertools import groupby

import pexpect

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


def measure(runner, scratch):
    (scratch / "course.toml").write_text("format = 1\n")  # Or the pack's rule would forbid a new seed.
    for source in course.lessons():
        old, new = (course.render(source, seed) for seed in course.SEEDS[:2])
        trial = Trial(runner, scratch / source.name, old)
        trial.edit_code(new)
        script = list(script_for(trial, trial.fix()))
        command = ["review", str(trial.path), "--lang", "en"]
        child = pexpect.spawn(str(LESSONPROOF), command, env=os.environ | {"TERM": "xterm"}, timeout=120)
        for place, pressed in enumerate(script, start=1):
            child.expect_exact(f"({place}/")
            child.send(pressed)
        child.expect(pexpect.EOF)
        pairs = zip(trial.found(), results(new))
        untrue = [(text, truth.text) for (text, _), truth in pairs if not is_right(text, truth.text)]
        plain = Counter(script)["\r"]
        print(
            f"{source.stem}: {len(script)} sentences, {plain} by Enter alone, {sum(map(len, script))} keys; "
            f"exit status {child.wait()}; untrue afterwards: {untrue}"
        )
