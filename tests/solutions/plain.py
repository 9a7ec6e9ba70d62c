"""A right solution of the contract, with the standard library only."""

import math
from bisect import bisect_right
from collections import Counter
from itertools import accumulate, product

LABEL = "supheli"
THRESHOLD = 0.5

WORD = 2**32
SUBSCRIBERS = 1400
FIRST_NUMBER = 10001
READING_OFFSET = 7000
LABEL_OFFSET = 51000
SHUFFLE_OFFSET = 90000
DROP_RATE = 0.046
ZERO_RATE = 0.038
RISK_LIMIT = 1.35
REGIONS = ("kuzey", "guney", "dogu", "bati", "merkez")
REGION_SHARES = (0.28, 0.22, 0.18, 0.14, 0.18)
REGION_USAGE = (21, 17, 26, 14, 23)
REGION_RISK = (0.0, -0.10, 0.30, -0.05, 0.05)
HOUSEHOLD_SHARES = (0.06, 0.24, 0.30, 0.24, 0.11, 0.05)
SATISFACTION_SHARES = (0.08, 0.14, 0.27, 0.34, 0.17)
PERIOD_SHARES = (0.05, 0.12, 0.21, 0.62)

TARIFF_STEPS = (10, 25, 40)
COUNTED_COLUMNS = ("bolge", "hane", "memnuniyet", "donem", "sifir_okuma")
BINNED_COLUMNS = ("oynaklik", "kisi_basi")
BIN_GRID = (3, 4, 6, 8, 12)
ALPHA_GRID = (0.0, 0.25, 1.0, 4.0)

NUMERIC_FEATURES = ("ort_tuketim", "oynaklik", "hane", "memnuniyet", "donem", "sifir_okuma")
ALL_FEATURES = range(len(NUMERIC_FEATURES) + len(REGIONS))
MAX_BUCKETS = 25
MIN_LEAF = 2
MIN_GAIN = 1e-9
MIN_CURVATURE = 1e-6
TREE_DEPTH = 6
BAGGING_SETTINGS = (41, 6, 4)
BOOSTING_SETTINGS = (0.15, 10, 2)
LAYER_STEPS = 400
LAYER_RATE = 2.0


def make_rng(seed):
    state = seed
    for shift, factor in ((16, 2246822507), (13, 3266489909)):
        state = (state ^ (state >> shift)) * factor % WORD
    state ^= state >> 16

    def draw():
        nonlocal state
        state = (1664525 * state + 1013904223) % WORD
        return state / WORD

    return draw


def pick(rng, shares):
    return bisect_right(list(accumulate(shares[:-1])), rng())


def noise(rng):
    return rng() + rng() + rng() - 1.5


def read_meter(rng, usage):
    readings = []
    for period in range(pick(rng, PERIOD_SHARES)):
        if rng() < ZERO_RATE:
            readings.append(0.0)
        else:
            amount = usage * math.exp(0.62 * noise(rng)) * (1 - 0.05 * period)
            readings.append(math.floor(100 * amount + 0.5) / 100)
        rng()  # the course spends one draw here
    return readings


def make_table(seed):
    table = []
    for index in range(SUBSCRIBERS):
        rng = make_rng(seed + index)
        region = pick(rng, REGION_SHARES)
        household = pick(rng, HOUSEHOLD_SHARES) + 1
        satisfaction = pick(rng, SATISFACTION_SHARES) + 1
        if rng() < DROP_RATE:
            continue
        number = FIRST_NUMBER + index
        readings = read_meter(make_rng(seed + READING_OFFSET + number), REGION_USAGE[region])
        if not readings:
            continue
        mean = sum(readings) / len(readings)
        spread = max(readings) - min(readings)
        has_zero = int(0.0 in readings)
        risk = 0.052 * (mean - 20) + 0.85 * has_zero + 0.026 * spread
        risk += 0.24 * (household >= 5) - 0.20 * (satisfaction >= 4)
        risk += REGION_RISK[region] + 0.9 * index / (SUBSCRIBERS - 1)
        risk += 1.30 * noise(make_rng(seed + LABEL_OFFSET + number))
        usage = round(mean, 2)
        table.append(
            {
                "ort_tuketim": usage,
                "oynaklik": round(spread, 2),
                "kisi_basi": round(usage / household, 3),
                "hane": household,
                "memnuniyet": satisfaction,
                "donem": len(readings),
                "sifir_okuma": has_zero,
                "bolge": REGIONS[region],
                LABEL: int(risk > RISK_LIMIT),
            }
        )
    return table


def split_table(rows, seed):
    rng = make_rng(seed + SHUFFLE_OFFSET)
    deck = list(rows)
    for last in reversed(range(1, len(deck))):
        other = int(rng() * (last + 1))
        deck[last], deck[other] = deck[other], deck[last]
    train_end = 3 * len(deck) // 5
    validation_end = train_end + len(deck) // 5
    return deck[:train_end], deck[train_end:validation_end], deck[validation_end:]


def decide(probability):
    return int(probability > THRESHOLD)


def labels_of(rows):
    return [row[LABEL] for row in rows]


