"""What a rule may ask of a lesson, as `lesson.NAME`. Each fact notes the line that it comes from."""

import re

from ...language.text import say
from ..leaks.altered_runs import Leak
from ..leaks.leak_check import FirstSplit, LeakReport
from ..model.document import Lesson
from ..run.child.events import At
from ..run.sources import sources_of
from ..seeds.literals import find_seeds
from .class_at import class_at
from .no_value import Broken, NotJudged, NotThere


class Leaks(list[Leak]):
    def __init__(self, leaks: list[Leak], facts: "Facts") -> None:
        super().__init__(leaks)
        self._facts = facts
        facts.leaks_read = leaks

    @property
    def learning(self) -> "Leaks":
        return Leaks([leak for leak in self if leak.kind != "choosing"], self._facts)

    @property
    def choosing(self) -> "Leaks":
        return Leaks([leak for leak in self if leak.kind == "choosing"], self._facts)


class Seeds(list[int]):
    """The seeds that are written in the code. One that it works out, as `SEED + 1`, puts `==` in doubt."""

    def __init__(self, seeds: list[int], doubts: list[NotJudged], facts: "Facts") -> None:
        super().__init__(dict.fromkeys(seeds))
        self._doubts, self._facts = doubts, facts

    def __eq__(self, other: object) -> bool:
        self._facts.doubts += self._doubts
        return list(self) == other


class Facts:
    def __init__(self, lesson: Lesson, report: LeakReport) -> None:
        self.sources, self.lesson, self.report = sources_of(lesson), lesson, report
        # The place of each fact that the rule has read, with its value.
        self.places: list[tuple[At, object]] = []
        self.leaks_read: list[Leak] | None = None
        # With a doubt, a rule can still be broken, but it cannot be said to hold.
        self.doubts: list[NotJudged] = []

    def note_obstacles(self) -> None:
        self.doubts += map(NotJudged, self.report.obstacles)

    @property
    def seeds(self) -> Seeds:
        chance, written = self.report.chance, find_seeds(self.sources, ())
        if chance.unseeded_at:
            raise Broken(say("this line draws random numbers with no seed"), chance.unseeded_at)
        if self.report.is_lost:
            self.note_obstacles()
        if chance.doubt:
            self.doubts.append(NotJudged(chance.doubt))
        found = [((seed.block, seed.line), seed.value) for seed in written]
        values, unwritten = {seed.value for seed in written}, []
        for given in chance.seedings:
            numbers = (one for one in given.numbers if isinstance(one, int))
            unwritten += [(given.at, one) for one in numbers if one not in values]
        if not found and not unwritten:
            raise NotThere(say("it draws no random numbers"))
        self.places += found or unwritten
        doubts = [
            NotJudged(say("it also uses the seed {seed}, which it works out", seed=seed), at)
            for at, seed in (unwritten if found else ())
        ]
        return Seeds([seed for _, seed in found or unwritten], doubts, self)

    def split(self) -> FirstSplit:
        first = self.report.first_split
        if first is None:
            self.note_obstacles()
            raise NotThere(say("it does not split its rows into sets"))
        self.places.append((first.at, None))
        return first

    @property
    def sizes(self) -> list[int]:
        return self.split().sizes

    def require_held_out_rows(self) -> None:
        self.note_obstacles()
        if not self.report.holds_rows_out:
            raise NotThere(say("it holds no rows out"))

    @property
    def leaks(self) -> Leaks:
        self.require_held_out_rows()
        return Leaks(self.report.leaks, self)

    @property
    def learns_from(self) -> list[str]:
        self.require_held_out_rows()
        if at := self.report.learns_from_validation_at:
            self.places.append((at, None))
        return ["train", "validation"] if at else ["train"]

    def class_at(self, threshold: float) -> int:
        if self.report.is_lost:
            raise NotJudged(self.report.obstacles[0])
        code = "\n".join(self.sources)
        calls_predict = ".predict(" in code and not re.search(r"def predict\(", code)
        decided, at = class_at(threshold, self.report.cuts, calls_predict)
        self.places.append((at, None))
        return decided

    @property
    def has_course_sets(self) -> bool:
        answer = self.split().has_course_sets
        if not isinstance(answer, bool):
            raise NotThere(answer)
        return answer
