"""The figures of the naive Bayes lesson."""

import math
from collections import Counter
from itertools import combinations
from statistics import fmean, median
from typing import Any

from m27_reference import naive_bayes
from m27_reference.naive_bayes import TARIFF, Candidate
from m27_reference.table import LABEL, Row, labels_of

from ..implementation import NaiveBayes, accuracy, grid, top_hits
from ..parameters import COURSE
from .data import sets

BINS, ALPHA = COURSE.nb.shown_bins, COURSE.nb.shown_alpha


def key(candidate: Candidate) -> str:
    return f"bins{candidate[0]}_alpha{candidate[1]:g}".replace(".", "_")


def selection(train: list[Row], validation: list[Row], test: list[Row]) -> dict[str, Any]:
    models = grid(train)
    seen, final = (naive_bayes.accuracies(models, rows, COURSE.threshold) for rows in (validation, test))

    def about(candidate: Candidate) -> dict[str, Any]:
        bins, alpha = candidate
        return {"bins": bins, "alpha": alpha, "validation": seen[candidate], "test": final[candidate]}

    best = naive_bayes.winner(seen)
    tied = [candidate for candidate in seen if seen[candidate] == seen[best]]
    return about(best) | {
        "candidates": len(models),
        "grid": {key(candidate): result for candidate, result in seen.items()},
        "median_validation": median(seen.values()),
        "by_test": about(naive_bayes.winner(final)),
        "tied": len(tied),
        "last_tied": about(tied[-1]),
    }


def vetoes(model: naive_bayes.NaiveBayes, cells: int, test: list[Row]) -> dict[str, Any]:
    vetoed = [(classes, row[LABEL]) for row in test if (classes := model.vetoes(row))]
    return {
        "empty": cells - len(model.counts),
        "vetoed": len(vetoed),
        "wrongly": sum(label in classes for classes, label in vetoed),
    }


def curve(train: list[Row], test: list[Row], cells: int) -> dict[str, Any]:
    """Fewer and fewer rows are counted, under the edges of the whole training set."""
    plain, smoothed = NaiveBayes(BINS, 0.0).fit(train), NaiveBayes(BINS, ALPHA).fit(train)
    points = {}
    for name, size in [*((f"rows{size}", size) for size in COURSE.nb.curve_sizes), ("all", len(train))]:
        points[name] = vetoes(plain.count(train[:size]), cells, test) | {
            "rows": size,
            "plain": accuracy(plain.predict_proba(test), labels_of(test)),
            "smoothed": accuracy(smoothed.count(train[:size]).predict_proba(test), labels_of(test)),
            "smoothed_vetoed": vetoes(smoothed, cells, test)["vetoed"],
        }
    fewest = NaiveBayes(BINS, 0.0).fit(train[: COURSE.nb.curve_sizes[0]])
    own_cells = 2 * len({cell for row in train for cell in fewest.levels(row).items()})
    return points | {"own_edges": vetoes(fewest, own_cells, test)}


def copied(train: list[Row], test: list[Row]) -> dict[str, Any]:
    labels, extreme = labels_of(test), COURSE.nb.extreme
    figures: dict[str, Any] = {}
    runs, tops = [], []
    for copies in COURSE.nb.copy_counts:
        model = NaiveBayes(BINS, ALPHA, copies).fit(train)
        scores = [score or 0.0 for score in model.predict_proba(test)]
        runs.append(scores)
        tops.append(set(sorted(range(len(test)), key=scores.__getitem__, reverse=True)[: sum(labels)]))
        figures[f"x{copies}"] = {
            "columns": len(model.widths) + copies,
            "test": accuracy(scores, labels),
            "extreme": sum(min(score, 1 - score) < extreme for score in scores),
            "confidence": fmean(max(score, 1 - score) for score in scores),
            "hits": top_hits(scores, labels, sum(labels)),
        }
    return figures | {
        "rose": sum(after > before for before, after in zip(runs[0], runs[-1])),
        "fell": sum(after < before for before, after in zip(runs[0], runs[-1])),
        "left_top": len(tops[0] - tops[-1]),
    }


def figures(seed: int) -> dict[str, Any]:
    train, validation, test = sets(seed).values()
    model = NaiveBayes(BINS, ALPHA).fit(train)
    table, cells = [model.levels(row) for row in train], 2 * model.widths.total()
    pairs = {
        f"{first}_{second}": naive_bayes.dependence(table, labels_of(train), first, second)
        for first, second in combinations(table[0], 2)
    }
    filled = Counter(levels["oynaklik"] for levels in table)
    everyone = map(model.levels, train + validation + test)
    return selection(train, validation, test) | {
        "width": len(model.widths),
        "levels": dict(model.widths),
        "combinations": math.prod(model.widths.values()),
        "cells": cells,
        "top_tariff_suspects": model.counts[TARIFF, len(COURSE.nb.columns.tariff_steps), 1],
        "range_bins": [filled[level] for level in range(BINS)],
        "range_zeros": sum(row["oynaklik"] == 0 for row in train),
        "smallest_product": math.exp(
            min(model.log_joint(row, label) for row in everyone for label in (0, 1))
        ),
        "dependence": pairs | {"least": min(pairs.values()), "pairs": len(pairs)},
        "curve": curve(train, test, cells),
        "copies": copied(train, test),
    }
