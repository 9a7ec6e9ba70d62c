"""Inputs for the tree models, with the answers that no tie can change."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from lessonproof.kit import Cases, Text, fail
from m27_reference.table import Row

from .. import implementation as reference
from ..parameters import COURSE
from .generated import any_held_out, any_seed, any_train
from .models import Scores
from .tables import Rows, far_seed, full, rows, sample, unlabelled
from .ties import SATURATED, Bounds, bounds

TOLERANCE = 1e-6
LEAF, MOST = COURSE.growth.min_leaf, COURSE.growth.max_thresholds
LEAF_SIZE = Text(
    f"A split is allowed exactly when each side keeps at least {LEAF} rows.",
    f"Bir bölme, iki yanında da en az {LEAF} satır kalıyorsa geçerlidir.",
)
GAIN = Text(
    f"A node splits exactly when its best gain is above {COURSE.growth.min_gain} and depth is left.",
    f"Düğüm, en iyi kazancı {COURSE.growth.min_gain} üstündeyse ve derinlik kalmışsa bölünür.",
)
THRESHOLDS = Text(
    f"Thresholds are distinct training values, at most {MOST} a feature; a value on one goes right.",
    f"Eşikler, eğitimdeki farklı değerlerdir (öznitelik başına en çok {MOST}); eşiğe eşit değer sağa gider.",
)


@dataclass
class Trial:
    name: str
    settings: tuple[Any, ...]
    train: Rows
    asked: Sequence[Row]
    bounds: Bounds
    cause: Text | None = None


def trial(
    name: str, settings: tuple[Any, ...], train: Rows, asked: Sequence[Row], cause: Text | None = None
) -> Trial:
    return Trial(name, settings, train, asked, bounds(name, train, asked, settings), cause)


def expect_within(call: str, asked: Sequence[Row], got: Scores, right: Bounds, cause: Text | None) -> None:
    for row, score, (low, high) in zip(unlabelled(asked), got, right.ranges):
        if score is None or not low - TOLERANCE <= score <= high + TOLERANCE:
            fail(f"{call} → {Rows([row])!r}", cause, expected=low if low == high else (low, high), got=score)


def untied(cases: Cases, random: Random, name: str, settings: tuple[Any, ...], size: int) -> Trial:
    """Training sets are tried until one leaves the number of splits sure."""
    for _ in range(30):
        train = sample(cases, random, size)
        found = trial(name, settings, train, train[:30] + cases(full)[2][:60])
        if found.bounds.splits is not None:
            break
    return found


def any_trial(random: Random, name: str, settings: tuple[Any, ...]) -> Trial:
    train = any_train(random)
    return trial(name, settings, train, any_held_out(random, train, 12))


def any_tree(random: Random) -> Trial:
    return any_trial(random, "Tree", (random.choice([1, 2, 3, COURSE.tree.depth]),))


def any_bagging(random: Random) -> Trial:
    settings = random.randint(1, 6), random.randint(1, 12), random.randint(1, 3), any_seed(random)
    return any_trial(random, "Bagging", settings)


def any_boosting(random: Random) -> Trial | None:
    """None where a tie or a saturated score leaves the answer open: a plain sigmoid may overflow there."""
    settings = random.choice([0.15, 0.05, 0.5, 1.0]), random.randint(1, 5), random.randint(1, 3)
    found = any_trial(random, "Boosting", settings)
    moderate = all(low > SATURATED and high < 1 - SATURATED for low, high in found.bounds.ranges)
    return found if moderate else None


def tree_corners(cases: Cases, random: Random) -> list[Trial]:
    tables = [
        (1, rows(hane=[1, 2, 3, 4], supheli=[0, 0, 1, 1]), LEAF_SIZE),
        (1, rows(hane=[1, 2, 3, 4, 5], supheli=[1, 0, 0, 0, 0]), LEAF_SIZE),
        (1, rows(hane=[1, 2, 3, 4, 5], supheli=[0, 0, 0, 0, 1]), LEAF_SIZE),
        (2, rows(hane=[1, 2, 3], supheli=[0, 1, 1]), LEAF_SIZE),
        (1, rows(hane=[1, 1, 2, 2, 3, 3], supheli=[0, 0, 0, 0, 1, 1]), THRESHOLDS),
        (0, rows(hane=[1, 2, 3, 4], supheli=[0, 0, 1, 1]), GAIN),
        (3, rows(hane=[1, 2, 3, 4, 5, 6], supheli=[0, 0, 0, 0, 1, 1]), GAIN),
        (2, rows(hane=[1, 1, 2, 2] * 2, donem=[1, 2] * 4, supheli=[0, 1, 1, 0] * 2), GAIN),
        (1, rows(hane=[1] * 21 + [2] * 23, supheli=[1] * 10 + [0] * 23 + [1] * 11), GAIN),
        # Every first split gains exactly 0, which the usual formulas round to just above it.
        (
            2,
            rows(
                hane=[1] * 15 + [2] * 20,
                donem=[1] * 9 + [2] * 6 + [1] * 6 + [2] * 14,
                supheli=[1] * 9 + [0] * 14 + [1] * 12,
            ),
            GAIN,
        ),
    ]
    trials = [trial("Tree", (depth,), train, train, cause) for depth, train, cause in tables]
    for distinct in (MOST, MOST + 1, MOST + 2, 60):
        values = [float(n) for n in range(1, distinct + 1)]
        asked = rows(ort_tuketim=[value + shift for value in values for shift in (-0.25, 0.0)])
        column = values * 2 + values[:3] * 4
        for step in (2, distinct, random.randrange(3, distinct)):
            train = rows(ort_tuketim=column, supheli=[int(value >= step) for value in column])
            trials.append(trial("Tree", (1,), train, asked, THRESHOLDS))
    return trials


def tree_tables(cases: Cases, random: Random) -> list[Trial]:
    train, _, test = cases(full)
    trials = [
        untied(cases, random, "Tree", (depth,), size) for depth, size in ((1, 30), (2, 50), (3, 120), (4, 60))
    ]
    return trials + [trial("Tree", (depth,), train, test[:100]) for depth in (COURSE.tree.depth, 8)]


def bagging_draws(cases: Cases, random: Random) -> list[Trial]:
    """With every feature in every tree, the features' order cannot matter."""
    cause = Text(
        "One make_rng(seed) serves a fit: each tree draws its n rows, then min(features, 11) features, "
        "and thresholds come from all of train.",
        "Bir eğitim tek make_rng(seed) kullanır: her ağaç önce n satırını, sonra min(features, "
        "11) özniteliğini çeker; eşikler bütün eğitimden gelir.",
    )
    asked = cases(full)[2][:100]
    settings = [(1, 11, 1, far_seed(random)), (7, 11, 2, 0), (6, 20, 3, far_seed(random))]
    # Most bags of these rows hold one class or constant features, and must draw all the same.
    few = rows(hane=[1, 1, 1, 1, 2, 2], supheli=[0, 0, 0, 0, 1, 1])
    return [
        *(trial("Bagging", own, sample(cases, random, 70), asked, cause) for own in settings),
        *(trial("Bagging", (40, 11, 1, seed), few, few, cause) for seed in (1, 2)),
    ]


