"""A right solution that a model wrote from the generated spec pages alone."""

import math
from collections import Counter
from fractions import Fraction
from functools import partial, reduce
from itertools import accumulate, islice, product
from operator import add, itemgetter, mul
from typing import NamedTuple

WORD = 2**32
LABEL = "supheli"
MIN_LEAF = 2
MIN_GAIN = 1e-9


class Region(NamedTuple):
    name: str
    weight: float
    usage: int
    risk: float


REGIONS = (
    Region("kuzey", 0.28, 21, 0.0),
    Region("guney", 0.22, 17, -0.1),
    Region("dogu", 0.18, 26, 0.3),
    Region("bati", 0.14, 14, -0.05),
    Region("merkez", 0.18, 23, 0.05),
)


def stream(seed):
    state = int(seed) % WORD
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        state = (state ^ state >> shift) * factor % WORD
    while True:
        state = (1664525 * state + 1013904223) % WORD
        yield state / WORD


def make_rng(seed):
    return partial(next, stream(seed))


def below(draws, count):
    return int(next(draws) * count)


def pick(draws, weights):
    draw = next(draws)
    return next((at for at, reach in enumerate(accumulate(weights)) if reach > draw), len(weights) - 1)


def bell(draws):
    return sum(islice(draws, 3)) - 1.5


def readings(draws, usage):
    for period in range(pick(draws, (0.05, 0.12, 0.21, 0.62))):
        if next(draws) < 0.038:
            yield 0.0
        else:
            volume = usage * math.exp(bell(draws) * 0.62) * (1 - period * 0.05)
            yield math.floor(volume * 100 + 0.5) / 100
        next(draws)  # Unused, but every later reading depends on it.


def subscribers(seed):
    for place, number in enumerate(range(10001, 11401)):
        who = stream(seed + place)
        region = REGIONS[pick(who, [each.weight for each in REGIONS])]
        household = 1 + pick(who, (0.06, 0.24, 0.3, 0.24, 0.11, 0.05))
        satisfaction = 1 + pick(who, (0.08, 0.14, 0.27, 0.34, 0.17))
        meter = tuple(readings(stream(seed + 7000 + number), region.usage))
        if next(who) < 0.046 or not meter:
            continue
        # Left to right, because the built-in sum rounds differently from Python 3.12 on.
        mean = reduce(add, meter) / len(meter)
        spread = max(meter) - min(meter)
        has_zero = int(0 in meter)
        risk = (
            0.052 * (mean - 20)
            + 0.85 * has_zero
            + 0.026 * spread
            + 0.24 * (household >= 5)
            - 0.2 * (satisfaction >= 4)
            + region.risk
            + 0.9 * place / 1399
            + 1.3 * bell(stream(seed + 51000 + number))
        )
        yield {
            "ort_tuketim": round(mean, 2),
            "oynaklik": round(spread, 2),
            "kisi_basi": round(round(mean, 2) / household, 3),
            "hane": household,
            "memnuniyet": satisfaction,
            "donem": len(meter),
            "sifir_okuma": has_zero,
            "bolge": region.name,
            LABEL: int(risk > 1.35),
        }


def make_table(seed):
    return list(subscribers(seed))


def split_table(rows, seed):
    deck, draws = list(rows), stream(seed + 90000)
    for last in reversed(range(1, len(deck))):
        other = below(draws, last + 1)
        deck[last], deck[other] = deck[other], deck[last]
    first = 3 * len(deck) // 5
    second = first + len(deck) // 5
    return deck[:first], deck[first:second], deck[second:]


def decide(probability):
    return int(probability is not None and probability > 0.5)


def accuracy(scores, rows):
    return sum(decide(score) == row[LABEL] for score, row in zip(scores, rows)) / len(rows)


def steps_reached(steps, value):
    return sum(step <= value for step in steps)


