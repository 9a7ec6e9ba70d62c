"""A right solution of the contract, on DataFrames: it hands back Series, tuples and more than was asked."""

import itertools
import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

REGIONS = pd.DataFrame(
    {
        "share": [0.28, 0.22, 0.18, 0.14, 0.18],
        "usage": [21, 17, 26, 14, 23],
        "risk": [0.0, -0.10, 0.30, -0.05, 0.05],
    },
    index=["kuzey", "guney", "dogu", "bati", "merkez"],
)
MEASURES = ["ort_tuketim", "oynaklik", "hane", "memnuniyet", "donem", "sifir_okuma"]
INPUTS = [*MEASURES, "kisi_basi", "bolge"]
FEATURES = [*MEASURES, *REGIONS.index]

print(f"Homework loaded; the regions are:\n{REGIONS}")


def _stream(seed):
    mixed = 2246822507 * (seed ^ seed // 2**16) % 2**32
    mixed = 3266489909 * (mixed ^ mixed // 2**13) % 2**32
    mixed ^= mixed // 2**16
    while True:
        mixed = (1013904223 + 1664525 * mixed) % 2**32
        yield mixed * 2.0**-32


def make_rng(seed):
    return partial(next, _stream(int(seed)))


def _choose(draw, options, shares):
    point = draw()
    passed = sum(point >= bound for bound in itertools.accumulate(shares))
    return options[min(passed, len(options) - 1)]


def _wobble(draw):
    return sum(draw() for _ in range(3)) - 1.5


def _subscribers(seed):
    names, shares, usage = list(REGIONS.index), REGIONS["share"].tolist(), REGIONS["usage"].to_dict()
    for position, number in enumerate(range(10001, 11401)):
        person, meter = make_rng(seed + position), make_rng(seed + number + 7000)
        record = {
            "subscriber": number,
            "bolge": _choose(person, names, shares),
            "hane": _choose(person, range(1, 7), [0.06, 0.24, 0.30, 0.24, 0.11, 0.05]),
            "memnuniyet": _choose(person, range(1, 6), [0.08, 0.14, 0.27, 0.34, 0.17]),
            "donem": _choose(meter, range(4), [0.05, 0.12, 0.21, 0.62]),
            "luck": _wobble(make_rng(seed + number + 51000)),
        }
        readings = ()
        for period in range(record["donem"]):
            factor = math.exp(_wobble(meter) * 0.62) if meter() >= 0.038 else 0.0
            readings += (int(usage[record["bolge"]] * factor * (1 - period * 0.05) * 100 + 0.5) / 100,)
            meter()
        if readings and person() >= 0.046:
            yield record | {"readings": readings}


def _round(values, digits):
    # Series.round is NumPy's, which treats the half cases otherwise.
    return [round(value, digits) for value in values.tolist()]


def _by_position(values):
    """A Series whose labels run backwards, so that reading it by label goes wrong."""
    values = list(values)
    return pd.Series(values, index=range(len(values) - 1, -1, -1))


def make_table(seed):
    table = pd.DataFrame(_subscribers(seed))
    mean = table["readings"].map(sum) / table["donem"]
    lowest = table["readings"].map(min)
    spread = table["readings"].map(max) - lowest
    table["sifir_okuma"] = lowest.eq(0).astype(int)
    table["ort_tuketim"] = _round(mean, 2)
    table["oynaklik"] = _round(spread, 2)
    table["kisi_basi"] = _round(table["ort_tuketim"] / table["hane"], 3)
    table["risk"] = (
        table.pop("luck") * 1.30
        + (table["subscriber"] - 10001) / 1399 * 0.9
        + table["bolge"].map(REGIONS["risk"])
        - table["memnuniyet"].ge(4) * 0.20
        + table["hane"].ge(5) * 0.24
        + spread * 0.026
        + table["sifir_okuma"] * 0.85
        + (mean - 20) * 0.052
    )
    table["supheli"] = table["risk"].gt(1.35).astype(int)
    table["billed"] = pd.Timestamp("2026-02-18")
    return pd.Series(table.to_dict("records"), index=table["subscriber"])


def split_table(rows, seed):
    draw, remaining, drawn = make_rng(seed + 90000), list(rows), []
    # Each pick settles the last open place, so the order comes out backwards.
    while remaining:
        at = int(draw() * len(remaining))
        drawn.append(remaining[at])
        remaining[at] = remaining[-1]
        remaining.pop()
    shuffled = _by_position(reversed(drawn))
    first, second = len(drawn) * 3 // 5, len(drawn) // 5
    return (
        shuffled.iloc[:first],
        tuple(shuffled.iloc[first : first + second]),
        shuffled.iloc[first + second :],
    )


def decide(probability):
    return 1 if probability > 0.5 else 0


def _frame(rows):
    return pd.DataFrame({name: [row[name] for row in rows] for name in INPUTS})


def _labels(rows):
    return pd.Series([row["supheli"] for row in rows], name="supheli", dtype=int)


def _squash(logits):
    return 1 / (1 + np.exp(-np.maximum(logits, -700)))


@dataclass(eq=False)
class NaiveBayes:
    bins: int
    alpha: float
    copies: int = 0

    def _levels(self, frame):
        binned = {name: edges.searchsorted(frame[name], side="right") for name, edges in self.edges_.items()}
        return frame.assign(**binned)

    def fit(self, train):
        frame, labels = _frame(train), _labels(train)
        ranks = [len(frame) * step // self.bins for step in range(1, self.bins)]
        self.edges_ = {name: frame[name].sort_values().iloc[ranks] for name in ("oynaklik", "kisi_basi")}
        self.edges_["ort_tuketim"] = pd.Series([10.0, 25.0, 40.0])
        classes = pd.get_dummies(labels, dtype=float)
        self.sizes_ = classes.sum().to_numpy()
        self.counts_ = {name: classes.groupby(column).sum() for name, column in self._levels(frame).items()}
        return self

    def predict_proba(self, rows):
        log_odds = np.full(len(rows), math.log(self.sizes_[1] / self.sizes_[0]))
        # Vetoes are infinite odds, and opposite ones cancel to NaN.
        with np.errstate(divide="ignore", invalid="ignore"):
            for name, column in self._levels(_frame(rows)).items():
                counts = self.counts_[name]
                smoothed = counts.reindex(column, fill_value=0).to_numpy() + self.alpha
                shares = smoothed / (self.sizes_ + self.alpha * len(counts))
                repeats = self.copies + 1 if name == "ort_tuketim" else 1
                log_odds += repeats * np.log(shares[:, 1] / shares[:, 0])
        return _by_position(np.where(log_odds == -np.inf, 0.0, _squash(log_odds)))


def top_hits(scores, labels, k):
    table = pd.DataFrame({"score": list(scores), "label": list(labels)})
    return table["label"][table["score"].rank(method="first", ascending=False) <= k].eq(1).sum()


def _accuracy(scores, rows):
    return (scores.gt(0.5).to_numpy() == _labels(rows)).mean()


def naive_bayes_study(train, validation, test):
    grid = pd.DataFrame(itertools.product([12, 8, 6, 4, 3], [4.0, 1.0, 0.25, 0.0]), columns=["bins", "alpha"])
    grid["model"] = [NaiveBayes(bins, alpha).fit(train) for bins, alpha in grid.itertuples(index=False)]
    grid["accuracy"] = [_accuracy(model.predict_proba(validation), validation) for model in grid["model"]]
    top = grid.sort_values(["accuracy", "bins", "alpha"], ascending=[False, True, True]).iloc[0]
    scores = top["model"].predict_proba(test)
    return {
        "grid": grid,
        "model": top["model"],
        "bins": top["bins"],
        "alpha": top["alpha"],
        "candidates": len(grid),
        "validation_accuracy": top["accuracy"],
        "test_accuracy": _accuracy(scores, test),
        "test_scores": scores,
    }


def _features(rows):
    frame = _frame(rows)
    return frame.assign(**{name: frame["bolge"].eq(name) for name in REGIONS.index})[FEATURES].astype(float)


def _questions(features):
    """One line for each split that a tree may ask, in the order that wins ties."""
    lines = []
    for position, name in enumerate(FEATURES):
        values = features[name].drop_duplicates().sort_values().tolist()
        ranks = range(1, len(values)) if len(values) < 25 else [len(values) * n // 25 for n in range(1, 25)]
        lines += [(position, values[rank]) for rank in ranks]
    return pd.DataFrame(lines, columns=["feature", "limit"]).astype({"feature": int, "limit": float})


class _Regressor:
    """A weighted least-squares tree. Its inner loop uses arrays, as frames are too slow there."""

    def __init__(self, questions, depth):
        self.features = questions["feature"].to_numpy()
        self.limits = questions["limit"].to_numpy()
        self.depth = depth

    def fit(self, matrix, response, weight):
        self.rules, self.means = {}, {}
        self._divide("", matrix[:, self.features] < self.limits, response, weight)
        return self

    def _divide(self, address, goes_left, response, weight):
        mean = self.means[address] = (weight * response).sum() / weight.sum()
        if len(address) >= self.depth:
            return
        sizes = goes_left.sum(axis=0)
        legal = np.flatnonzero((sizes > 1) & (sizes < len(response) - 1))
        # The drop in weighted squared error is the spread between the two sides' means.
        drop = np.zeros(len(legal))
        for side in (goes_left[:, legal], ~goes_left[:, legal]):
            mass = weight @ side
            drop += mass * ((weight * response) @ side / mass - mean) ** 2
        if drop.max(initial=0.0) <= 1e-9:
            return
        rule = self.rules[address] = legal[drop.max() - drop <= 1e-9][0]
        for turn, chosen in (("L", goes_left[:, rule]), ("R", ~goes_left[:, rule])):
            self._divide(address + turn, goes_left[chosen], response[chosen], weight[chosen])

    def predict(self, matrix):
        def walk(answers):
            address = ""
            while address in self.rules:
                address += "L" if answers[self.rules[address]] else "R"
            return self.means[address]

        return np.array([walk(answers) for answers in matrix[:, self.features] < self.limits], dtype=float)


class _Ensemble:
    def fit(self, train):
        features = _features(train)
        self.members_ = self._build(_questions(features), features.to_numpy(), _labels(train).to_numpy())
        return self

    @property
    def n_splits_(self):
        return sum(len(member.rules) for member in self.members_)

    def _outputs(self, rows):
        matrix = _features(rows).to_numpy()
        outputs = {number: member.predict(matrix) for number, member in enumerate(self.members_)}
        return pd.DataFrame(outputs, index=range(len(rows), 0, -1), dtype=float)


@dataclass(eq=False)
class Tree(_Ensemble):
    depth: int

    def _build(self, questions, matrix, labels):
        return [_Regressor(questions, self.depth).fit(matrix, labels, np.ones(len(labels)))]

    def predict_proba(self, rows):
        return self._outputs(rows)[0]


@dataclass(eq=False)
class Bagging(_Ensemble):
    trees: int
    features: int
    depth: int
    seed: int

    def _build(self, questions, matrix, labels):
        draw, size, members = make_rng(self.seed), len(labels), []
        while len(members) < self.trees:
            sample = [math.floor(size * draw()) for _ in labels]
            hidden = list(range(len(FEATURES)))
            while hidden and len(FEATURES) - len(hidden) < self.features:
                del hidden[math.floor(len(hidden) * draw())]
            member = _Regressor(questions[~questions["feature"].isin(hidden)], self.depth)
            members.append(member.fit(matrix[sample], labels[sample], np.ones(size)))
        return members

    def predict_proba(self, rows):
        return self._outputs(rows).gt(0.5).mean(axis="columns")


@dataclass(eq=False)
class Boosting(_Ensemble):
    rate: float
    rounds: int
    depth: int

    def _build(self, questions, matrix, labels):
        self.base_ = -math.log(1 / labels.mean() - 1)
        members, steps = [], np.zeros(len(labels))
        while len(members) < self.rounds:
            belief = _squash(self.base_ + self.rate * steps)
            weight = (belief * (1 - belief)).clip(min=1e-6)
            # A weighted mean of this response is the Newton step.
            members.append(_Regressor(questions, self.depth).fit(matrix, (labels - belief) / weight, weight))
            steps += members[-1].predict(matrix)
        return members

    def predict_proba(self, rows):
        return tuple(_squash(self._outputs(rows).sum(axis="columns") * self.rate + self.base_))


def error_counts(predictions, labels):
    guesses = pd.DataFrame(list(predictions))
    wrong = guesses.ne(list(labels), axis="index").sum(axis="columns")
    counts = wrong.value_counts().reindex(range(guesses.shape[1] + 1), fill_value=0)
    return counts.rename(lambda number: f"{number} wrong")


def pattern_ceiling(predictions, labels):
    table = pd.DataFrame(
        {"pattern": [str(list(map(int, row))) for row in predictions], "label": list(labels)}
    )
    return table.value_counts().groupby(level="pattern").max().sum() / len(table)


def ensemble_study(train, validation, test, seed):
    models = {
        "tree": Tree(depth=6),
        "bagging": Bagging(trees=41, features=6, depth=4, seed=seed),
        "boosting": Boosting(rate=0.15, rounds=10, depth=2),
    }
    for model in models.values():
        model.fit(train)

    def outputs(rows):
        return pd.DataFrame({name: list(model.predict_proba(rows)) for name, model in models.items()})

    inputs, truth = outputs(validation).to_numpy(), _labels(validation).to_numpy()
    slope, bias = np.zeros(len(models)), 0.0
    for _ in range(400):
        miss = _squash(inputs @ slope + bias) - truth
        slope, bias = slope - 2.0 * miss @ inputs / len(miss), bias - 2.0 * miss.mean()

    weights, scores = pd.Series(slope, index=list(models)), outputs(test)
    scores["stacking"] = _squash(scores.dot(weights) + bias)
    splits = {name: model.n_splits_ for name, model in models.items()}
    return {
        "models": models,
        "summary": scores.describe(),
        "weights": weights,
        "intercept": bias,
        "candidates": 3,
        "test_scores": {name: _by_position(column) for name, column in scores.items()},
        "cost": splits | {"stacking": sum(splits.values(), 4)},
    }
