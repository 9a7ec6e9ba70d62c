from bisect import bisect_right
from fractions import Fraction


def scale(train, values):
    low, *_, high = map(Fraction, sorted(train * 2))
    return tuple((Fraction(value) - low) / (high - low) if high != low else Fraction(0) for value in values)


def confusion(labels, scores, threshold):
    negatives, positives = (sorted(s for s, one in zip(scores, labels) if one == label) for label in (0, 1))
    tn, fn = bisect_right(negatives, threshold), bisect_right(positives, threshold)
    return {"tp": float(len(positives) - fn), "fp": float(len(negatives) - tn), "fn": fn, "tn": tn}


def folds(rows, count):
    if count == 1:
        return (rows,)
    size = (len(rows) + count - 1) // count
    return (rows[:size], *folds(rows[size:], count - 1))


class Voter(dict):
    def __init__(self, k):
        self["k"] = k

    def fit(self, points, labels):
        self["signs"] = [(tuple(point), 2 * label - 1) for point, label in zip(points, labels)]
        return self

    def predict(self, points):
        def lead(point):
            order = sorted(self["signs"], key=lambda one: sum((a - b) ** 2 for a, b in zip(point, one[0])))
            return sum(sign for _, sign in order[: self["k"]])

        return tuple(1.0 if lead(point) > 0 else 0.0 for point in points)
