"""The leak check, with all its runs made in this process."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from lessonproof.lesson.leaks.altered_runs import LeakSearch
from lessonproof.lesson.leaks.graph import Graph
from lessonproof.lesson.leaks.overlaps import overlap_in
from lessonproof.lesson.leaks.tracer import alter, rewrite
from lessonproof.lesson.leaks.tracer.fingerprint import fingerprint
from lessonproof.lesson.leaks.tracer.row_checksums import checksums
from lessonproof.lesson.run.child.events import Alteration
from lessonproof.lesson.run.child.messages import TracePlan
from tracing import finished, traced

DATA = """\
import numpy as np, pandas as pd
from sklearn.linear_model import LinearRegression as Model
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import *
X = np.random.default_rng(0).normal(size=(60, 3))
y = X[:, 0] + X[:, 1] ** 2
"""
SPLIT = "A, B, a, b = train_test_split(X, y, random_state=0)\n"
IN_TIME = "y_train, y_test = y[:40], y[40:]\nModel().fit(X[:40], y_train).score(X[40:], y_test)"


TRACE = TracePlan()


def observe(code):
    return traced([DATA, code], TRACE)


def searched(code, plans=None):
    """`plans` is given those of the altered runs."""
    watched = observe(code)[0]
    search = LeakSearch(watched, Graph(watched.trace), TRACE, None)
    finished(search.try_splits(), [DATA, code], [] if plans is None else plans)
    return search


@pytest.mark.parametrize(
    "code",
    [
        SPLIT + "Model().fit(X, y).score(B, b)  # leak",
        SPLIT + "m = Model().fit(X=X, y=y)  # leak\np = m.predict(B)\nr2_score(b, p)",
        SPLIT
        + "m = make_pipeline(StandardScaler(), Model())\nm.fit(X, y)  # leak\n(m.predict(B) - b).mean()",
        SPLIT + "g = GridSearchCV(Model(), {}).fit(X, y)  # leak\ng.best_estimator_.score(B, b)",
        SPLIT + "s = MinMaxScaler().fit(X)  # leak\nModel().fit(s.transform(A), a).score(s.transform(B), b)",
        "X = StandardScaler(copy=False).fit_transform(X)  # leak\n" + SPLIT + "Model().fit(A, a).score(B, b)",
        "X = MinMaxScaler().fit_transform(X)  # leak\nModel().fit(X[:40], y[:40]).score(X[40:], y[40:])",
        "X = pd.DataFrame(X)\nX[[1]] = RobustScaler().fit_transform(X[[1]])  # leak\n"
        + SPLIT
        + "Model().fit(A, a).score(B, b)",
        "X_test, y_test = X[40:], y[40:]\nModel().fit(X, y).score(X_test, y_test)  # leak",
        SPLIT
        + "m = Model().fit(A, a)\nB[:, :1] = RobustScaler().fit_transform(B[:, :1])  # leak\nm.score(B, b)",
        SPLIT
        + "s = KBinsDiscretizer(2).fit(X)  # leak\nModel().fit(s.transform(A), a).score(s.transform(B), b)",
        SPLIT + "make_pipeline(StandardScaler(), Model()).fit(A, a).score(B, b)",
        SPLIT + "m = Model().fit(A, a)\nm.score(B, b)\nm.fit(X, y).score(X, y)\nprint(m.predict(B))",
        SPLIT + "Z = StandardScaler().fit_transform(X)\nModel().fit(A, a).score(B, b)",
        SPLIT + "m = Model().fit(X, y)  # leak\nfor P, q in ((A, a), (B, b)):\n    print(m.score(P, q))",
        SPLIT + "m = Model().fit(X, y)  # leak\nsets = {'a': (A, a), 'b': (B, b)}\n"
        "for name, (P, q) in sets.items():\n    print(m.score(P, q))",
        SPLIT + "m = Model().fit(A, a)\nfor P, q in zip((A, B), (a, b)):\n    print(m.score(P, q))",
        SPLIT + "Model().fit(B, b).score(B, b)  # leak",
        "from sklearn.model_selection import StratifiedShuffleSplit as Cut\n"
        "one, other = next(Cut(1, test_size=20, random_state=0).split(X, y > np.median(y)))\n"
        "scaler = StandardScaler().fit(X)  # leak\n"
        "Model().fit(scaler.transform(X[one]), y[one]).score(scaler.transform(X[other]), y[other])",
        "keep = X[:, 0] < 1.5\nX, y = X[keep], y[keep]\ntrain, test = np.split(np.arange(len(y)), [40])\n"
        "Model().fit(X[train], y[train]).score(X[test], y[test])",
        "cross_val_score(Model().fit(X, y), X, y)",
        "m = Model()\nfor i, test in KFold(3).split(X):\n    m.fit(X[i], y[i]).score(X[test], y[test])",
        "X = PolynomialFeatures().fit_transform(X)\n" + SPLIT + "Model().fit(A, a).score(B, b)",
        "X = np.sign(X[:, :2])\n" + SPLIT + "Model().fit(A, a).score(B, b)",
        "X = scale(X)  # leak\n" + SPLIT,
        "mu = X.mean(axis=0)  # leak\nX = X - mu\ncross_val_score(Model(), X, y)",
        "def centred(rows):\n    return rows - rows.mean()\nX = centred(X)  # leak\n" + SPLIT,
        "def main():\n    Z = X / X.max()  # leak\n    A, B, a, b = train_test_split(Z, y)\nmain()",
        "X, y = np.vstack([X, X[:20]]), np.concatenate([y, y[:20]])  # leak\n" + SPLIT,
        "X = scale(X)  # leak\norder = list(np.argsort(X[:, 0]))\n"
        "tr, te = order[::2], order[1::2]\nX[tr], X[te]",
        "train, test = X[:45], X[40:]  # leak",
        "A = X[:40]\nB = X[-40:]  # leak\nm = A.mean(axis=0)\nfor row in B:\n    np.dot(row - m, row)",
        "lot = np.random.default_rng(1)\ni, j = lot.random(60) < 0.7, lot.random(60) < 0.3\n"
        "A, a = X[i], y[i]  # leak\nB, b = X[j], y[j]\nModel().fit(A, a).score(B, b)",
        "dev, B, a, b = train_test_split(X, y, random_state=0)\nModel().fit(X, y).score(B, b)  # leak",
        "y = pd.Series(y).rolling(7, center=True, min_periods=1).mean()  # leak\n" + IN_TIME,
        "y = pd.Series(y).rolling(7, min_periods=1).mean()\n" + IN_TIME,
        "y = pd.Series(y).shift(-1).fillna(0)\n" + IN_TIME,
        "for i, j in KFold(3).split(X):\n    s = MinMaxScaler().fit(X)  # leak\n"
        "    Model().fit(s.transform(X[i]), y[i]).score(s.transform(X[j]), y[j])",
        SPLIT + "s = [Model().fit(A[:, :k], a).score(B[:, :k], b) for k in (1, 2)]  # leak\n"
        "k = np.argmax(s) + 1\nModel().fit(A[:, :k], a).score(B[:, :k], b)",
        SPLIT + "s = [Model().fit(A[:, :k], a).score(B[:, :k], b) for k in (1, 2)]\nprint(np.argmax(s))",
        SPLIT + "p = Model().fit(A, a).predict(B)\nm = b.mean()\n((b - p) ** 2).sum() / ((b - m) ** 2).sum()",
        "X = pd.DataFrame(X * 1e3 + 7)\n" + SPLIT + "s = StandardScaler()\n"
        "Model().fit(s.fit_transform(A), a).score(s.transform(B), b)",
        "y = y > np.median(y)\nprint(X.mean())\n" + SPLIT + "Model().fit(A, a).score(B, b)",
        "X, y = X[X[:, 0] < 1], y[X[:, 0] < 1]\n" + SPLIT + "Model().fit(A, a).score(B, b)",
    ],
)
def test_the_line_that_lets_held_out_rows_in_is_blamed_and_no_other(code):
    marked = {(1, number) for number, line in enumerate(code.split("\n"), start=1) if "# leak" in line}
    search = searched(code)
    (trial,) = search.trials
    overlap = overlap_in(search.graph, trial.split)
    assert {leak.at for leak in ([overlap] if overlap else trial.leaks())} == marked
    assert marked or trial.obstacle is None


def sizes_in(code):
    search = searched(code)
    return [split.sizes(search.graph) for split in search.splits]


FRAME = "df = pd.DataFrame(X).assign(label=y > 1)\n"


@pytest.mark.parametrize(
    ("code", "sizes"),
    [
        (SPLIT, [[45, 15]]),
        ("P, Q, R = X[:30], X[30:44], X[44:]", [[30, 14, 16]]),
        (
            "X_train, X_test = X[:50], X[50:]\nX_train, X_val = train_test_split(X_train, test_size=8)",
            [[42, 8, 10]],
        ),
        (FRAME + "few = df.sample(20)\nmost = df.drop(few.index)", [[40, 20]]),
        ("rows = X.tolist()\nsinama, egitim = rows[:40], rows[40:]", [[20, 40]]),
        ("all = np.arange(60)\ntr, te = all[:40], all[40:]\nX[tr].sum(), X[te].sum()", [[40, 20]]),
        ("dev, test = X[:50], X[50:]\ntrain, valid = dev[:42], dev[42:]", [[42, 8, 10]]),
        ("train, test = X[:40], X[40:]\ntrain = train[2:]\ntest = test * 2", [[38, 20]]),
        ("tr, te = np.split(np.arange(60), [40])\nfor rows in (tr, te):\n    X[rows].sum()", [[40, 20]]),
        (
            "lot = np.random.permutation(np.repeat([0, 1, 2], [40, 9, 11]))\n"
            "P, Q, R = X[lot == 0], X[lot == 1], X[lot == 2]",
            [[40, 9, 11]],
        ),
        ("X = X + np.random.permutation(np.arange(60) % 2)[:, None]\nP, Q = np.split(X, [40])", [[40, 20]]),
        ("train, test = X[:40], X[40:]\nX_train, few_test = train[3:], test[:5]", [[37, 20]]),
        ("train, test = X[:40], X[40:]\ntrain_0, train_1 = train[:31], train[31:]", [[40, 20]]),
        ("X = np.eye(3)[np.random.randint(3, size=60)] + X[:, :1]\nP, Q = X[:40], X[40:]", [[40, 20]]),
        (
            "X = np.arange(7.0)[pd.date_range('2020', periods=60).day % 7] + y\nP, Q = X[:40], X[40:]",
            [[40, 20]],
        ),
        (
            "town = np.random.choice([f't{n}' for n in range(20)], 60)\n"
            "df = pd.DataFrame({'town': town, 'y': y})\nP, Q = df[:40], df[40:]",
            [[40, 20]],
        ),
        ("Z = X * 2\nP, Q = X[:40], Z[40:]", [[40, 20]]),
        (FRAME + "yes, no = df[df.label], df[~df.label]", []),
        (FRAME + "most = df.query('not label')\ndf.sample(30, random_state=0) - most.mean()", []),
    ],
)
def test_the_sets_are_found(code, sizes):
    assert sizes_in(code) == sizes


@pytest.mark.parametrize(("code", "count"), [("Model().fit(X, y).score(X, y)", 0), (SPLIT, 1)])
def test_a_clean_lesson_pays_one_run_for_a_split_and_none_without(code, count):
    searched(code, plans := [])
    assert len(plans) == count


def test_a_large_table_is_split_though_some_rows_share_a_checksum():
    code = "big = np.random.default_rng(0).random((3000, 2))\nbig[7] = big[8]\nP, Q = train_test_split(big)"
    assert sizes_in(code) == [[2250, 750]]


def test_a_column_of_long_lists_is_not_followed():
    code = "frame = pd.DataFrame({'words': [['word'] * 3000] * 2000})"
    assert observe(code)[0].trace.is_cut_short


def test_a_split_that_differs_in_each_run_is_an_obstacle():
    code = "order = np.random.default_rng().permutation(60)\ntrain, test = X[order[:40]], X[order[40:]]"
    assert "give the data and the split a seed" in str(searched(code).trials[0].obstacle)


@pytest.mark.parametrize(
    ("rest", "lines"),
    [
        ("m.score(D, d)", [3]),
        ("m.score(B, b), Model().fit(C, c).score(D, d)", []),
        ("settings = m.get_params()\nModel(**settings).fit(C, c).score(D, d)", []),
        ("C - A.mean(axis=0)", []),
        ("m = Model().fit(X[:45], y[:45])\nm.predict(X[40:])", []),
    ],
)
def test_a_second_split_is_blamed_only_for_scoring_a_model_of_the_first(rest, lines):
    second = "m = Model().fit(A, a)\nC, D, c, d = train_test_split(X, y, random_state=1)\n"
    search = searched(SPLIT + second + rest)
    overlaps = (overlap_in(search.graph, split) for split in search.splits)
    assert [leak.at[1] for leak in overlaps if leak] == lines


@pytest.mark.parametrize(
    ("folds", "is_warm", "step", "is_carried"),
    [
        ("KFold", True, "m.fit", True),
        ("KFold", True, "m.max_iter += 10; m.fit", True),
        ("KFold", False, "m.partial_fit", True),
        ("KFold", False, "m.fit", False),
        ("KFold", False, "m = SGDRegressor(warm_start=True); m.fit", False),
        ("TimeSeriesSplit", False, "m.partial_fit", False),
    ],
)
def test_a_model_that_learns_on_through_the_folds_is_an_obstacle(folds, is_warm, step, is_carried):
    code = f"""\