def bagging_order(cases: Cases, random: Random) -> list[Trial]:
    features = ", ".join(COURSE.growth.features)
    cause = Text(
        f"A drawn feature is a place in this list: {features}.",
        f"Çekilen öznitelik şu listede bir yerdir: {features}.",
    )
    # Class 1 is made common, or a tree on one weak feature would never vote for it.
    train = sample(cases, random, 60)
    train = Rows(
        [*train, *(row for row in train if row["supheli"]), *(row for row in train if row["supheli"])]
    )
    return [trial("Bagging", (60, 1, 1, far_seed(random)), train, cases(full)[2][:60], cause)]


def bagging_tables(cases: Cases, random: Random) -> list[Trial]:
    train, _, test = cases(full)
    small = [untied(cases, random, "Bagging", (3, 4, depth, far_seed(random)), 80) for depth in (1, 2, 3)]
    return [
        *small,
        trial(
            "Bagging", (9, COURSE.bagging.features, COURSE.bagging.depth, far_seed(random)), train, test[:100]
        ),
    ]


def boosting_tables(cases: Cases, random: Random) -> list[Trial]:
    train, _, test = cases(full)
    cause = Text(
        "Start at the training log-odds; a leaf is sum(y - p) / sum(p(1 - p)), and is added times the rate.",
        "Eğitimin log-oranından başlayın; "
        "yaprak değeri sum(y - p) / sum(p(1 - p)) olur ve adımla çarpılıp eklenir.",
    )
    tiny = rows(hane=[1, 1, 1, 2, 2], supheli=[0, 0, 1, 0, 1])
    rare = rows(hane=[1] * 200 + [2] * 4, supheli=[0] * 199 + [1, 0, 0, 0, 1])
    pure = rows(hane=[1, 1, 2, 2, 2], supheli=[0, 0, 1, 1, 1])
    return [
        trial("Boosting", (1.0, 1, 1), tiny, tiny, cause),
        trial("Boosting", (0.5, 2, 2), tiny, tiny, cause),
        trial("Boosting", (0.1, 2, 1), rare, rare[-5:], cause),
        trial("Boosting", (1.0, 8, 1), pure, pure, cause),
        untied(cases, random, "Boosting", (0.5, 4, 1), 60),
        untied(cases, random, "Boosting", (0.3, 3, 3), 200),
        trial("Boosting", reference.base_settings(0)["boosting"], train, test[:100]),
    ]
