"""How many stale numbers `--fix` makes right, and how many wrong ones a check with no history finds."""

import contextlib
import io
import json
import random
import re
import subprocess
from collections import Counter
from dataclasses import replace

from lessonproof.commands.check import fix_all
from lessonproof.lesson.check import Checker, Options

from .templates import Code, Result, as_file, prose_of

ANY_NUMBER = r"([-+]?[\w.,’]*\w(?: \w+)??)"


def located(path, parts):
    """What stands in the place of each result, with its cell and line. Any other change is a fault."""
    content = path.read_text("utf-8")
    cells = (
        ["".join(cell["source"]) for cell in json.loads(content)["cells"]]
        if path.suffix == ".ipynb"
        else None
    )
    position = 0
    for cell, part in enumerate(parts, start=1):
        if isinstance(part, Code):
            continue
        text, position = (cells[cell - 1], 0) if cells else (content, position)
        pattern = "".join(ANY_NUMBER if isinstance(piece, Result) else re.escape(piece) for piece in part)
        found = re.compile(pattern + "$", re.MULTILINE).search(text, position)
        if found is None:
            print(f"  WRONG in {path.name}: other text has changed in: {prose_of(part)[:60]}")
            yield from (None for piece in part if isinstance(piece, Result))
            continue
        position = found.end()
        for group, written in enumerate(found.groups(), start=1):
            yield written, cell if cells else None, text.count("\n", 0, found.start(group)) + 1


def results(parts):
    return [
        piece for part in parts if not isinstance(part, Code) for piece in part if isinstance(piece, Result)
    ]


def is_named(report, written, cell, line):
    quoted = re.compile(rf"(?<![\w.,]){re.escape(written.partition('’')[0])}(?![.,]?\d)")
    return any(
        (finding.cell, finding.line) == (cell, line)
        and quoted.search(str(finding.message).partition(": ")[0])
        for finding in report.findings
        if finding.severity != "note"
    )


def is_right(written, truth):
    """A `?` stands for any suffix, before which a last letter may soften."""
    return written == truth or (truth.endswith("?") and written.lower().startswith(truth[:-2]))


def commit(path):
    for command in (
        "init -q",
        "add -A",
        "-c user.name=bench -c user.email=bench@example.org commit -qm old --allow-empty",
    ):
        subprocess.run(["git", *command.split()], cwd=path.parent, check=True)


def after_a_new_seed(runner, path, old, new, with_git):
    """The prose is the old seed's and the code the new one's. With git the output is the new one's too."""
    suffix = path.suffix[1:]
    path.with_name(f"{path.name}.pending.toml").unlink(missing_ok=True)
    if with_git:
        path.write_text(as_file(old, suffix), "utf-8")
        commit(path)
    edited = [
        (now if with_git else replace(then, source=now.source)) if isinstance(then, Code) else then
        for then, now in zip(old, new)
    ]
    path.write_text(as_file(edited, suffix), "utf-8")
    checker = Checker(runner, Options(since="HEAD" if with_git else None))
    with contextlib.redirect_stdout(io.StringIO()):
        fix_all(checker, [checker.check(str(path))], True, "en")
    report = Checker(runner, Options()).check(str(path))  # What is left must still be named without history.
    counts = Counter()
    for then, now, place in zip(results(old), results(new), located(path, old), strict=True):
        if now.style == "s":
            continue
        kind = "words " if now.style == "w" else ""
        counts[f"{kind}stale"] += then.text != now.text
        if place is None or (place[0] != then.text and not is_right(place[0], now.text)):
            counts["wrong"] += 1
            print(f"  WRONG in {path.name}: {then.text} became {place}, not {now.text}")
        elif then.text != now.text:
            outcome = "fixed" if place[0] != then.text else "named" if is_named(report, *place) else "missed"
            counts[kind + outcome] += 1
    return counts


def mistyped(text, chance):
    """One of its digits is another. A leading zero is not a digit that anyone gets wrong."""
    first = 2 if re.match(r"[-+]?0[.,]", text) else 0
    place = chance.choice([place for place, char in enumerate(text) if char.isdigit() and place >= first])
    digits = "0123456789" if text[:place].strip("+-") else "123456789"
    return text[:place] + chance.choice(digits.replace(text[place], "")) + text[place + 1 :]


def swapped(text, others, chance):
    alike = [
        other for other in others if other != text and re.sub(r"\d", "0", other) == re.sub(r"\d", "0", text)
    ]
    return chance.choice(alike) if alike else None


def with_no_history(runner, path, parts, others):
    """`others` are the lesson for other seeds: a number that is the same in all of them is no result."""

    def check(parts):
        path.write_text(as_file(parts, path.suffix[1:]), "utf-8")
        return Checker(runner, Options()).check(str(path))

    path.with_name(f"{path.name}.pending.toml").unlink(missing_ok=True)
    report, chance = check(parts), random.Random(1)
    false = [one for one in report.findings if one.severity != "note" and one.line]
    counts = Counter(numerals=sum(report.counts("numerals").values()), warnings=len(false))
    varying = [
        (place, result)
        for place, (result, *rest) in enumerate(zip(results(parts), *map(results, others)))
        if result.style not in "sw" and any(other.text != result.text for other in rest)
    ]
    numerals = [result.text.partition("’")[0] for _, result in varying]
    for (place, result), numeral in zip(varying, numerals):
        for kind, wrong in (
            ("typos", mistyped(numeral, chance)),
            ("swaps", swapped(numeral, numerals, chance)),
        ):
            if wrong:
                # The suffix is left out, as a misfit would give the number away.
                changed = [
                    part
                    if isinstance(part, Code)
                    else [Result(wrong, "0") if one is result else one for one in part]
                    for part in parts
                ]
                report = check(changed)
                counts[kind] += 1
                counts[f"{kind} caught"] += is_named(report, *list(located(path, changed))[place])
    return counts
