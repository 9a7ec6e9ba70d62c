import heapq
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from math import dist


def scale(train, values):
    low, spread = min(train), max(train) - min(train)
    return (spread and (value - low) / spread for value in values)


def confusion(labels, scores, threshold):
    counts = Counter(tp=0, fp=0, fn=0, tn=0)
    counts.update(
        "ft"[label == (score > threshold)] + "np"[score > threshold] for label, score in zip(labels, scores)
    )
    return counts


def folds(rows, count):
    stream = iter(rows)
    for place in range(count):
        yield tuple(islice(stream, len(rows[place::count])))


@dataclass
class Voter:
    k: int
    known: tuple = ()

    def fit(self, points, labels):
        self.known = tuple(zip(points, labels))
        return self

    def vote(self, point):
        votes = Counter(
            label for _, label in heapq.nsmallest(self.k, self.known, lambda one: dist(one[0], point))
        )
        return max((0, 1), key=votes.__getitem__)

    def predict(self, points):
        return map(self.vote, points)
