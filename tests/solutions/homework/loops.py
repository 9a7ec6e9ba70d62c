def scale(train, values):
    low = high = train[0]
    for value in train:
        low, high = min(low, value), max(high, value)
    if low == high:
        return [0] * len(values)
    factor = 1 / (high - low)
    return [value * factor - low * factor for value in values]


def confusion(labels, scores, threshold):
    counts = {"tn": 0, "fn": 0, "fp": 0, "tp": 0}
    for place in range(len(labels)):
        if scores[place] > threshold:
            counts["tp" if labels[place] == 1 else "fp"] += 1
        else:
            counts["fn" if labels[place] == 1 else "tn"] += 1
    return counts


def folds(rows, count):
    left, made = list(rows), []
    while count:
        size = -(-len(left) // count)
        made.append([left.pop(0) for _ in range(size)])
        count -= 1
    return made


class Voter:
    def __init__(self, k):
        self.k = k

    def fit(self, points, labels):
        self.points, self.labels = points, labels
        print("fitted")
        return self

    def predict(self, points):
        found = []
        for point in points:
            squares = [sum((a - b) ** 2 for a, b in zip(point, other)) for other in self.points]
            votes = [label for _, label in sorted(zip(squares, self.labels))[: self.k]]
            found.append(votes.count(1) > votes.count(0))
        return found
