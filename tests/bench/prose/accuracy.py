"""What `--fix` and `review` make of stale numbers, and how many wrong ones a check with no history finds."""

import contextlib
import io
import json
import random
import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal

from authoring import Replaying
from lessonproof.commands.check import fix_all
from lessonproof.commands.review import apply_choices, choices_from
from lessonproof.language.numerals import parse_numeral
from lessonproof.lesson.check import Options
from lessonproof.lesson.prose.figures.addresses import Figures
from lessonproof.lesson.prose.figures.figure import Stage
from lessonproof.lesson.prose.respelling import forms_of
from lessonproof.lesson.run.runs import Result as BlockResult
from lessonproof.system.ipynb import Output

from .templates import Code, Result, as_file, prose_of, results

ANY_NUMBER = r"([-+]?[\w.,’]*\w(?:[ -]\w+)*?)"


class Rendered(Replaying):
    """Rendering a template has run its code already."""

    def __init__(self, runner, trial):
        super().__init__(runner, Options())
        self.trial = trial

    def rules(self, *_):
        return ()

    def results(self, lesson):
        blocks = [part for part in self.trial.parts if isinstance(part, Code)]
        # Plain text may be cut into other blocks.
        if [one.source.split() for one in blocks] != [one.code.text.split() for one in lesson.blocks]:
            return self.runner.own(lesson).ended.result().run.as_shown_in(lesson).results
        ran = []
        for block in blocks:
            outputs = [Output("stream", name="stdout", text=block.printed)] if block.printed else []
            if block.displayed and lesson.notebook:
                outputs.append(Output("execute_result", data={"text/plain": block.displayed}))
            ran.append(BlockResult(tuple(outputs), unrounded=block.unrounded, variables=block.variables))
        return ran


class Trial:
    """One lesson in a folder of its own, as its author edits it."""

    def __init__(self, runner, path, parts):
        self.checker, self.path, self.parts = Rendered(runner, self), path, parts
        path.with_suffix(".ledger.toml").unlink(missing_ok=True)
        self.save(parts)

    @property
    def language(self):
        return "en" if ".en." in self.path.name else "tr"

    def save(self, parts):
        self.path.write_text(as_file(parts, self.path.suffix[1:]), "utf-8")

    @contextlib.contextmanager
    def undone(self):
        parts, files = (
            self.parts,
            {path: path.read_bytes() for path in self.path.parent.iterdir() if path.is_file()},
        )
        yield
        self.parts = parts
        for path, content in files.items():
            path.write_bytes(content)

    def check(self):
        return self.checker.check(str(self.path))

    def fix(self):
        with contextlib.redirect_stdout(io.StringIO()):
            return fix_all(self.checker, [self.check()], True, "en")[0]

    def edit_code(self, new):
        """The prose and the output stay as they are now."""
        texts = iter(self.found())

        def piece(one):
            return replace(one, text=next(texts)[0]) if isinstance(one, Result) else one

        self.save(
            [
                replace(then, source=now.source) if isinstance(then, Code) else list(map(piece, then))
                for then, now in zip(self.parts, new)
            ]
        )
        self.parts = new

    def found(self):
        """What stands in the place of each result, with its cell and offset. Other text must not change."""
        content = self.path.read_text("utf-8")
        is_notebook = self.path.suffix == ".ipynb"
        cells = ["".join(cell["source"]) for cell in json.loads(content)["cells"]] if is_notebook else None
        places, position = [], 0
        for cell, part in enumerate(self.parts, start=1):
            if isinstance(part, Code):
                continue
            text, position = (cells[cell - 1], 0) if cells else (content, position)
            pieces = (
                re.escape(one) if isinstance(one, str) else "(.+?)" if one.style == "s" else ANY_NUMBER
                for one in part
            )
            found = re.compile("".join(pieces) + "$", re.MULTILINE).search(text, position)
            assert found, f"{self.path.name}: other text has changed in: {prose_of(part)[:60]}"
            position = found.end()
            places += [
                (one, (cell if cells else None, found.start(group)))
                for group, one in enumerate(found.groups(), 1)
            ]
        return places

    def review(self, report):
        """A script that knows the truth answers the open questions by value."""
        truths = {place: one for (_, place), one in zip(self.found(), results(self.parts))}
        answers = {}
        for question in filter(lambda one: one.is_open, report.questions):
            truth = truths.get(place_of(question.mention))
            if truth is None or truth.is_planted or truth.style == "s":
                answers[question.id] = None
            else:
                answers[question.id] = right_form(question, truth.text) or truth.text.rstrip("’?")
        apply_choices(report, choices_from(answers, [report]))


def place_of(mention):
    return mention.region.cell, mention.region.offset_of(mention.numeral.start)


def is_right(written, truth):
    """A `?` stands for any suffix, before which a last letter may soften."""
    written, truth = (
        one.lower().replace("-0", "0") if float_is_zero(one) else one.lower() for one in (written, truth)
    )
    return (
        written == truth
        or (truth.endswith("?") and written.startswith(truth[:-2]))
        or rounds_to(written, truth)
    )


def rounds_to(written, truth):
    """A number that was confirmed with all the digits of its figure follows with those that it shows now."""
    pair = [re.match(r"-?\d+(?:[.,]\d+)?(?![\d.,])", one) for one in (written, truth)]
    if not all(pair) or len(pair[0][0]) == len(pair[1][0]):
        return False
    ours, right = (Decimal(one[0].replace(",", ".")) for one in pair)
    return ours == right or (len(str(ours)) > len(str(right)) and ours.quantize(right) == right)