class NaiveBayes:
    """Multiplies exact fractions, which cannot underflow and so need no logarithms."""

    def __init__(self, bins, alpha, copies=0):
        self.bins, self.alpha, self.copies = bins, Fraction(alpha), copies

    def _levels(self, row):
        yield steps_reached((10, 25, 40), row["ort_tuketim"])
        yield from itemgetter("bolge", "hane", "memnuniyet", "donem", "sifir_okuma")(row)
        yield from (steps_reached(edges, row[name]) for name, edges in self._edges)

    def _quantiles(self, values):
        ranked = sorted(values)
        return tuple(ranked[j * len(ranked) // self.bins] for j in range(1, self.bins))

    def fit(self, train):
        self._edges = tuple(
            (name, self._quantiles(row[name] for row in train)) for name in ("oynaklik", "kisi_basi")
        )
        labels = [row[LABEL] for row in train]
        columns = zip(*map(self._levels, train))
        self._sizes = Counter(labels)
        self._tallies = tuple((Counter(zip(column, labels)), len(set(column))) for column in columns)
        return self

    def _joint(self, levels, label):
        size = self._sizes[label]
        # Scaled by alpha's denominator, so that each share is a ratio of integers.
        extra, scale = self.alpha.as_integer_ratio()
        shares = [
            Fraction(counts[level, label] * scale + extra, size * scale + extra * width)
            for level, (counts, width) in zip(levels, self._tallies)
        ]
        # The prior's denominator is the same for both classes and cancels.
        return math.prod(shares, start=size * shares[0] ** self.copies)

    def _score(self, row):
        levels = tuple(self._levels(row))
        clean, suspect = (self._joint(levels, label) for label in (0, 1))
        return float(suspect / (clean + suspect)) if clean or suspect else None

    def predict_proba(self, rows):
        return list(map(self._score, rows))


def top_hits(scores, labels, k):
    # A reversed sort is still stable, so equal scores keep their order.
    ranked = sorted(zip(scores, labels), key=itemgetter(0), reverse=True)
    return sum(label == 1 for _, label in ranked[:k])


class Trial(NamedTuple):
    accuracy: float
    bins: int
    alpha: float
    model: NaiveBayes


def trials(train, validation):
    for bins, alpha in product((3, 4, 6, 8, 12), (0, 0.25, 1, 4)):
        model = NaiveBayes(bins, alpha).fit(train)
        yield Trial(accuracy(model.predict_proba(validation), validation), bins, alpha, model)


def naive_bayes_study(train, validation, test):
    tried = tuple(trials(train, validation))
    best = min(tried, key=lambda trial: (-trial.accuracy, trial.bins, trial.alpha))
    scores = best.model.predict_proba(test)
    return {
        "bins": best.bins,
        "alpha": best.alpha,
        "candidates": len(tried),
        "validation_accuracy": best.accuracy,
        "test_accuracy": accuracy(scores, test),
        "test_scores": scores,
    }


class Sample(NamedTuple):
    point: tuple
    gradient: float
    curvature: float


class Cut(NamedTuple):
    gain: float
    feature: int
    threshold: float


class Leaf(NamedTuple):
    value: float

    def answer(self, point):
        return self.value

    def splits(self):
        return 0


class Fork(NamedTuple):
    cut: Cut
    left: "Leaf | Fork"
    right: "Leaf | Fork"

    def answer(self, point):
        return (self.left if point[self.cut.feature] < self.cut.threshold else self.right).answer(point)

    def splits(self):
        return 1 + self.left.splits() + self.right.splits()


def point_of(row):
    numbers = itemgetter("ort_tuketim", "oynaklik", "hane", "memnuniyet", "donem", "sifir_okuma")(row)
    return numbers + tuple(int(row["bolge"] == region.name) for region in REGIONS)


def samples_of(train):
    return tuple(Sample(point_of(row), row[LABEL], 1) for row in train)


def menu_of(samples):
    """Pairs each feature number with its thresholds."""

    def thresholds(column):
        values = sorted(set(column))
        return values[1:] if len(values) <= 24 else [values[j * len(values) // 25] for j in range(1, 25)]

    return tuple(enumerate(map(thresholds, zip(*(sample.point for sample in samples)))))


def cuts(samples, menu):
    """Yields every allowed cut, in the order that breaks ties."""
    for feature, thresholds in menu:
        values, gradients, curvatures = zip(*sorted((point[feature], g, h) for point, g, h in samples))
        g_sums, h_sums = (tuple(accumulate(each, initial=0)) for each in (gradients, curvatures))
        g_all, h_all, size = g_sums[-1], h_sums[-1], 0
        for threshold in thresholds:
            while size < len(values) and values[size] < threshold:
                size += 1
            if MIN_LEAF <= size <= len(values) - MIN_LEAF:
                g, h = g_sums[size], h_sums[size]
                # The gain as one square: the same in algebra, without cancelling large terms.
                gain = (g * h_all - g_all * h) ** 2 / (h * (h_all - h) * h_all)
                yield Cut(gain, feature, threshold)


def grow(samples, menu, depth):
    options = tuple(cuts(samples, menu)) if depth > 0 else ()
    greatest = max((cut.gain for cut in options), default=0)
    if greatest <= MIN_GAIN:
        _, gradients, curvatures = zip(*samples)
        return Leaf(math.fsum(gradients) / math.fsum(curvatures))
    cut = next(cut for cut in options if greatest - cut.gain <= MIN_GAIN)
    sides = (
        [sample for sample in samples if (sample.point[cut.feature] < cut.threshold) == goes_left]
        for goes_left in (True, False)
    )
    return Fork(cut, *(grow(side, menu, depth - 1) for side in sides))


def sigmoid(z):
    # Two forms, so that exp never overflows.
    return 1 / (1 + math.exp(-z)) if z >= 0 else math.exp(z) / (1 + math.exp(z))


class Grove:
    """The tree models differ only in how they plant trees and how they combine the leaves."""

    def fit(self, train):
        samples = samples_of(train)
        self._roots = tuple(self._plant(samples, menu_of(samples)))
        self.n_splits_ = sum(root.splits() for root in self._roots)
        return self

    def predict_proba(self, rows):
        return [self._combine([root.answer(point) for root in self._roots]) for point in map(point_of, rows)]


class Tree(Grove):
    def __init__(self, depth):
        self.depth = depth

    def _plant(self, samples, menu):
        yield grow(samples, menu, self.depth)

    def _combine(self, leaves):
        return leaves[0]


class Bagging(Grove):
    def __init__(self, trees, features, depth, seed):
        self.trees, self.features, self.depth, self.seed = trees, features, depth, seed

    def _plant(self, samples, menu):
        draws = stream(self.seed)
        for _ in range(self.trees):
            bag = [samples[below(draws, len(samples))] for _ in samples]
            pool = list(menu)
            taken = [pool.pop(below(draws, len(pool))) for _ in range(min(self.features, len(menu)))]
            yield grow(bag, sorted(taken), self.depth)

    def _combine(self, leaves):
        return sum(map(decide, leaves)) / len(leaves)


class Boosting(Grove):
    def __init__(self, rate, rounds, depth):
        self.rate, self.rounds, self.depth = rate, rounds, depth

    def _plant(self, samples, menu):
        points, labels, _ = zip(*samples)
        self._start = math.log(labels.count(1) / labels.count(0))
        margins = [self._start] * len(points)
        for _ in range(self.rounds):
            residuals = [
                Sample(point, label - p, max(p * (1 - p), 1e-6))
                for point, label, p in zip(points, labels, map(sigmoid, margins))
            ]
            root = grow(residuals, menu, self.depth)
            margins = [margin + self.rate * root.answer(point) for margin, point in zip(margins, points)]
            yield root

    def _combine(self, leaves):
        return sigmoid(reduce(add, (self.rate * leaf for leaf in leaves), self._start))


def error_counts(predictions, labels):
    wrong = Counter(sum(said != label for said in pattern) for pattern, label in zip(predictions, labels))
    return [wrong[count] for count in range(len(predictions[0]) + 1)]


def pattern_ceiling(predictions, labels):
    seen = Counter(zip(map(tuple, predictions), labels))
    return sum(max(seen[pattern, 0], seen[pattern, 1]) for pattern in {key for key, _ in seen}) / len(labels)


def layer_scores(layer, columns):
    # The intercept is the last weight, on an input that is always 1.
    return [sigmoid(math.fsum(map(mul, layer, (*inputs, 1)))) for inputs in zip(*columns)]


def descent(columns, labels):
    """Yields the layer after 0, 1, 2, ... steps."""
    layer = (0.0,) * (len(columns) + 1)
    while True:
        yield layer
        misses = [score - label for score, label in zip(layer_scores(layer, columns), labels)]
        layer = tuple(
            weight - 2 * math.fsum(map(mul, misses, column)) / len(labels)
            for weight, column in zip(layer, (*columns, [1] * len(labels)))
        )


def ensemble_study(train, validation, test, seed):
    bases = {
        "tree": Tree(6).fit(train),
        "bagging": Bagging(41, 6, 4, seed).fit(train),
        "boosting": Boosting(0.15, 10, 2).fit(train),
    }
    held_out = [model.predict_proba(validation) for model in bases.values()]
    layer = next(islice(descent(held_out, [row[LABEL] for row in validation]), 400, None))
    scores = {name: model.predict_proba(test) for name, model in bases.items()}
    cost = {name: model.n_splits_ for name, model in bases.items()}
    return {
        "weights": list(layer[:-1]),
        "intercept": layer[-1],
        "candidates": 3,
        "test_scores": scores | {"stacking": layer_scores(layer, scores.values())},
        "cost": cost | {"stacking": sum(cost.values()) + len(layer)},
    }
