"""k-NN and the SVM are graded where an assignment names them."""

import pytest

from catalogue import edited, grader, raises
from lessonproof.course.exam import CourseCopy

COURSE = (
    'format = 1\nextends = "m27"\n[assignment.hw]\npoints = { Neighbours = 20, SupportVectorMachine = 30 }'
)
WORK = """
from itertools import combinations_with_replacement
import numpy as np

NUMBERS = ["ort_tuketim", "oynaklik", "hane", "memnuniyet", "donem", "sifir_okuma", "kisi_basi"]
REGIONS = ["kuzey", "guney", "dogu", "bati", "merkez"]

def table(rows):
    return np.array([[*map(row.get, NUMBERS), *(row["bolge"] == one for one in REGIONS)] for row in rows])

class Scaled:
    def learn(self, train):
        self.mean, self.spread = table(train).mean(0), table(train).std(0)
        self.spread[self.spread < 1e-12] = 1
        self.labels = np.array([row["supheli"] for row in train])

    def scaled(self, rows):
        return (table(rows) - self.mean) / self.spread

class Neighbours(Scaled):
    def __init__(self, k):
        self.k = k

    def fit(self, train):
        self.learn(train)
        self.points = self.scaled(train)
        return self

    def predict_proba(self, rows):
        distances = ((self.scaled(rows)[:, None] - self.points) ** 2).sum(2)
        return self.labels[distances.argsort(1)[:, : self.k]].mean(1)

class SupportVectorMachine(Scaled):
    def __init__(self, penalty, degree):
        self.penalty, self.degree = penalty, degree

    def expanded(self, rows):
        columns = [np.ones(len(rows)), *self.scaled(rows).T]
        return np.array([np.prod(some, 0) for some in combinations_with_replacement(columns, self.degree)]).T

    def fit(self, train):
        self.learn(train)
        points = self.expanded(train) * (2 * self.labels - 1)[:, None]
        duals, self.weights, worst = np.zeros(len(train)), np.zeros(points.shape[1]), 1
        while worst > 0.01:
            worst = 0
            for place in reversed(range(len(train))):
                short = 1 - points[place] @ self.weights
                best = duals[place] + short / (points[place] @ points[place])
                step = np.clip(best, 0, self.penalty) - duals[place]
                duals[place] += step
                self.weights += step * points[place]
                worst = max(worst, abs(short) * (abs(step) > 1e-15))
        return self

    def decision_function(self, rows):
        return self.expanded(rows) @ self.weights
"""


def graded(source, seed=1):
    with grader(source, seed, course=CourseCopy("course.toml", COURSE, "hw")) as examiner:
        list(map(examiner.outcome, examiner.names))
        return examiner.grade()


def test_other_code_than_the_references_earns_the_assignments_points():
    assert graded(WORK).totals("name") == {"Neighbours": (20, 20), "SupportVectorMachine": (30, 30)}


@pytest.mark.sweep
def test_a_mistake_in_either_is_told_with_code_to_paste():
    wrong = edited(WORK, ("** 2).sum(2)", "** 4).sum(2)"), ("0, self.penalty)", "0, self.penalty / 2)"))
    mistakes = [mistake.first for mistake in graded(wrong).mistakes]
    assert [one.rule for one in mistakes] == ["M27-KNN", "M27-SVM"]
    assert all(raises(wrong + one.reproduce) and not raises(WORK + one.reproduce) for one in mistakes)
