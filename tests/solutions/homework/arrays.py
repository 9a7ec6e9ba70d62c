import numpy as np


def scale(train, values):
    spread = np.ptp(train)
    return (np.array(values) - np.min(train)) / spread if spread else np.zeros(len(values))


def confusion(labels, scores, threshold):
    counts = np.bincount(2 * np.array(labels) + (np.array(scores) > threshold), minlength=4)
    return dict(zip(["tn", "fp", "fn", "tp"], counts))


def folds(rows, count):
    return np.array_split(rows, count)


class Voter:
    def __init__(self, k):
        self.k = k

    def fit(self, points, labels):
        self.points, self.labels = np.array(points), np.array(labels)
        return self

    def predict(self, points):
        distances = np.linalg.norm(np.array(points)[:, None] - self.points, axis=2)
        return (self.labels[distances.argsort(1)[:, : self.k]].mean(1) > 0.5).astype(int)
