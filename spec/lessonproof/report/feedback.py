"""What a student reads."""

import textwrap

from ..course.exam import Exam
from ..grading.exam.results import UNCONFINED, Grade, Mistake, Outcome
from ..language.text import Language, printable, say, shorten

IN_FULL = 3  # Mistakes explained in full; more would not fit a screen.
LONGEST_SHOWN = 4000  # Characters of a `reproduce` that are printed unasked.
FAULTY = say("The grader or its machine failed on a check, so this is not a finished grade. Grade it again.")
MORE = say("--verbose explains every failed check.")
PASTE = say("To see it on the smallest input found, paste this at the end of your file and run it:")
CRASHED = say("gave no result")
SAFEGUARDS = {
    "time": say("time"),
    "output": say("output size"),
    "file-size": say("file size"),
    "memory": say("memory"),
    "files": say("files"),
    "network": say("network"),
    "tcp": say("TCP"),
    "signals": say("signals"),
    "processes": say("processes"),
    "file-metadata": say("changing files' permissions and times"),
    "truncate": say("emptying files"),
    "other-sockets": say("UDP, MPTCP and Unix sockets"),
}


def indented(text: str) -> str:
    return textwrap.indent(text, "    ")


def explain(outcome: Outcome, exam: Exam, language: Language, longest: int | None = None) -> str:
    """Explains one failed check. The code to paste is not indented, so that it runs as it stands."""
    rule = exam.rules[outcome.rule]
    title, statement = exam.words(rule.title, language), exam.words(rule.statement, language)
    name = outcome.at_fault or outcome.name
    lines = [f"{name}: {rule.id} {title} [{outcome.id}]"]
    if outcome.crashed:
        lines = [f"{name}: {CRASHED[language]} [{rule.id} {outcome.id}]"]
    elif outcome.status == "failed" and outcome.written and statement.rstrip(".") != title:
        lines.append(indented(textwrap.fill(statement, 110)))
    lines.append(indented(outcome.message))
    if outcome.reproduce and longest is not None and len(outcome.reproduce) > longest:
        lines.append(indented(say("--verbose prints code that shows it; that is long.")[language]))
    elif outcome.reproduce:
        lines += [indented(PASTE[language]), "", outcome.reproduce]
    return printable("\n".join(lines))


def protection_line(grade: Grade, language: Language) -> str:
    def listed(names: list[str]) -> str:
        return ", ".join(SAFEGUARDS[name][language] if name in SAFEGUARDS else name for name in names)

    method = say("none")[language] if grade.confinement == "none" else grade.confinement
    line = f"{say('Protections')[language]} ({method}): {listed(grade.protections)}"
    if grade.gaps:
        line += f". {say('Left open')[language]}: {listed(grade.gaps)}"
    return line


def summary(grade: Grade, seed: int, language: Language, exam: Exam) -> str:
    parts = []
    for part, (earned, possible) in grade.totals("part").items():
        parts.append(f"{exam.part_name(part, language)} {earned}/{possible}")
    lines = [f"{say('Note')[language]}: {note}" for note in grade.notes]
    lines += [*grade.information, protection_line(grade, language)]
    if grade.confinement == "none":
        lines.append(UNCONFINED[language])
    if grade.faulty:
        lines.append(FAULTY[language])
    if grade.lack_of_packages and grade.score < grade.max_score:
        lines.append(grade.lack_of_packages[language])
    for item in exam.manual:
        text = say("{item} is marked by hand, out of {points}.", item=item.name, points=item.points)
        lines.append(text[language])
    lines.append(f"{grade.id}: {grade.score}/{grade.max_score} ({', '.join(parts)}), --seed {seed}")
    return printable("\n".join(lines))


def folded_line(mistake: Mistake, language: Language) -> str:
    checks = ", ".join(outcome.id for outcome in mistake.folded)
    text = say("Mend that first. These failed too, and may follow from it: {checks}", checks=checks)
    return indented(textwrap.fill(text[language], 110))


def in_brief(grade: Grade, exam: Exam, language: Language) -> list[str]:
    if message := grade.unusable:
        return [printable(message)]
    mistakes, lines = grade.mistakes, []
    for mistake in mistakes[:IN_FULL]:
        lines.append(explain(mistake.first, exam, language, LONGEST_SHOWN))
        if mistake.folded:
            lines.append(folded_line(mistake, language))
    for first, _ in mistakes[IN_FULL:]:
        name = first.at_fault or first.name
        lines.append(printable(shorten(f"{name} ({first.rule}): {first.message.splitlines()[0]}", 160)))
    if len(mistakes) > IN_FULL or any(mistake.folded for mistake in mistakes):
        lines.append(MORE[language])
    if grade.unwritten:
        text = say("{names}: not written yet", names=", ".join(grade.unwritten))
        lines.append(text[language])
    return lines + [printable(fault) for fault in grade.faults]


def in_full(grade: Grade, exam: Exam, language: Language) -> list[str]:
    lines = [explain(outcome, exam, language) for outcome in grade.checks if outcome.status != "passed"]
    if grade.output:
        lines.append(printable(f"{say('Printed')[language]}:\n{grade.output.rstrip()}"))
    return lines


def feedback(grade: Grade, exam: Exam, seed: int, language: Language, verbose: bool) -> str:
    lines = in_full(grade, exam, language) if verbose else in_brief(grade, exam, language)
    return "\n".join([*lines, summary(grade, seed, language, exam)])