def quantiles(ordered, parts):
    return [ordered[part * len(ordered) // parts] for part in range(1, parts)]


class NaiveBayes:
    def __init__(self, bins, alpha, copies=0):
        self.bins = bins
        self.alpha = alpha
        self.copies = copies

    def levels(self, row):
        tariff = bisect_right(TARIFF_STEPS, row["ort_tuketim"])
        counted = [row[name] for name in COUNTED_COLUMNS]
        binned = [bisect_right(self.edges[name], row[name]) for name in BINNED_COLUMNS]
        return [tariff] * (1 + self.copies) + counted + binned

    def learn_edges(self, rows):
        return {name: quantiles(sorted(row[name] for row in rows), self.bins) for name in BINNED_COLUMNS}

    def fit(self, train):
        self.edges = self.learn_edges(train)
        labels = labels_of(train)
        columns = list(zip(*map(self.levels, train)))
        self.class_sizes = Counter(labels)
        self.counts = [Counter(zip(column, labels)) for column in columns]
        self.widths = [len(set(column)) for column in columns]
        return self

    def log_joint(self, levels, label):
        size = self.class_sizes[label]
        total = math.log(size / self.class_sizes.total())
        for level, counts, width in zip(levels, self.counts, self.widths):
            seen = counts[level, label] + self.alpha
            if seen == 0:
                return -math.inf
            total += math.log(seen / (size + self.alpha * width))
        return total

    def posterior(self, row):
        levels = self.levels(row)
        clean, suspect = self.log_joint(levels, 0), self.log_joint(levels, 1)
        top = max(clean, suspect)
        if top == -math.inf:
            return None
        # Without the shift both terms can underflow to zero.
        clean, suspect = math.exp(clean - top), math.exp(suspect - top)
        return suspect / (clean + suspect)

    def predict_proba(self, rows):
        return [self.posterior(row) for row in rows]


def top_hits(scores, labels, k):
    ranked = sorted(zip(scores, labels), key=lambda pair: -pair[0])
    return sum(label for _, label in ranked[:k])


def accuracy(scores, rows):
    guesses = [0 if score is None else decide(score) for score in scores]
    return sum(guess == label for guess, label in zip(guesses, labels_of(rows))) / len(rows)


def naive_bayes_study(train, validation, test):
    models = [NaiveBayes(bins, alpha).fit(train) for bins, alpha in product(BIN_GRID, ALPHA_GRID)]
    marks = [accuracy(model.predict_proba(validation), validation) for model in models]
    # The grid ascends, so the first best has the fewest bins, then the smallest alpha.
    best = marks.index(max(marks))
    winner = models[best]
    scores = winner.predict_proba(test)
    return {
        "bins": winner.bins,
        "alpha": winner.alpha,
        "candidates": len(models),
        "validation_accuracy": marks[best],
        "test_accuracy": accuracy(scores, test),
        "test_scores": scores,
    }


def sigmoid(logit):
    return (1 + math.tanh(logit / 2)) / 2  # cannot overflow, unlike exp


def feature_values(row):
    return [row[name] for name in NUMERIC_FEATURES] + [int(row["bolge"] == name) for name in REGIONS]


def learn_thresholds(rows):
    thresholds = []
    for column in zip(*map(feature_values, rows)):
        distinct = sorted(set(column))
        thresholds.append(distinct[1:] if len(distinct) < MAX_BUCKETS else quantiles(distinct, MAX_BUCKETS))
    return thresholds


def to_buckets(rows, thresholds):
    return [list(map(bisect_right, thresholds, feature_values(row))) for row in rows]


class Node:
    """A tree over samples of the form (buckets, target, weight)."""

    def __init__(self, samples, depth, features):
        self.target = sum(target for _, target, _ in samples)
        self.weight = sum(weight for _, _, weight in samples)
        self.split = self.best_split(samples, features) if depth > 0 else None
        if self.split:
            feature, cut = self.split
            low = [sample for sample in samples if sample[0][feature] <= cut]
            high = [sample for sample in samples if sample[0][feature] > cut]
            self.low = Node(low, depth - 1, features)
            self.high = Node(high, depth - 1, features)

    def gain(self, target, weight):
        rest = (self.target - target) ** 2 / (self.weight - weight)
        return target**2 / weight + rest - self.target**2 / self.weight

    def best_split(self, samples, features):
        best, best_gain = None, 0.0
        for feature in features:
            sizes, targets, weights = ([0] * MAX_BUCKETS for _ in range(3))
            for buckets, target, weight in samples:
                bucket = buckets[feature]
                sizes[bucket] += 1
                targets[bucket] += target
                weights[bucket] += weight
            running = zip(accumulate(sizes), accumulate(targets), accumulate(weights))
            for cut, (size, target, weight) in enumerate(running):
                if MIN_LEAF <= size <= len(samples) - MIN_LEAF:
                    gain = self.gain(target, weight)
                    if gain > best_gain + MIN_GAIN:
                        best, best_gain = (feature, cut), gain
        return best

    def value(self, buckets):
        if not self.split:
            return self.target / self.weight
        feature, cut = self.split
        return (self.low if buckets[feature] <= cut else self.high).value(buckets)

    def count_splits(self):
        return 1 + self.low.count_splits() + self.high.count_splits() if self.split else 0


def class_samples(rows, thresholds):
    return [(buckets, label, 1) for buckets, label in zip(to_buckets(rows, thresholds), labels_of(rows))]


class Tree:
    def __init__(self, depth):
        self.depth = depth

    def fit(self, train):
        self.thresholds = learn_thresholds(train)
        self.root = Node(class_samples(train, self.thresholds), self.depth, ALL_FEATURES)
        self.n_splits_ = self.root.count_splits()
        return self

    def predict_proba(self, rows):
        return [self.root.value(buckets) for buckets in to_buckets(rows, self.thresholds)]


class Bagging:
    def __init__(self, trees, features, depth, seed):
        self.trees = trees
        self.features = features
        self.depth = depth
        self.seed = seed

    def draw_features(self, rng):
        pool = list(ALL_FEATURES)
        wanted = min(self.features, len(pool))
        return sorted(pool.pop(int(rng() * len(pool))) for _ in range(wanted))

    def fit(self, train):
        rng = make_rng(self.seed)
        self.thresholds = learn_thresholds(train)
        samples = class_samples(train, self.thresholds)
        self.forest = []
        for _ in range(self.trees):
            bag = [samples[int(rng() * len(samples))] for _ in samples]
            self.forest.append(Node(bag, self.depth, self.draw_features(rng)))
        self.n_splits_ = sum(root.count_splits() for root in self.forest)
        return self

    def vote_share(self, buckets):
        return sum(decide(root.value(buckets)) for root in self.forest) / self.trees

    def predict_proba(self, rows):
        return [self.vote_share(buckets) for buckets in to_buckets(rows, self.thresholds)]


class Boosting:
    def __init__(self, rate, rounds, depth):
        self.rate = rate
        self.rounds = rounds
        self.depth = depth

    def fit(self, train):
        self.thresholds = learn_thresholds(train)
        table, labels = to_buckets(train, self.thresholds), labels_of(train)
        self.start = math.log(labels.count(1) / labels.count(0))
        self.stages = []
        logits = [self.start] * len(train)
        for _ in range(self.rounds):
            samples = [
                (buckets, label - chance, max(chance * (1 - chance), MIN_CURVATURE))
                for buckets, label, chance in zip(table, labels, map(sigmoid, logits))
            ]
            stage = Node(samples, self.depth, ALL_FEATURES)
            self.stages.append(stage)
            logits = [logit + self.rate * stage.value(buckets) for logit, buckets in zip(logits, table)]
        self.n_splits_ = sum(stage.count_splits() for stage in self.stages)
        return self

    def logit(self, buckets):
        return self.start + self.rate * sum(stage.value(buckets) for stage in self.stages)

    def predict_proba(self, rows):
        return [sigmoid(self.logit(buckets)) for buckets in to_buckets(rows, self.thresholds)]


def error_counts(predictions, labels):
    tally = [0] * (len(predictions[0]) + 1)
    for pattern, label in zip(predictions, labels):
        tally[sum(guess != label for guess in pattern)] += 1
    return tally


def pattern_ceiling(predictions, labels):
    seen = Counter(zip(predictions, labels))
    right = sum(max(seen[pattern, 0], seen[pattern, 1]) for pattern in set(predictions))
    return right / len(labels)


def base_outputs(models, rows):
    return list(zip(*(model.predict_proba(rows) for model in models.values())))


def layer_score(weights, intercept, outputs):
    return sigmoid(intercept + sum(weight * output for weight, output in zip(weights, outputs)))


def learn_layer(inputs, labels):
    columns = list(zip(*inputs))
    weights, intercept = [0.0] * len(columns), 0.0
    step = LAYER_RATE / len(labels)
    for _ in range(LAYER_STEPS):
        errors = [layer_score(weights, intercept, outputs) - label for outputs, label in zip(inputs, labels)]
        slopes = [sum(error * output for error, output in zip(errors, column)) for column in columns]
        weights = [weight - step * slope for weight, slope in zip(weights, slopes)]
        intercept -= step * sum(errors)
    return weights, intercept


def ensemble_study(train, validation, test, seed):
    models = {
        "tree": Tree(TREE_DEPTH).fit(train),
        "bagging": Bagging(*BAGGING_SETTINGS, seed).fit(train),
        "boosting": Boosting(*BOOSTING_SETTINGS).fit(train),
    }
    weights, intercept = learn_layer(base_outputs(models, validation), labels_of(validation))
    scores = {name: model.predict_proba(test) for name, model in models.items()}
    scores["stacking"] = [layer_score(weights, intercept, outputs) for outputs in zip(*scores.values())]
    cost = {name: model.n_splits_ for name, model in models.items()}
    cost["stacking"] = sum(cost.values()) + len(weights) + 1
    return {
        "weights": weights,
        "intercept": intercept,
        "candidates": len(models),
        "test_scores": scores,
        "cost": cost,
    }
