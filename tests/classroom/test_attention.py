"""A low score that may not be the student's own goes to a person."""

from lessonproof.classroom.attention import judged
from lessonproof.classroom.roster import Student
from lessonproof.classroom.store import TaskResult
from lessonproof.grading.exam.results import Grade, Outcome


def failed(message="", written=True):
    return Grade("a", 0, 1, [Outcome("c", "R", "p", "failed", message, "f", 0, 1, written)])


def test_a_starter_beside_online_text_is_in_doubt_and_real_work_is_not():
    student = Student("a", "a", wrote_online=True)
    assert judged(student, TaskResult(failed(written=False))).attention.kind == "doubt"
    assert judged(student, TaskResult(failed())).attention is None
