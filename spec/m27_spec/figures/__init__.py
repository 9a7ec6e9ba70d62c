"""Named figures, computed from the reference one group at a time."""

from collections.abc import Callable
from typing import Any

from . import data, ensembles, naive_bayes, ours
from .data import sets

__all__ = ["compute", "sets"]

GROUPS: dict[str, Callable[[int], dict[str, Any]]] = {
    "table": data.table,
    "split": data.sizes,
    "baseline": data.baseline,
    "nb": naive_bayes.figures,
    "tree": lambda seed: ensembles.base_model("tree", seed),
    "bagging": lambda seed: ensembles.base_model("bagging", seed),
    "boosting": lambda seed: ensembles.base_model("boosting", seed),
    "errors": ensembles.errors,
    "stacking": ensembles.layers,
    "knn": ours.neighbours,
    "svm": ours.margin,
    "unseen": ours.unseen_stacking,
}


def compute(group: str, seed: int) -> dict[str, Any]:
    return GROUPS[group](seed)
