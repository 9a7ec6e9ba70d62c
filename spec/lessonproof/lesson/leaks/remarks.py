"""What the findings about sets and leaks share."""

from dataclasses import dataclass

from ...language.text import Message, say
from ..model.document import Lesson
from ..model.findings import Finding, Severity, finding_at
from ..run.child.events import At


def set_name(part: str) -> Message:
    names = {"train": say("training set"), "validation": say("validation set"), "test": say("test set")}
    return names.get(part) or say("set `{part}`", part=part)


@dataclass(frozen=True)
class Remark:
    """A finding about the code. It names its place by number, so it can be kept while the prose changes."""

    severity: Severity
    message: Message
    at: At | None
    rule: str | None = None
    kind: str = "broken-rule"

    def finding_in(self, lesson: Lesson) -> Finding:
        if self.at is None:
            return Finding(self.severity, self.message, rule=self.rule, kind=self.kind)
        code, line = lesson.blocks[self.at[0]].code, self.at[1]
        return finding_at(self.severity, self.message, code, code.start_of(line), self.rule, kind=self.kind)
