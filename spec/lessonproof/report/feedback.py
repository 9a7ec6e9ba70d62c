"""What a student reads."""

import textwrap
from collections import defaultdict

from ..grading.exam.results import Grade, Outcome
from ..language.messages import say
from ..language.text import Language, printable, shorten
from ..pack.loader import Pack

IN_FULL = 3  # Failures explained in full; more would not fit a screen.
UNCONFINED = say("No confinement here: the code could read and write your files and use the network.")
FAULTY = say("The grader itself failed on a check, so this score may be too low.")
MORE = say("--verbose explains every failed check.")


def explain(outcome: Outcome, pack: Pack, language: Language) -> str:
    rule = pack.rules[outcome.rule]
    head = f"{outcome.name}: {rule.id} {rule.title[language]} [{outcome.id}]"
    statement = textwrap.fill(pack.words(rule.statement, language), 110)
    body = outcome.message if outcome.status != "failed" else f"{statement}\n{outcome.message}"
    return printable(f"{head}\n{textwrap.indent(body, '    ')}")


def summary(grade: Grade, seed: int, language: Language) -> str:
    parts = ", ".join(
        f"{part} {earned}/{possible}" for part, (earned, possible) in grade.totals("part").items()
    )
    lines = [f"{say('Note')[language]}: {note}" for note in grade.notes] + grade.information
    lines.append(f"{say('Protections')[language]} ({grade.confinement}): {', '.join(grade.protections)}")
    lines += [UNCONFINED[language]] * (grade.confinement == "none") + [FAULTY[language]] * grade.faulty
    lines.append(f"{grade.id}: {grade.score}/{grade.max_score} ({parts}), --seed {seed}")
    return printable("\n".join(lines))


def failures(grade: Grade, pack: Pack, language: Language) -> list[str]:
    """The first failure of each name. The checks of a name go from its simplest part to the whole."""
    by_name = defaultdict(list)
    for outcome in grade.checks:
        if outcome.status in ("failed", "error"):
            by_name[outcome.name].append(outcome)
    messages = {outcome.message for outcome in grade.checks}
    if len(messages) == 1 and len(by_name) > 1:  # The file itself could not be used.
        return [printable(messages.pop())]
    lines, room, cut = [], IN_FULL, False
    for name, (first, *others) in by_name.items():
        if room and "\n" in first.message:
            room -= 1
            lines.append(explain(first, pack, language))
            if others:
                also = ", ".join(f"{outcome.rule} {outcome.id}" for outcome in others)
                lines.append(f"    {say('also failed')[language]}: {also}")
        else:
            rules = ", ".join(dict.fromkeys(outcome.rule for outcome in (first, *others)))
            lines.append(printable(shorten(f"{name} ({rules}): {first.message.splitlines()[0]}", 160)))
        cut |= "\n" in first.message and (bool(others) or "\n" not in lines[-1])
    return lines + [MORE[language]] * cut


def feedback(grade: Grade, pack: Pack, seed: int, language: Language, verbose: bool) -> str:
    if verbose:
        lines = [explain(outcome, pack, language) for outcome in grade.checks if outcome.status != "passed"]
        lines += [printable(f"{say('Printed')[language]}:\n{grade.output.rstrip()}")] * bool(grade.output)
    else:
        lines = failures(grade, pack, language)
    return "\n".join([*lines, summary(grade, seed, language)])
