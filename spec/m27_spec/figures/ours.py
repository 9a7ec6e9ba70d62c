"""Models that the lessons name and print nothing for. No course figure anchors these."""

from typing import Any

from m27_reference import metrics, stacking
from m27_reference.bagging import Bagging
from m27_reference.table import labels_of

from ..implementation import FEATURES, Neighbours, SupportVectorMachine, accuracy, base_models, fit_layer
from ..parameters import COURSE
from .data import sets
from .ensembles import about_layer, fitted


def neighbours(seed: int) -> dict[str, Any]:
    train, _, test = sets(seed).values()
    model = Neighbours(int(COURSE.carried["knn_neighbours"])).fit(train)
    return {"columns": len(FEATURES), "test": accuracy(model.predict_proba(test), labels_of(test))}


def margin(seed: int) -> dict[str, Any]:
    train, _, test = sets(seed).values()
    model = SupportVectorMachine(COURSE.svm.penalty, COURSE.svm.degree)
    margins = model.fit(train).decision_function(test)
    return {"test": metrics.accuracy(margins, labels_of(test), 0), "support_vectors": model.n_support_}


def unseen_stacking(seed: int) -> dict[str, Any]:
    """The layer learns from training rows that each base model had not seen, so validation is not spent."""
    train, forest = sets(seed)["train"], fitted(seed)["bagging"]
    assert isinstance(forest, Bagging)
    tree, boosted = (
        stacking.out_of_fold(base_models(seed)[name], train, COURSE.unseen.folds)
        for name in ("tree", "boosting")
    )
    rows = [row for row in zip(tree, forest.out_of_bag(train), boosted, labels_of(train)) if None not in row]
    *outputs, labels = zip(*rows)
    figures = about_layer(fit_layer(outputs, labels), seed)
    return {name: figures[name] for name in ("validation", "test", "weight")}
