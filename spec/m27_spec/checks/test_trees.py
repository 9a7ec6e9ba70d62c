"""The single tree, bagging and boosting."""

import contextlib
from collections.abc import Callable
from random import Random
from typing import Any

from lessonproof.kit import Cases, Failure, Text, as_number, expect, fail, near
from m27_reference.rng import Rng

from .. import implementation as reference
from ..parameters import COURSE
from . import tree_cases
from .models import NOISE, Model, check_batch, check_manners, own_decide, require_learning
from .tables import full, rows, sample
from .ties import Bounds, bagging_bounds
from .tree_cases import Trial, expect_within

GENERATED = 20
DRAWS_COMPARED = 20  # A wrong generator may get its first number right.
TREE, BAGGING, BOOSTING = (4,), (7, 6, 3, 11), (0.5, 3, 2)


def own_rng(implementation: Any, seed: int) -> Rng:
    with contextlib.suppress(Failure):
        first, own = implementation.make_rng(seed), implementation.make_rng(seed)
        right = reference.make_rng(seed)
        if callable(first) and not all(near(first(), right(), 1e-6) for _ in range(DRAWS_COMPARED)):
            return lambda: as_number("make_rng", own()) % 1
    return reference.make_rng(seed)


def right_answer(implementation: Any, trial: Trial) -> Bounds:
    """Bagging that uses the student's own wrong generator or `decide` is not charged for it again."""
    if trial.name == "Bagging":
        trees, features, depth, seed = trial.settings
        with contextlib.suppress(Failure):
            rng, decide = own_rng(implementation, seed), own_decide(implementation)
            return bagging_bounds(trial.train, trial.asked, trees, features, depth, seed, rng, decide)
    return trial.bounds


def check_scores(implementation: Any, trial: Trial) -> None:
    model = Model(implementation, trial.name, *trial.settings).fit(trial.train)
    scores = model.scores(trial.asked)
    try:
        expect_within(model.call, trial.asked, scores, trial.bounds, trial.cause)
    except Failure:
        expect_within(model.call, trial.asked, scores, right_answer(implementation, trial), trial.cause)


def check_splits(implementation: Any, trial: Trial) -> None:
    cause = Text(
        "n_splits_ counts the nodes that split, in all trees of the last fit.",
        "n_splits_, son eğitimin bütün ağaçlarında bölünen düğümleri sayar.",
    )
    if trial.bounds.splits is None or len(trial.train) >= 300:
        return
    model = Model(implementation, trial.name, *trial.settings)
    for _ in range(2):  # A count that is not reset shows only in the second fit.
        got = model.fit(trial.train).splits
        if got == trial.bounds.splits:
            continue
        right = right_answer(implementation, trial).splits
        if right is not None:
            expect(f"{model.call}.n_splits_", int(got) if got.is_integer() else got, right, cause)


def check_all(
    check: Callable[[Any, Trial], None],
    implementation: Any,
    cases: Cases,
    trials: list[Trial],
    draw: Callable[[Random], Trial | None] | None = None,
) -> None:
    """The given trials, and then generated ones."""

    def attempt(trial: Trial | None) -> None:
        if trial:
            check(implementation, trial)

    for trial in trials:
        attempt(trial)
    if draw:
        cases.for_all(draw, GENERATED, attempt)


def check_range(implementation: Any, cases: Cases, name: str, settings: tuple[Any, ...]) -> None:
    cause = Text(
        "A score is a share or a probability in [0, 1], not a label, a count or log-odds.",
        "Skor [0, 1] içinde bir oran ya da olasılıktır; etiket, sayım ya da log-oran değildir.",
    )
    random = Random(cases.seed)
    for _ in range(3):
        model = Model(implementation, name, *settings).fit(sample(cases, random, 40))
        for score in model.scores(cases(full)[2][:30]):
            certain = name == "Boosting" and score in (0, 1)  # A few rounds cannot reach that.
            if score is None or not -NOISE <= score <= 1 + NOISE or certain:
                fail(model.call, cause, got=score)
    if name != "Bagging":
        alike = rows(supheli=[0, 0, 0, 1, 1])
        score = model.fit(alike).scores(alike)[0]
        if score is None or not 0 < score < 1:
            fail(model.call, cause, got=score)
    require_learning(implementation, name, settings)


def test_tree_range(implementation: Any, cases: Cases) -> None:
    check_range(implementation, cases, "Tree", TREE)


def test_tree_corners(implementation: Any, cases: Cases) -> None:
    check_all(check_scores, implementation, cases, cases(tree_cases.tree_corners))


