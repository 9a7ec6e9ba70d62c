"""A lesson whose code prints what the test says, with the real check, fix and review, and no process."""

import re

from lessonproof.commands.review import apply_choices, choices_from
from lessonproof.lesson.check import Checker, Options, Runs
from lessonproof.lesson.fix.saving import LessonFiles
from lessonproof.lesson.run.child.messages import Observation
from lessonproof.lesson.run.runner import Runner
from lessonproof.lesson.run.runs import Result, Run
from lessonproof.system.ipynb import Output


class Replaying(Checker):
    """The real check, but what the code gives comes from `results`."""

    def start(self, opened):
        return None

    def runs(self, opened, lesson):
        yield from ()
        return Runs(Run(tuple(self.results(lesson)), Observation()))


class Printing(Replaying):
    """Each block is `print('''TEXT''')`, so its run is read off its code."""

    def results(self, lesson):
        for block in lesson.blocks:
            text = re.search(r"(?s)'''(.*)'''", block.code.text)[1] + "\n"
            values = [("", float(number)) for number in re.findall(r"-?[0-9]+(?:\.[0-9]+)?", text)]
            yield Result((Output("stream", name="stdout", text=text),), unrounded=values)


class Author:
    def __init__(self, folder, output, prose, name="lesson.md"):
        self.path, self.ledger = folder / name, (folder / name).with_suffix(".ledger.toml")
        self.ledger.unlink(missing_ok=True)
        self.path.write_text(
            f"```python\nprint('''{output}''')\n```\n\n```text\n{output}\n```\n\n{prose}\n", "utf-8"
        )

    @property
    def prose(self):
        return self.path.read_text("utf-8").rpartition("```\n\n")[2].rstrip("\n")

    def edit(self, pattern, new):
        text, count = re.subn(pattern, lambda _: new, self.path.read_text("utf-8"), count=1, flags=re.DOTALL)
        assert count
        self.path.write_text(text, "utf-8")
        return self

    def prints(self, output):
        return self.edit("(?<=''').*(?=''')", output)

    def reruns(self, output):
        """As Jupyter does, so that the old output is gone."""
        return self.prints(output).edit("(?<=```text\n).*?(?=\n```)", output)

    def writes(self, prose):
        return self.edit(re.escape(self.prose) + r"\n\Z", prose + "\n")

    def check(self):
        return Printing(Runner(), Options()).check(str(self.path))

    def fix(self):
        report = self.check()
        LessonFiles(report, report.lesson).save(report.outcomes)
        return self.check()

    def asked(self):
        """After a fix: each open question's number, and the texts on offer."""
        return [
            (one.mention.written, [choice.text for choice in one.choices])
            for one in self.fix().open_questions
        ]

    def warned(self):
        return [str(one.message) for one in self.check().findings if one.severity == "warning"]

    def accepts(self, only=None):
        """Enter on every sentence, or on these numbers."""
        report = self.check()
        questions = report.open_questions or report.questions
        questions = [one for one in questions if only is None or one.mention.written in only]
        assert apply_choices(report, {one: one.choices[0] for one in questions}) == []
        return self

    def answers(self, *texts):
        report = self.check()
        ids = [one.id for one in report.open_questions or report.questions]
        return apply_choices(report, choices_from(dict(zip(ids, texts, strict=True)), [report]))