from sklearn.linear_model import SGDRegressor
from sklearn.model_selection import {folds}
m = SGDRegressor(warm_start={is_warm})
for train, test in {folds}(3).split(X):
    {step}(X[train], y[train])
    m.score(X[test], y[test])
"""
    assert ("from one fold to the next" in str(searched(code).trials[0].obstacle)) == is_carried


def test_a_pipeline_that_learns_on_through_the_folds_is_an_obstacle():
    code = """\
from sklearn.linear_model import SGDRegressor
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
m = make_pipeline(StandardScaler(), SGDRegressor(warm_start=True, random_state=0))
for train, test in KFold(3).split(X):
    m.fit(X[train], y[train]).score(X[test], y[test])
"""
    assert "from one fold to the next" in str(searched(code).trials[0].obstacle)


def test_traced_code_warns_raises_and_evaluates_as_it_would():
    code = """\
import warnings
order, count = [], 0
def own(*rows, site=None):
    "Its text."
    global count
    count += 1
    warnings.warn("from the caller", stacklevel=2)
    for row in rows:
        if row is None:
            continue
        return order.append(site)
own(order.append(1), X[1:, ::2], site=order.append(2) or 3)
for turn in range(3):
    if turn == 1:
        break
else:
    count = -1
try:
    Model().fit(X)
