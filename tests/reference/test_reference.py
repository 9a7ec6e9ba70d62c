"""The reference against scikit-learn, and against its defining properties where there is no oracle."""

import numpy as np
import pytest
from sklearn import dummy, ensemble, linear_model, naive_bayes, neighbors, preprocessing, svm, tree

from m27_reference import metrics, stacking
from m27_reference.features import vector
from m27_reference.knn import Neighbours
from m27_reference.svm import SupportVectorMachine
from m27_reference.table import labels_of
from m27_spec import implementation as reference
from m27_spec.figures import sets
from m27_spec.figures.ours import FEATURES
from m27_spec.parameters import COURSE

TRAIN, VALIDATION, TEST = sets(COURSE.seed).values()
LABELS = labels_of(TRAIN)


def scaled(rows, train=TRAIN):
    scaler = preprocessing.StandardScaler().fit([vector(row, FEATURES) for row in train])
    return scaler.transform([vector(row, FEATURES) for row in rows])


def test_baseline_is_the_dummy_classifier():
    oracle = dummy.DummyClassifier().fit(LABELS, LABELS)
    assert float(metrics.baseline(LABELS, labels_of(TEST))) == oracle.score(labels_of(TEST), labels_of(TEST))


@pytest.mark.parametrize(("bins", "alpha"), [(8, 1.0), (3, 0.25), (12, 4.0)])
def test_naive_bayes_is_categorical_nb(bins, alpha):
    model = reference.NaiveBayes(bins, alpha).fit(TRAIN)
    train, test = ([list(map(str, model.levels(row).values())) for row in rows] for rows in (TRAIN, TEST))
    encoder = preprocessing.OrdinalEncoder().fit(train)
    oracle = naive_bayes.CategoricalNB(alpha=alpha).fit(encoder.transform(train), LABELS)
    assert model.predict_proba(TEST) == pytest.approx(
        oracle.predict_proba(encoder.transform(test))[:, 1], abs=1e-12
    )


def test_tree_is_a_decision_tree_on_the_buckets():
    model = reference.Tree(3).fit(TRAIN)
    buckets = model.histogram.buckets(TRAIN)
    oracle = tree.DecisionTreeClassifier(max_depth=3, min_samples_leaf=2, random_state=0).fit(buckets, LABELS)
    assert model.predict_proba(TRAIN) == pytest.approx(oracle.predict_proba(buckets)[:, 1])
    assert model.n_splits_ == oracle.get_n_leaves() - 1


def test_bagged_stumps_are_decision_stumps_on_their_bags():
    model = reference.Bagging(9, 6, 1, 5).fit(TRAIN)
    buckets, labels = np.array(model.histogram.buckets(TRAIN)), np.array(LABELS)
    for root, (bag, features) in zip(model.roots, model.bags):
        stump = tree.DecisionTreeClassifier(max_depth=1, min_samples_leaf=2).fit(
            buckets[bag][:, features], labels[bag]
        )
        assert (root.feature, root.last_left) == (
            features[stump.tree_.feature[0]],
            int(stump.tree_.threshold[0]),
        )


def test_boosting_is_histogram_gradient_boosting():
    model = reference.base_models(0)["boosting"].fit(TRAIN)
    buckets = model.histogram.buckets(TRAIN)
    oracle = ensemble.HistGradientBoostingClassifier(
        learning_rate=model.rate, max_iter=model.rounds, max_depth=model.depth, min_samples_leaf=2
    ).fit(buckets, LABELS)
    assert model.predict_proba(TRAIN) == pytest.approx(oracle.predict_proba(buckets)[:, 1], abs=1e-6)


def test_the_layer_converges_to_logistic_regression():
    outputs = [[row[name] / 5 - 0.6 for row in TRAIN[:60]] for name in ("hane", "memnuniyet")]
    layer = stacking.fit_layer(outputs, LABELS[:60], steps=2000, rate=4.0)
    # Heavy rows drown the penalty, whose own argument differs between scikit-learn's versions.
    oracle = linear_model.LogisticRegression(tol=1e-10).fit(np.transpose(outputs), LABELS[:60], [1e12] * 60)
    assert [*layer.weights, layer.intercept] == pytest.approx(
        [*oracle.coef_[0], *oracle.intercept_], abs=1e-4
    )


def test_neighbours_are_k_neighbors_on_scaled_columns():
    oracle = neighbors.KNeighborsClassifier(31).fit(scaled(TRAIN), LABELS)
    scores = Neighbours(31, features=FEATURES).fit(TRAIN).predict_proba(TEST)
    assert scores == pytest.approx(oracle.predict_proba(scaled(TEST))[:, 1])


def test_svm_is_linear_svc_on_polynomial_features():
    train = TRAIN[:120]
    model = SupportVectorMachine(0.01, 2, features=FEATURES, tolerance=1e-6).fit(train)
    points, asked = (
        preprocessing.PolynomialFeatures(2).fit_transform(scaled(rows, train)) for rows in (train, TEST)
    )
    oracle = svm.LinearSVC(
        C=0.01, loss="hinge", fit_intercept=False, tol=1e-9, max_iter=10**6, random_state=0
    )
    oracle.fit(points, labels_of(train))
    assert model.decision_function(TEST) == pytest.approx(oracle.decision_function(asked), abs=1e-3)
    margins = oracle.decision_function(points) * (2 * np.array(labels_of(train)) - 1)
    assert model.n_support_ == (margins < 1 + 1e-5).sum()


@pytest.mark.parametrize(
    "unseen_scores",
    [
        lambda rows: reference.Bagging(15, 6, 4, 1).fit(rows).out_of_bag(rows),
        lambda rows: stacking.out_of_fold(reference.Tree(6), rows, 3),
    ],
    ids=["out-of-bag", "out-of-fold"],
)
def test_an_unseen_score_ignores_its_own_label_and_not_the_others(unseen_scores):
    rows = TRAIN[:60]
    before, others_moved = unseen_scores(rows), False
    for place in range(8):
        after = unseen_scores(
            [row | {"supheli": row["supheli"] ^ (n == place)} for n, row in enumerate(rows)]
        )
        assert after[place] == before[place]
        others_moved |= after != before
    assert others_moved