def test_tree_features(implementation: Any) -> None:
    pairs = {
        "ort_tuketim": (12.0, 13.0),
        "oynaklik": (1.0, 2.0),
        "kisi_basi": (1.0, 2.0),
        "sifir_okuma": (0, 1),
    }
    for feature in [*COURSE.growth.features, "kisi_basi"]:
        column, _, region = feature.partition("=")
        low, high = pairs.get(column, (1, 2))
        others = [other for other in COURSE.table.regions if other != region] if region else [low] * 4
        train = rows(**{column: others * 2 + [region or high] * 4}, supheli=[0] * 8 + [1] * 4)
        model = Model(implementation, "Tree", 1).fit(train)
        scores = [score or 0 for score in model.scores(train)]
        separated = scores[-1] > max(scores[:8]) and len(set(scores[:8])) == 1
        if feature == "kisi_basi" and len(set(scores)) > 1:
            fail(
                model.call,
                Text("The trees must not see kisi_basi.", "Ağaçlar kisi_basi sütununu görmemeli."),
                got=scores,
            )
        if feature != "kisi_basi" and not separated:
            cause = Text(
                f"One split on {feature} parts these classes.",
                f"{feature} üzerinde tek bölme bu sınıfları ayırır.",
            )
            fail(model.call, cause, expected=[0.0] * 8 + [1.0] * 4, got=scores)


def test_tree_tables(implementation: Any, cases: Cases) -> None:
    check_all(check_scores, implementation, cases, cases(tree_cases.tree_tables), tree_cases.any_tree)


def test_tree_manners(implementation: Any, cases: Cases) -> None:
    check_batch(implementation, cases, "Tree", TREE)
    check_manners(implementation, cases, "Tree", TREE, (1,))


def test_tree_splits(implementation: Any, cases: Cases) -> None:
    trials = cases(tree_cases.tree_corners)[:9] + cases(tree_cases.tree_tables)
    check_all(check_splits, implementation, cases, trials)


def test_bagging_votes(implementation: Any, cases: Cases) -> None:
    check_range(implementation, cases, "Bagging", BAGGING)
    # Four rows that nothing parts: 5 bags in 16 lean to class 1, and 6 more are exactly even.
    trees, alike = 199, rows(supheli=[0, 1, 0, 1])
    model = Model(implementation, "Bagging", trees, 1, 1, 1).fit(alike)
    share = model.scores(alike)[0] or 0.0
    if not 0 < share < 1 or not near(share * trees, round(share * trees), 1e-4):
        fail(
            model.call,
            Text("The score is the share of trees that vote 1.", "Skor, 1 oyu veren ağaçların payıdır."),
            got=share,
        )
    even = COURSE.threshold
    if share > 0.45 and own_decide(implementation)(even) != 1:
        fail(
            model.call,
            Text(f"A leaf of exactly {even} votes 0.", f"Değeri tam {even} olan yaprak 0 oyu verir."),
            got=share,
        )


def test_bagging_draws(implementation: Any, cases: Cases) -> None:
    check_all(check_scores, implementation, cases, cases(tree_cases.bagging_draws))


def test_bagging_feature_order(implementation: Any, cases: Cases) -> None:
    check_all(check_scores, implementation, cases, cases(tree_cases.bagging_order))


def test_bagging_tables(implementation: Any, cases: Cases) -> None:
    check_all(check_scores, implementation, cases, cases(tree_cases.bagging_tables), tree_cases.any_bagging)


def test_bagging_manners(implementation: Any, cases: Cases) -> None:
    check_batch(implementation, cases, "Bagging", BAGGING)
    check_manners(implementation, cases, "Bagging", BAGGING, (2, 3, 1, 5))


def test_bagging_splits(implementation: Any, cases: Cases) -> None:
    trials = cases(tree_cases.bagging_order) + cases(tree_cases.bagging_tables)
    check_all(check_splits, implementation, cases, trials)


def test_boosting_range(implementation: Any, cases: Cases) -> None:
    check_range(implementation, cases, "Boosting", BOOSTING)


def test_boosting_tables(implementation: Any, cases: Cases) -> None:
    check_all(check_scores, implementation, cases, cases(tree_cases.boosting_tables), tree_cases.any_boosting)


def test_boosting_manners(implementation: Any, cases: Cases) -> None:
    check_batch(implementation, cases, "Boosting", BOOSTING)
    check_manners(implementation, cases, "Boosting", BOOSTING, (0.1, 1, 1))


def test_boosting_splits(implementation: Any, cases: Cases) -> None:
    check_all(check_splits, implementation, cases, cases(tree_cases.boosting_tables))
