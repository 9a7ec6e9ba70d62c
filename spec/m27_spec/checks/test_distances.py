"""k-nearest neighbours and the SVM. Only an assignment that names one asks for it."""

from math import dist, hypot
from random import Random
from typing import Any

from lessonproof.kit import UNSURE, Between, Cases, Text, as_list, as_number, fail
from m27_reference.table import Row

from .. import implementation as reference
from .models import NOISE, Model, check_batch, check_manners
from .tables import Rows, expect_untouched, full, sample, unlabelled, watched

NEAR_TIE = 1e-7
# Solvers stop in different places. The room for a margin, for each unit of its expanded row's length.
MARGIN_ROOM = 0.04


def neighbour_scores(k: int, train: list[Row], rows: list[Row]) -> list[Any]:
    """UNSURE where float noise could decide who the k-th neighbour is."""
    model, scores = reference.Neighbours(k).fit(train), []
    for row, score in zip(rows, model.predict_proba(rows)):
        distances = sorted(dist(model.scale(row), point) for point in model.points)
        tied = k < len(train) and distances[k] - distances[k - 1] < NEAR_TIE
        scores.append(UNSURE if tied else Between(score, score, NOISE))
    return scores


def margins(penalty: float, degree: int, train: list[Row], rows: list[Row]) -> list[Between]:
    model = reference.SupportVectorMachine(penalty, degree, tolerance=1e-4).fit(train)
    pairs = zip(rows, model.decision_function(rows))
    return [
        Between(margin, margin, round(MARGIN_ROOM * hypot(*model.expand(row)), 3)) for row, margin in pairs
    ]


def expect_all(call: str, rows: Rows, got: list[Any], right: list[Any]) -> None:
    for row, value, wanted in zip(rows, got, right):
        if wanted is not UNSURE and not wanted.holds(value):
            fail(f"{call} → {Rows([row])!r}", expected=wanted.low, got=value)


def distance_tables(cases: Cases, random: Random) -> tuple[Rows, Rows, Rows]:
    """Two training sets, the second from one region alone, and rows to score."""
    other = Rows(row | {"bolge": "kuzey"} for row in sample(cases, random, 40))
    return sample(cases, random, 60), other, unlabelled(cases(full)[2][:30])


def test_neighbours_of_itself(implementation: Any, cases: Cases) -> None:
    train = cases(distance_tables)[0]
    labels = [row["supheli"] for row in train]
    alone = [place for place, row in enumerate(unlabelled(train)) if unlabelled(train).count(row) == 1]
    cause = Text(
        "With k = 1, a training row gets its own label.", "k = 1 iken bir eğitim satırı kendi etiketini alır."
    )
    model = Model(implementation, "Neighbours", 1).fit(train)
    model.expect([train[place] for place in alone], [labels[place] for place in alone], cause)
    cause = Text(
        "With every row a neighbour, a score is the share of label 1.",
        "Her satır komşuysa skor, etiket 1'in payıdır.",
    )
    model = Model(implementation, "Neighbours", len(train)).fit(train)
    model.expect(train[:3], [sum(labels) / len(labels)] * 3, cause)


def neighbour_trials(cases: Cases, random: Random) -> list[tuple[int, Rows, list[Any]]]:
    first, other, rows = cases(distance_tables)
    return [(k, train, neighbour_scores(k, train, rows)) for k, train in ((3, first), (8, first), (5, other))]


def test_neighbours_tables(implementation: Any, cases: Cases) -> None:
    rows = cases(distance_tables)[2]
    for k, train, right in cases(neighbour_trials):
        model = Model(implementation, "Neighbours", k).fit(train)
        expect_all(model.call, rows, model.scores(rows), right)


def test_neighbours_manners(implementation: Any, cases: Cases) -> None:
    check_manners(implementation, cases, "Neighbours", (3,), (5,))
    check_batch(implementation, cases, "Neighbours", (3,))


def margins_of(model: Model, rows: list[Row]) -> list[float]:
    call = f"{model.call}.decision_function"
    return [as_number(call, one) for one in as_list(call, model.model.decision_function(rows), len(rows))]


def test_svm_sides(implementation: Any, cases: Cases) -> None:
    table = cases(distance_tables)[0]
    train = Rows(row | {"hane": 1 + 5 * row["supheli"]} for row in table)
    model, given = Model(implementation, "SupportVectorMachine", 1.0, 1), watched(train)
    if model.fit(given).returned != model.model:
        fail(model.call, Text("fit must return self.", "fit, self döndürmeli."), got=model.returned)
    expect_untouched(model.call, given, train)
    for row, margin in zip(train, margins_of(model, unlabelled(train))):
        if (margin > 0) != row["supheli"] or margin == 0:
            cause = Text(
                "`hane` parts these rows, so a margin is positive for label 1 and negative for label 0.",
                "Bu satırları `hane` ayırır; marj, etiket 1 için pozitif, etiket 0 için negatif olmalı.",
            )
            fail(f"{model.call} → {Rows([row])!r}", cause, got=margin)


def svm_trials(cases: Cases, random: Random) -> list[tuple[float, int, Rows, list[Between]]]:
    first, other, rows = cases(distance_tables)
    settings = ((0.1, 1, first), (0.01, 2, first), (0.1, 1, other))
    return [
        (penalty, degree, train, margins(penalty, degree, train, rows)) for penalty, degree, train in settings
    ]


def test_svm_tables(implementation: Any, cases: Cases) -> None:
    rows, models = cases(distance_tables)[2], {}
    for penalty, degree, train, right in cases(svm_trials):
        if (penalty, degree) not in models:  # The other time, it must forget its first fit.
            models[penalty, degree] = Model(implementation, "SupportVectorMachine", penalty, degree)
        model = models[penalty, degree].fit(train)
        expect_all(model.call, rows, margins_of(model, rows), right)