def float_is_zero(text):
    return not re.search("[1-9]", text)


def right_form(question, truth, choices=None):
    forms = (form for one in choices or question.choices for form in forms_of(question.mention, one.text))
    return next((form for form in forms if is_right(form, truth)), None)


def tally(trial, before, report, printed=frozenset()):
    """`before` is what stood in the place of each result before the fix."""
    counts, asked = Counter(), {place_of(one.mention): one for one in report.questions if one.is_open}
    counts["questions"] = len(asked)
    for slot, (old, (text, place), truth) in enumerate(
        zip(before, trial.found(), results(trial.parts), strict=True)
    ):
        if text != old and not is_right(text, truth.text):
            counts["wrong"] += 1
            print(f"  WRONG in {trial.path.name}: {old} became {text}, not {truth.text}")
        counts["written"] += text != old
        if truth.style == "s" or is_right(old, truth.text):
            continue
        question = asked.get(place)
        outcomes = {
            "stale": True,
            "followed": text != old and not question,
            "silent": text == old and not question,
            "first": question and question.choices and right_form(question, truth.text, question.choices[:1]),
            "offered": question and right_form(question, truth.text),
        }
        kinds = ["word "] if truth.style == "w" else ["", "printed "] if slot in printed else [""]
        counts.update(kind + name for kind in kinds for name, holds in outcomes.items() if holds)
    return counts


def after_an_edit(trial, new, printed=frozenset()):
    before = [text for text, _ in trial.found()]
    trial.edit_code(new)
    report = trial.fix()
    return tally(trial, before, report, printed), report


def quoting_printed(versions, language):
    """The results that say the number in one place of the output, in every version."""

    def places(parts, result):
        text = result.text.partition("’")[0]
        text = text.replace(".", "").replace(",", ".") if language == "tr" else text.replace(",", "")
        if not re.fullmatch(r"[-+]?[0-9.]+", text):
            return set()
        output = " ".join(one.printed + one.displayed for one in parts if isinstance(one, Code))
        reach = 0.55 * 10 ** -len(text.partition(".")[2])
        numbers = enumerate(map(float, re.findall(r"-?[0-9]+(?:\.[0-9]+)?", output)))
        return {
            place
            for place, one in numbers
            if min(abs(one * scale - float(text)) for scale in (1, 100)) <= reach
        }

    slots = zip(*map(results, versions))
    return {slot for slot, own in enumerate(slots) if set.intersection(*map(places, versions, own))}


def mistyped(text, chance):
    """One of its digits is another. A leading zero is not a digit that anyone gets wrong."""
    first = 2 if re.match(r"[-+]?0[.,]", text) else 0
    place = chance.choice([place for place, char in enumerate(text) if char.isdigit() and place >= first])
    digits = "0123456789" if text[:place].strip("+-") else "123456789"
    return text[:place] + chance.choice(digits.replace(text[place], "")) + text[place + 1 :]


def swapped(text, parts, language):
    """Another figure of its row or column, as the training recall for the test's. None if it quotes none."""
    figures = Figures(
        [Stage(one.source, one.printed + one.displayed) for one in parts if isinstance(one, Code)]
    )
    numeral, chance = parse_numeral(text, language), random.Random(text)
    printed = [one for one in figures.all if one.origin == "printed"]
    quoted = [
        (one, scale) for one in printed for scale in (1, 100) if numeral and numeral.fits(one.value * scale)
    ]
    if len(quoted) != 1:
        return None
    ((figure, scale),) = quoted
    like = [
        one
        for one in figures.mates_of(figure)
        if one.whole == figure.whole and 0.1 < abs(one.value / (figure.value or 1)) < 10
    ]
    texts = sorted({numeral.respell(one.value * scale) for one in like} - {text})
    return chance.choice(texts) if texts else None


def replaced(parts, results_by_id):
    return [
        part if isinstance(part, Code) else [results_by_id.get(id(one), one) for one in part]
        for part in parts
    ]


def doubted(report):
    asked = (one for one in report.questions if one.is_open or str(one.why).count("has no source"))
    return {place_of(one.mention) for one in asked}


def with_no_history(trial, others):
    """`others` are the lesson for other seeds: a number that is the same in all of them is no result."""
    parts, report, chance = trial.parts, trial.check(), random.Random(1)
    warnings = [
        one
        for one in report.findings
        if one.kind in ("mistyped", "no-source", "suffix", "direction", "question")
    ]
    counts = Counter(numerals=sum(report.counts("numerals").values()), warnings=len(warnings))
    for slot, (result, *rest) in enumerate(zip(results(parts), *map(results, others))):
        if result.style in "sw" or all(other.text == result.text for other in rest):
            continue
        # The suffix is left out, as a misfit would give the number away.
        text = result.text.partition("’")[0]
        for kind, wrong in (
            ("typos", mistyped(text, chance)),
            ("swaps", swapped(text, parts, trial.language)),
        ):
            if wrong:
                trial.save(replaced(parts, {id(result): Result(wrong, "0")}))
                counts[kind] += 1
                counts[f"{kind} caught"] += trial.found()[slot][1] in doubted(trial.check())
    return counts
