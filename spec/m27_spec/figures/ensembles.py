"""The figures of the ensembles lesson."""

from functools import lru_cache
from itertools import combinations
from typing import Any

from m27_reference import agreement, stacking
from m27_reference.table import labels_of
from m27_reference.tree import Tree

from ..implementation import accuracy, base_models, decide, fit_layer
from .data import sets


@lru_cache(maxsize=1)
def fitted(seed: int) -> dict[str, Tree]:
    return {name: model.fit(sets(seed)["train"]) for name, model in base_models(seed).items()}


@lru_cache(maxsize=1)
def outputs(seed: int) -> dict[str, dict[str, list[float]]]:
    """Scores by set, then by model."""
    return {
        part: {name: model.predict_proba(rows) for name, model in fitted(seed).items()}
        for part, rows in sets(seed).items()
    }


def base_model(name: str, seed: int) -> dict[str, Any]:
    results = {
        part: accuracy(outputs(seed)[part][name], labels_of(rows)) for part, rows in sets(seed).items()
    }
    scores = [score for part in outputs(seed).values() for score in part[name]]
    return results | {"splits": fitted(seed)[name].n_splits_, "lowest": min(scores), "highest": max(scores)}


def patterns(seed: int) -> list[tuple[int, ...]]:
    return [tuple(map(decide, row)) for row in zip(*outputs(seed)["test"].values())]


def errors(seed: int) -> dict[str, Any]:
    predictions, labels = patterns(seed), labels_of(sets(seed)["test"])
    figures: dict[str, Any] = {
        "models": len(fitted(seed)),
        "wrong_models": list(range(len(fitted(seed)) + 1)),
        "wrong": agreement.error_counts(predictions, labels),
        "ceiling": agreement.pattern_ceiling(predictions, labels),
        "patterns": len(set(predictions)),
    }
    for (i, first), (j, second) in combinations(enumerate(fitted(seed)), 2):
        figures[f"{first}_{second}"] = {
            "differ": agreement.disagreements(predictions, i, j),
            "shared": agreement.shared_errors(predictions, labels, i, j),
        }
    return figures


def about_layer(layer: stacking.Layer, seed: int) -> dict[str, Any]:
    scores = {part: layer.predict_proba(list(own.values())) for part, own in outputs(seed).items()}
    results = {part: accuracy(scores[part], labels_of(rows)) for part, rows in sets(seed).items()}
    rows = zip(patterns(seed), scores["test"], labels_of(sets(seed)["test"]))
    return results | {
        "weight": dict(zip(fitted(seed), layer.weights)),
        "intercept": layer.intercept,
        "cost": stacking.cost(list(fitted(seed).values()), layer),
        "rescued": sum(label not in pattern and decide(score) == label for pattern, score, label in rows),
    }


def layers(seed: int) -> dict[str, Any]:
    def learned_from(part: str) -> dict[str, Any]:
        return about_layer(fit_layer(list(outputs(seed)[part].values()), labels_of(sets(seed)[part])), seed)

    return learned_from("validation") | {"from_train": learned_from("train")}
