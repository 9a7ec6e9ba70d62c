"""What any right submission gives, under the contract's names. A failure is shrunk against these.

Unlike the reference, they leave open what ties and float noise may change, and refuse any input that
the checks would not charge.
"""

from collections.abc import Callable, Sequence
from typing import Any, Self

from lessonproof.kit import UNSURE, Between, OutsideContract
from m27_reference.table import Row, labels_of

from .. import implementation as reference
from ..parameters import COURSE
from .generated import DECIMALS
from .grid_cases import on_the_threshold
from .models import NOISE
from .test_distances import margins, neighbour_scores
from .ties import Bounds, bounds
from .tree_cases import TOLERANCE

DRAW_TOLERANCE = 1e-13


def require(condition: object) -> None:
    if not condition:
        raise OutsideContract


def require_both_classes(train: Sequence[Row]) -> None:
    require(set(labels_of(train)) == {0, 1})


def about(value: float, tolerance: float) -> Between:
    return Between(float(value), float(value), tolerance)


def within(right: Bounds) -> list[Between]:
    return [Between(low, high, TOLERANCE) for low, high in right.ranges]


def make_rng(seed: int) -> Callable[[], Between]:
    rng = reference.make_rng(seed)
    return lambda: about(rng(), DRAW_TOLERANCE)


def make_table(seed: int) -> list[Row]:
    return reference.make_table(seed)


def split_table(rows: list[Row], seed: int) -> Any:
    require(len(rows) >= COURSE.split.parts)
    return reference.split_table(rows, seed)


def decide(probability: float) -> int:
    return reference.decide(probability)


def top_hits(scores: list[float], labels: list[int], k: int) -> int:
    require(k <= len(scores))
    return reference.top_hits(scores, labels, k)


def error_counts(predictions: list[tuple[int, ...]], labels: list[int]) -> list[int]:
    return reference.error_counts(predictions, labels)


def pattern_ceiling(predictions: list[tuple[int, ...]], labels: list[int]) -> Between:
    return about(float(reference.pattern_ceiling(predictions, labels)), 1e-9)


class Fitted:
    train: list[Row] | None = None

    def fit(self, train: list[Row]) -> Self:
        require_both_classes(train)
        self.train = train
        return self

    def learned_from(self) -> list[Row]:
        if self.train is None:
            raise OutsideContract
        return self.train


class NaiveBayes(Fitted):
    def __init__(self, bins: int, alpha: float, copies: int = 0) -> None:
        require(bins > 1)
        self.model = reference.NaiveBayes(bins, alpha, copies)

    def predict_proba(self, rows: list[Row]) -> list[Between | None]:
        scores = self.model.fit(self.learned_from()).predict_proba(rows)
        return [None if score is None else about(score, NOISE) for score in scores]


class Tree(Fitted):
    settings: tuple[Any, ...]

    def __init__(self, depth: int) -> None:
        self.settings = (depth,)

    def predict_proba(self, rows: list[Row]) -> list[Between]:
        return within(bounds(type(self).__name__, self.learned_from(), rows, self.settings))

    @property
    def n_splits_(self) -> Any:
        splits = bounds(type(self).__name__, self.learned_from(), [], self.settings).splits
        return UNSURE if splits is None else splits


class Bagging(Tree):
    def __init__(self, trees: int, features: int, depth: int, seed: int) -> None:
        self.settings = trees, features, depth, seed


class Boosting(Tree):
    def __init__(self, rate: float, rounds: int, depth: int) -> None:
        self.settings = rate, rounds, depth


class Neighbours(Fitted):
    def __init__(self, k: int) -> None:
        self.k = k

    def predict_proba(self, rows: list[Row]) -> list[Any]:
        require(self.k <= len(self.learned_from()))
        return neighbour_scores(self.k, self.learned_from(), rows)


class SupportVectorMachine(Fitted):
    def __init__(self, penalty: float, degree: int) -> None:
        self.settings = penalty, degree

    def decision_function(self, rows: list[Row]) -> list[Between]:
        train = self.learned_from()
        # Float noise may keep the deviation of equal decimals from being 0.
        require(all(len({row[column] for row in train}) > 1 for column in DECIMALS))
        return margins(*self.settings, train, rows)


def naive_bayes_study(train: list[Row], validation: list[Row], test: list[Row]) -> dict[str, Any]:
    require_both_classes(train)
    right = reference.naive_bayes_study(train, validation, test)
    scores = [score for model in reference.grid(train).values() for score in model.predict_proba(validation)]
    answer = {"candidates": right["candidates"]}
    if any(map(on_the_threshold, scores)):
        return answer
    answer |= {"bins": right["bins"], "alpha": right["alpha"]}
    answer["validation_accuracy"] = about(right["validation_accuracy"], NOISE)
    # A row with no score may keep its None, or be given the 0 that it counts as.
    answer["test_scores"] = [UNSURE if one is None else about(one, NOISE) for one in right["test_scores"]]
    if not any(map(on_the_threshold, right["test_scores"])):
        answer["test_accuracy"] = about(right["test_accuracy"], NOISE)
    return answer


def ensemble_study(train: list[Row], validation: list[Row], test: list[Row], seed: int) -> dict[str, Any]:
    require_both_classes(train)
    cut = len(validation)
    bases = {
        name: bounds(name.title(), train, validation + test, settings)
        for name, settings in reference.base_settings(seed).items()
    }
    scores = {name: within(right)[cut:] for name, right in bases.items()}
    cost = {name: right.splits for name, right in bases.items() if right.splits is not None}
    if len(cost) == len(bases):
        cost["stacking"] = sum(cost.values()) + len(bases) + 1
    answer: dict[str, Any] = {"test_scores": scores}
    if all(low == high for right in bases.values() for low, high in right.ranges[:cut]):
        inputs = [[low for low, _ in right.ranges[:cut]] for right in bases.values()]
        layer = reference.fit_layer(inputs, labels_of(validation))
        stacked = []
        for ranges in zip(*(right.ranges[cut:] for right in bases.values())):
            sure = all(low == high for low, high in ranges)
            (score,) = layer.predict_proba([[low] for low, _ in ranges])
            stacked.append(about(score, TOLERANCE) if sure else UNSURE)
        weights = [about(weight, TOLERANCE) for weight in layer.weights]
        answer = {"weights": weights, "intercept": about(layer.intercept, TOLERANCE)}
        answer["test_scores"] = scores | {"stacking": stacked}
    return answer | {"cost": cost, "candidates": COURSE.stacking.candidates}
