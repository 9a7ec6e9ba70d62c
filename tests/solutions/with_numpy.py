"""A right solution of the contract, vectorised: it hands back arrays, NumPy scalars and NaN."""

import numpy as np

REGIONS = np.array(["kuzey", "guney", "dogu", "bati", "merkez"])
LOW_BITS = np.uint64(2**32 - 1)
MULTIPLIER, INCREMENT = 1664525, 1013904223
TOLERANCE = 1e-9


def _scramble(seed):
    # Python integers, as a seed may be wider than 64 bits.
    word = int(seed)
    word = (word ^ word >> 16) * 2246822507 % 2**32
    word = (word ^ word >> 13) * 3266489909 % 2**32
    return word ^ word >> 16


class _Streams:
    """Many course generators that advance side by side."""

    def __init__(self, first_seed, count):
        self.words = np.array([_scramble(first_seed + step) for step in range(count)], dtype=np.uint64)

    def uniform(self, active=True):
        stepped = (self.words * np.uint64(MULTIPLIER) + np.uint64(INCREMENT)) & LOW_BITS
        self.words = np.where(active, stepped, self.words)
        return self.words / 2.0**32

    def bell(self, active=True):
        return np.sum([self.uniform(active) for _ in range(3)], axis=0) - 1.5

    def category(self, *shares):
        return np.digitize(self.uniform(), np.cumsum(shares)[:-1])


class _Generator:
    def __init__(self, seed):
        self.word = _scramble(seed)

    def __call__(self):
        self.word = (self.word * MULTIPLIER + INCREMENT) % 2**32
        return np.float64(self.word / 2**32)

    def below(self, limits):
        return (np.array([self() for _ in limits]) * limits).astype(int)


def make_rng(seed):
    return _Generator(seed)


def _rounded(values, digits):
    # np.round scales first, which moves the half cases.
    return np.array([round(value, digits) for value in values.tolist()])


def make_table(seed):
    size = 1400
    people, meters, luck = (_Streams(seed + offset, size) for offset in (0, 17001, 61001))
    region = people.category(0.28, 0.22, 0.18, 0.14, 0.18)
    household = people.category(0.06, 0.24, 0.30, 0.24, 0.11, 0.05) + 1
    satisfaction = people.category(0.08, 0.14, 0.27, 0.34, 0.17) + 1
    periods = meters.category(0.05, 0.12, 0.21, 0.62)
    kept = (people.uniform() >= 0.046) & (periods > 0)

    typical = np.array([21, 17, 26, 14, 23])[region]
    readings = np.zeros((size, 3))
    for period in range(3):
        running = meters.uniform() >= 0.038
        amount = typical * np.exp(meters.bell(running) * 0.62) * (1 - period * 0.05)
        readings[:, period] = running * np.floor(amount * 100 + 0.5) / 100
        meters.uniform()
    taken = np.arange(3) < periods[:, None]
    taken[:, 0] = True  # keeps the rows dropped below finite
    mean = readings.mean(axis=1, where=taken)
    lowest = readings.min(axis=1, where=taken, initial=np.inf)
    spread = readings.max(axis=1, where=taken, initial=0.0) - lowest

    terms = [mean - 20, lowest == 0, spread, household >= 5, satisfaction >= 4, np.linspace(0, 1, size)]
    risk = np.array([0.052, 0.85, 0.026, 0.24, -0.20, 0.9, 1.30]) @ np.array([*terms, luck.bell()])
    risk += np.array([0.0, -0.10, 0.30, -0.05, 0.05])[region]
    usage = _rounded(mean, 2)
    columns = {
        "bolge": REGIONS[region],
        "hane": household,
        "memnuniyet": satisfaction,
        "donem": periods,
        "sifir_okuma": (lowest == 0).astype(np.int8),
        "ort_tuketim": usage,
        "oynaklik": _rounded(spread, 2),
        "kisi_basi": _rounded(usage / household, 3),
        "supheli": (risk > 1.35).astype(np.int64),
    }
    return np.array([{name: values[at] for name, values in columns.items()} for at in np.flatnonzero(kept)])