except TypeError as error:
    message = str(error)
"""
    with warnings.catch_warnings(record=True, action="always") as caught:
        _, names = observe(code)
    assert [(one.filename, one.lineno) for one in caught] == [("lesson", 12)]
    assert (names["order"], names["count"], names["own"].__doc__) == ([1, 2, 3], 1, "Its text.")
    assert "missing 1 required positional argument: 'y'" in names["message"]
    assert pickle.loads(pickle.dumps([names[rewrite.TRACER], names[rewrite.OPEN]]))[1] == set()


def test_a_file_that_the_lesson_lets_go_of_is_flushed_in_its_turn(tmp_path):
    code = f"for n in 'abc':\n    f = open({str(tmp_path / 'a')!r}, 'a')\n    f.write(n)\ndel f"
    with warnings.catch_warnings(action="ignore"):
        observe(code)
    assert (tmp_path / "a").read_text() == "abc"


def test_only_the_first_round_of_a_loop_is_traced():
    code = "def twice(n):\n    return 2 * n\nfor n in range({}):\n    total = twice(X.sum())"
    few, many = (len(observe(code.format(rounds))[0].trace.events) for rounds in (2, 200))
    assert few == many


ROWS = [(place * 1.5, "ab"[place % 2]) for place in range(30)]


@pytest.mark.parametrize(
    "table",
    [
        list(ROWS),
        [{"a": a, "b": b} for a, b in ROWS],
        [[str(a), b] for a, b in ROWS],
        [f"word {a}" for a, _ in ROWS],
        np.array([[[a]] for a, _ in ROWS], dtype="float32"),
        pd.DataFrame(ROWS, index=[7] * 30),
        pd.DataFrame(ROWS)[[0]].to_numpy(),
        pd.Series([b for _, b in ROWS], dtype="category"),
    ],
)
def test_any_table_changes_in_the_given_rows_alone(table):
    before = checksums(table)
    alter.write(table, alter.changes_for(table, [4, 9], Alteration("", {})))
    assert [place for place, one in enumerate(checksums(table)) if one != before[place]] == [4, 9]


def test_a_longer_text_in_an_array_moves_no_other_row():
    assert checksums(np.array(["a", "b", "c"]))[:2] == checksums(np.array(["a", "b", "longer"]))[:2]


@pytest.mark.parametrize(
    "make",
    [
        KNeighborsClassifier,
        lambda: GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [1, 2]}),
    ],
)
def test_a_model_is_known_by_what_it_learned_not_by_its_use(make):
    X = np.random.default_rng(0).normal(size=(40, 2))
    used, unused, other = (make().fit(rows, X[:, 0] > 0) for rows in (X, X, 2 * X))
    used.predict(X)
    assert fingerprint(used) == fingerprint(unused) != fingerprint(other)


def test_a_vectorizer_is_not_known_by_where_its_settings_lie_in_memory():
    one, other = (TfidfVectorizer(stop_words=["the"]).fit(["the soup", "the bill"]) for _ in range(2))
    assert fingerprint(one) == fingerprint(other)


def test_a_value_that_shares_or_holds_its_parts_has_a_fingerprint():
    def graph(leaf):
        node = [leaf]
        for _ in range(60):
            node = [node, node]
        return node

    loop = [1]
    loop.append(loop)
    assert fingerprint(graph(1)) == fingerprint(graph(1)) != fingerprint(graph(2)) != fingerprint(loop)
