"""A term, in any order: no decision of a person is lost, and no student gets another's grade."""

import contextlib
import csv
import io
import itertools
import os
import tempfile
import zipfile

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from lessonproof.classroom import out_folder, store
from lessonproof.grading.exam.terms import Terms
from quick_class import quick_class

NAMES = {1: "Al Ak", 2: "Su Er", 3: "Ece Öz", 4: "Ece Oz"}
STUDENTS = st.sampled_from(list(NAMES))
GRADE_AND_WORKSHEET = ("--part", "data", "--gradebook", "export.csv")
TITLES = ["Identifier", "Full name", "Grade", "Maximum grade", "Feedback comments"]


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = contextlib.ExitStack()
        self.quick = self.stack.enter_context(
            quick_class(self.stack.enter_context(tempfile.TemporaryDirectory()))
        )
        self.clock = itertools.count(10**9, 60)
        self.passed, self.marks = {}, {}
        self.cells, self.comments = dict.fromkeys(NAMES, ""), dict.fromkeys(NAMES, "")  # In the LMS.
        self.decided = set()  # Whose cell a person has changed.
        self.uploaded = set()  # Whose cell holds our latest grade.
        self.offered = {}  # The latest grade that we may have written for each.
        self.reported = None  # The scores of the last run that ended.
        self.marks_were_given = False

    def teardown(self):
        self.stack.close()

    def earned(self, student):
        return self.marks.get(
            student, sum(self.quick.points(self.passed[student], Terms(1, parts=("data",))))
        )

    @initialize(with_comments=st.booleans())
    def begin(self, with_comments):
        self.titles = TITLES if with_comments else TITLES[:-1]
        self.hand_in(1, 1)
        self.hand_in(2, 2)
        self.grade(upload=True)

    @rule(student=STUDENTS, passed=st.integers(0, 5))
    def hand_in(self, student, passed):
        self.passed[student] = passed
        self.quick.write(
            f"class/{NAMES[student]}_{student}_assignsubmission_file/a.py", f"{passed} {student}"
        )
        if student in self.marks:  # The instructor looks at the new work, and keeps the mark.
            self.add_a_mark(student, self.marks[student])

    @rule(by=st.integers(-1, 1))
    def mend_a_check(self, by):
        self.quick.mended = by

    @rule(student=STUDENTS, points=st.integers(0, 20))
    def add_a_mark(self, student, points):
        if student in self.passed:
            self.marks[student] = points
            rows = [
                f"{NAMES[one]},total,{n},For {one}. On {self.passed[one]}" for one, n in self.marks.items()
            ]
            self.quick.write("marks.csv", "\n".join(["id,item,points,comment", *rows]))

    @rule(student=STUDENTS, points=st.integers(0, 20))
    def edit_a_cell(self, student, points):
        # Typing the very grade that we last offered cannot be told from uploading it.
        if str(points) not in (self.cells[student], *self.offered.get(student, ())):
            self.cells[student] = str(points)
            self.decided.add(student)

    @rule(student=st.sampled_from([1, 2]))
    def lower_a_grade_and_put_it_back_on_appeal(self, student):
        old = self.cells[student]
        self.hand_in(student, 0)
        self.grade(upload=True)
        self.edit_a_cell(student, int(old))
        self.grade(upload=False)

    def run(self):
        text = io.StringIO()
        rows = [[f"Participant {one}", NAMES[one], self.cells[one], 20, self.comments[one]] for one in NAMES]
        csv.writer(text).writerows(row[: len(self.titles)] for row in [TITLES, *rows])
        self.quick.write("export.csv", text.getvalue())
        os.utime("export.csv", (0, next(self.clock)))
        marks = ["--marks", "marks.csv"] if self.marks and not self.marks_were_given else []
        status, printed = self.quick.grade(*GRADE_AND_WORKSHEET, *marks)
        self.marks_were_given |= bool(marks) and status == 0
        return status, printed

    @precondition(lambda self: self.reported)
    @rule(writes=st.integers(0, 14))
    def interrupt(self, writes):
        left = itertools.count(writes, -1)

        def until_interrupted(write):
            def call(*arguments):
                if next(left) == 0:
                    raise KeyboardInterrupt
                write(*arguments)

            return call

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(out_folder, "write_atomically", until_interrupted(out_folder.write_atomically))
            patch.setattr(store, "write_json", until_interrupted(store.write_json))
            status, printed = self.run()
        assert status in (0, 130), printed
        for one in self.passed:
            self.offered.setdefault(one, set()).add(str(self.earned(one)))
        self.uploaded = {one for one in self.uploaded if self.cells[one] == str(self.earned(one))}
        if status == 0:
            self.reported = {NAMES[one]: self.earned(one) for one in self.passed}

    @rule(upload=st.booleans())
    def grade(self, upload):
        status, printed = self.run()
        assert status == 0, printed
        results, earned = self.quick.results(), {NAMES[one]: self.earned(one) for one in self.passed}
        assert {one["id"]: one["score"] for one in results["submissions"]} == earned
        if self.reported:
            changed = {name for name in earned if earned[name] != self.reported.get(name)}
            assert {one["student"] for one in results["changes"]} == changed
        self.reported = earned
        self.check_feedback()
        kept = {one["student"] for one in results["attention"] if one["kind"] == "cell_kept"}
        for student, row in zip(NAMES, self.quick.table("gradebook.csv"), strict=True):
            self.check_row(student, row["Grade"], NAMES[student] in kept)
            if student in self.passed and row["Grade"] != self.cells[student]:
                self.offered[student] = {row["Grade"]}
                self.uploaded.discard(student)
                if upload:
                    self.uploaded.add(student)
            if upload:
                self.cells[student], self.comments[student] = row["Grade"], row.get("Feedback comments", "")

    def check_row(self, student, cell, is_listed):
        if student not in self.passed:
            assert cell == self.cells[student]
            return
        right = str(self.earned(student))
        if student in self.decided:
            assert cell == self.cells[student]
        elif student in self.uploaded or not self.cells[student]:
            assert cell == right
        assert cell in (right, self.cells[student]) and is_listed == (cell != right)

    def check_feedback(self):
        with zipfile.ZipFile(self.quick.out / "feedback.zip") as archive:
            for student in self.passed:
                page = archive.read(
                    f"{NAMES[student]}_{student}_assignsubmission_file/feedback.html"
                ).decode()
                assert f"<span>{NAMES[student]}</span> <b>{self.earned(student)}<" in page
                assert [one for one in NAMES if f"For {one}." in page] == [student] * (student in self.marks)


TestTerm = Term.TestCase
TestTerm.settings = settings(
    max_examples=12,
    stateful_step_count=20,
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.generate],
)