def split_table(rows, seed):
    size = len(rows)
    order = np.arange(size)
    limits = np.arange(size, 1, -1)
    for here, there in zip(limits - 1, make_rng(seed + 90000).below(limits)):
        order[[here, there]] = order[[there, here]]
    shuffled = np.array(rows, dtype=object)[order]
    return tuple(np.split(shuffled, np.cumsum([3 * size // 5, size // 5])))


def decide(probability):
    return np.greater(probability, 0.5).astype(np.int64)


def _column(rows, name, dtype=float):
    return np.array([row[name] for row in rows], dtype=dtype)


def _logistic(logits):
    return np.exp(-np.logaddexp(0.0, -logits))


def _both_classes(positive):
    return np.column_stack([1 - positive, positive])


class NaiveBayes:
    def __init__(self, bins, alpha, copies=0):
        self.bins, self.alpha, self.copies = bins, alpha, copies

    def _encode(self, rows):
        codes = [np.searchsorted(cuts, _column(rows, name), "right") for name, cuts in self.edges_.items()]
        codes += [_column(rows, name) for name in ("sifir_okuma", "donem", "memnuniyet", "hane")]
        codes.append(_column(rows, "bolge", str))
        codes.append(np.digitize(_column(rows, "ort_tuketim"), [10, 25, 40]))
        return codes

    def fit(self, train):
        ranks = np.arange(1, self.bins) * len(train) // self.bins
        self.edges_ = {name: np.sort(_column(train, name))[ranks] for name in ("kisi_basi", "oynaklik")}
        classes = np.eye(2)[_column(train, "supheli", int)]
        self.totals_ = classes.sum(axis=0)
        self.tables_ = []
        for codes in self._encode(train):
            levels = np.unique(codes)
            self.tables_.append((levels, (levels[:, None] == codes) @ classes))
        return self

    def predict_proba(self, rows):
        shares = [
            ((codes[:, None] == levels) @ counts + self.alpha) / (self.totals_ + self.alpha * levels.size)
            for codes, (levels, counts) in zip(self._encode(rows), self.tables_)
        ]
        # A veto is log(0), and two vetoes leave NaN.
        with np.errstate(divide="ignore", invalid="ignore"):
            evidence = np.log(shares)
            evidence[-1] *= self.copies + 1
            joint = evidence.sum(axis=0) + np.log(self.totals_)
            return _both_classes(_logistic(joint[:, 1] - joint[:, 0]))


def top_hits(scores, labels, k):
    order = np.argsort(-np.asarray(scores, dtype=float), kind="stable")
    return np.asarray(labels, dtype=int)[order[:k]].sum()


def naive_bayes_study(train, validation, test):
    def accuracy(model, rows):
        return np.mean(decide(model.predict_proba(rows)[:, 1]) == _column(rows, "supheli"))

    bins, alphas = np.meshgrid([3, 4, 6, 8, 12], [0.0, 0.25, 1.0, 4.0], indexing="ij")
    grid = [NaiveBayes(*pair).fit(train) for pair in zip(bins.flat, alphas.flat)]
    results = np.array([accuracy(model, validation) for model in grid])
    chosen = grid[results.argmax()]
    return {
        "bins": chosen.bins,
        "alpha": chosen.alpha,
        "candidates": np.int64(results.size),
        "validation_accuracy": results.max(),
        "test_accuracy": accuracy(chosen, test),
        "test_scores": chosen.predict_proba(test)[:, 1],
    }


def _matrix(rows):
    names = ("ort_tuketim", "oynaklik", "hane", "memnuniyet", "donem", "sifir_okuma")
    flags = _column(rows, "bolge", str)[:, None] == REGIONS
    return np.column_stack([*(_column(rows, name) for name in names), flags])


def _gini_gain(parent, low, high):
    def impurity(sums):
        share = sums[0] / sums[1]
        return sums[1] * (1 - share**2 - (1 - share) ** 2)

    # Halved, so that the tolerance means what it does for the course's gain.
    return (impurity(parent) - (impurity(low) + impurity(high))) / 2


def _newton_gain(parent, low, high):
    return high[0] ** 2 / high[1] - parent[0] ** 2 / parent[1] + low[0] ** 2 / low[1]


def _grow(answers, stats, depth, allowed, gain):
    """List the leaves as (path, value); `stats` has the rows target, weight and count."""
    leaves, pending = [], [([], np.arange(len(answers)))]
    while pending:
        path, members = pending.pop()
        own = stats[:, members]
        parent = own.sum(axis=1)
        if len(path) < depth and allowed.size:
            below = answers[np.ix_(members, allowed)]
            low, high = own @ below, own @ ~below
            with np.errstate(divide="ignore", invalid="ignore"):
                gains = np.where(np.minimum(low[2], high[2]) >= 2, gain(parent, low, high), 0.0)
            if gains.max() > TOLERANCE:
                question = allowed[np.argmax(gains >= gains.max() - TOLERANCE)]
                for side in (True, False):
                    pending.append(([*path, (question, side)], members[answers[members, question] == side]))
                continue
        leaves.append((path, parent[0] / parent[1]))
    return leaves


def _apply(leaves, answers):
    values = np.empty(len(answers))
    for path, value in leaves:
        inside = np.ones(len(answers), dtype=bool)
        for question, side in path:
            inside &= answers[:, question] == side
        values[inside] = value
    return values


class _TreeModel:
    """Turns every (feature, threshold) pair into one yes-or-no column."""

    def _answers(self, rows):
        return _matrix(rows)[:, self.owners_] < self.cuts_

    def fit(self, train):
        cuts = []
        for values in map(np.unique, _matrix(train).T):
            cuts.append(values[np.arange(1, 25) * values.size // 25] if values.size > 24 else values[1:])
        self.cuts_ = np.concatenate(cuts)
        self.owners_ = np.repeat(np.arange(len(cuts)), [part.size for part in cuts])
        self.trees_ = list(self._learn(self._answers(train), _column(train, "supheli")))
        self.n_splits_ = np.int64(sum(len(leaves) - 1 for leaves in self.trees_))
        return self

    def predict_proba(self, rows):
        answers = self._answers(rows)
        outputs = np.array([_apply(leaves, answers) for leaves in self.trees_])
        return _both_classes(self._combine(outputs.reshape(len(self.trees_), len(answers))))


class Tree(_TreeModel):
    def __init__(self, depth):
        self.depth = depth

    def _learn(self, answers, labels):
        ones = np.ones_like(labels)
        yield _grow(
            answers, np.array([labels, ones, ones]), self.depth, np.arange(self.cuts_.size), _gini_gain
        )

    def _combine(self, outputs):
        return outputs[0]


class Bagging(_TreeModel):
    def __init__(self, trees, features, depth, seed):
        self.trees, self.features, self.depth, self.seed = trees, features, depth, seed

    def _learn(self, answers, labels):
        rng, size = make_rng(self.seed), labels.size
        for _ in range(self.trees):
            # A row drawn twice is one row of weight two.
            repeats = np.bincount(rng.below(np.full(size, size)), minlength=size)
            unused = np.arange(11)
            for position in rng.below(np.arange(11, 0, -1)[: self.features]):
                unused = np.delete(unused, position)
            allowed = np.flatnonzero(~np.isin(self.owners_, unused))
            yield _grow(
                answers, np.array([labels * repeats, repeats, repeats]), self.depth, allowed, _gini_gain
            )

    def _combine(self, outputs):
        return decide(outputs).mean(axis=0)


class Boosting(_TreeModel):
    def __init__(self, rate, rounds, depth):
        self.rate, self.rounds, self.depth = rate, rounds, depth

    def _learn(self, answers, labels):
        self.offset_ = np.log(labels.mean()) - np.log1p(-labels.mean())
        logits = np.full(labels.size, self.offset_)
        for _ in range(self.rounds):
            fitted = _logistic(logits)
            stats = np.array([labels - fitted, np.maximum(fitted - fitted**2, 1e-6), np.ones_like(labels)])
            leaves = _grow(answers, stats, self.depth, np.arange(self.cuts_.size), _newton_gain)
            logits += self.rate * _apply(leaves, answers)
            yield leaves

    def _combine(self, outputs):
        return _logistic((self.rate * outputs[::-1]).sum(axis=0) + self.offset_)


def error_counts(predictions, labels):
    wrong = np.asarray(predictions) != np.asarray(labels)[:, None]
    return np.bincount(wrong.sum(axis=1), minlength=wrong.shape[1] + 1)


def pattern_ceiling(predictions, labels):
    group = np.unique(np.asarray(predictions), axis=0, return_inverse=True)[1].ravel()
    positives = np.bincount(group, weights=labels)
    return 1 - np.minimum(positives, np.bincount(group) - positives).sum() / group.size


def ensemble_study(train, validation, test, seed):
    models = [model.fit(train) for model in (Tree(6), Bagging(41, 6, 4, seed), Boosting(0.15, 10, 2))]

    def design(rows):
        return np.column_stack([*(model.predict_proba(rows)[:, 1] for model in models), np.ones(len(rows))])

    held_out, labels = design(validation), _column(validation, "supheli")
    theta = np.zeros(4)
    for _ in range(400):
        theta += 2.0 * ((labels - _logistic(held_out @ theta))[:, None] * held_out).mean(axis=0)

    final = design(test)
    splits = np.array([model.n_splits_ for model in models])
    names = ("tree", "bagging", "boosting", "stacking")
    return {
        "weights": theta[:3],
        "intercept": theta[3],
        "candidates": np.int64(len(models)),
        "test_scores": dict(zip(names, [*final.T[:3], _logistic(final @ theta)])),
        "cost": dict(zip(names, np.append(splits, splits.sum() + theta.size))),
    }
