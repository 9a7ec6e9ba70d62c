import pandas as pd


def scale(train, values):
    train, values = pd.Series(train), pd.Series(values)
    return values * 0 if train.nunique() == 1 else (values - train.min()) / (train.max() - train.min())


def confusion(labels, scores, threshold):
    real, said = pd.Series(labels) == 1, pd.Series(scores) > threshold
    cells = {"tp": real & said, "fp": ~real & said, "fn": real & ~said, "tn": ~real & ~said}
    return pd.DataFrame(cells).sum().to_dict()


def folds(rows, count):
    numbers = pd.Series(sorted(place % count for place in range(len(rows))))
    return [pd.Series(rows)[numbers == number] for number in range(count)]


class Voter:
    def __init__(self, k):
        self.k = k

    def fit(self, points, labels):
        self.points, self.labels = pd.DataFrame(points).to_numpy(), pd.Series(labels)
        return self

    def predict(self, points):
        nearest = (((self.points - point) ** 2).sum(1).argsort()[: self.k] for point in points)
        return pd.Series([round(self.labels.take(places).mean()) for places in nearest])
