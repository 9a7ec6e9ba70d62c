"""The reference with the course's settings filled in, under the names of the student contract."""

from collections.abc import Callable
from functools import partial
from typing import Any

from m27_reference import (
    agreement,
    bagging,
    boosting,
    knn,
    metrics,
    naive_bayes,
    rng,
    stacking,
    svm,
    table,
    tree,
)
from m27_reference.table import Row, labels_of

from .parameters import COURSE

make_rng = rng.make_rng
make_table = partial(table.make_table, recipe=COURSE.table)
split_table = partial(table.split_table, shares=COURSE.split)
decide = partial(metrics.decide, threshold=COURSE.threshold)
accuracy = partial(metrics.accuracy, threshold=COURSE.threshold)
top_hits = metrics.top_hits
error_counts = agreement.error_counts
pattern_ceiling = agreement.pattern_ceiling
NaiveBayes = partial(naive_bayes.NaiveBayes, columns=COURSE.nb.columns)
Tree = partial(tree.Tree, growth=COURSE.growth)
Bagging = partial(bagging.Bagging, growth=COURSE.growth, threshold=COURSE.threshold)
Boosting = partial(boosting.Boosting, growth=COURSE.growth, min_curvature=COURSE.boosting.min_curvature)
FEATURES = COURSE.growth.features + COURSE.knn.extra_features
Neighbours = partial(knn.Neighbours, features=FEATURES)
SupportVectorMachine = partial(svm.SupportVectorMachine, features=FEATURES, tolerance=COURSE.svm.tolerance)
fit_layer = partial(stacking.fit_layer, steps=COURSE.stacking.steps, rate=COURSE.stacking.rate)
grid = partial(
    naive_bayes.grid, bins=COURSE.nb.bin_grid, alphas=COURSE.nb.alpha_grid, columns=COURSE.nb.columns
)


def base_settings(seed: int) -> dict[str, tuple[Any, ...]]:
    """The constructor arguments of the three base models."""
    forest, boosted = COURSE.bagging, COURSE.boosting
    return {
        "tree": (COURSE.tree.depth,),
        "bagging": (forest.trees, forest.features, forest.depth, seed),
        "boosting": (boosted.rate, boosted.rounds, boosted.depth),
    }


def base_models(seed: int) -> dict[str, tree.Tree]:
    kinds: list[Callable[..., tree.Tree]] = [Tree, Bagging, Boosting]
    return {name: kind(*settings) for kind, (name, settings) in zip(kinds, base_settings(seed).items())}


def naive_bayes_study(train: list[Row], validation: list[Row], test: list[Row]) -> dict[str, Any]:
    models = grid(train)
    results = naive_bayes.accuracies(models, validation, COURSE.threshold)
    bins, alpha = best = naive_bayes.winner(results)
    scores = models[best].predict_proba(test)
    return {
        "bins": bins,
        "alpha": alpha,
        "candidates": len(models),
        "validation_accuracy": results[best],
        "test_accuracy": accuracy(scores, labels_of(test)),
        "test_scores": scores,
    }


def ensemble_study(train: list[Row], validation: list[Row], test: list[Row], seed: int) -> dict[str, Any]:
    models = {name: model.fit(train) for name, model in base_models(seed).items()}
    layer = fit_layer([model.predict_proba(validation) for model in models.values()], labels_of(validation))
    scores = {name: model.predict_proba(test) for name, model in models.items()}
    splits = {name: model.n_splits_ for name, model in models.items()}
    return {
        "weights": layer.weights,
        "intercept": layer.intercept,
        "candidates": len(models),
        "test_scores": scores | {"stacking": layer.predict_proba(list(scores.values()))},
        "cost": splits | {"stacking": stacking.cost(list(models.values()), layer)},
    }
