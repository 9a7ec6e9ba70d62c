"""The observer's parts, in this process."""

import ast
import builtins
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from lessonproof.lesson.run.observer import strata, watch
from lessonproof.lesson.run.observer.alter import changed_cells
from lessonproof.lesson.run.observer.estimators import fits
from lessonproof.lesson.run.observer.fingerprint import fingerprint
from lessonproof.lesson.run.observer.tables import columns_of, with_cells
from lessonproof.lesson.run.wire import Alteration, Code, Job, Plan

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


@pytest.fixture
def observe(monkeypatch):
    """Runs code after DATA, and gives the observation and the namespace."""
    monkeypatch.setattr(fits, "LOG", fits.Log())
    monkeypatch.setattr(builtins, strata.STRATA, None, raising=False)
    monkeypatch.setattr(builtins, watch.STEP, None, raising=False)

    def run(code, **plan):
        namespace = {"__name__": "__main__"}
        job = Job("", [Code(DATA, False), Code(code, False)], False, Plan(**plan))
        observer = watch.Observer(namespace, job, lambda located: None)
        for index, block in enumerate(job.blocks):
            observer.enter(index)
            exec(compile(observer.visit(ast.parse(block.source)), "lesson", "exec"), namespace)
            observer.leave()
        return observer.finish(), namespace

    return run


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
        SPLIT + "m = Model().fit(X, y)\nmake_pipeline(m).fit(A, a)\nm.score(B, b)",
        SPLIT + "Model().fit(B, b).score(B, b)",
        "cross_val_score(Model().fit(X, y), X, y)",
        "m = Model()\nfor i, test in KFold(3).split(X):\n    m.fit(X[i], y[i]).score(X[test], y[test])",
        "X = PolynomialFeatures().fit_transform(X)\n" + SPLIT + "Model().fit(A, a).score(B, b)",
        "X = np.sign(X[:, :2])\n" + SPLIT + "Model().fit(A, a).score(B, b)",
    ],
)
def test_a_fit_is_blamed_only_if_it_saw_rows_that_are_scored_as_held_out(observe, code):
    marked = [(1, number) for number, line in enumerate(code.split("\n"), start=1) if "# leak" in line]
    assert [fit.at for fit in observe(code)[0].fits] == marked


def test_a_watched_call_warns_raises_and_evaluates_as_it_would(observe):
    code = """\
import warnings
order = []
class Own(Model):
    def fit(self, *rows, site=None, function=None):
        warnings.warn("from the caller", stacklevel=2)
        return order.append(site) or super().fit(*rows)
Own().fit(order.append(1) or X, y, site=order.append(2) or 3, function=0)
try:
    Model().fit(X)
except TypeError as error:
    message = str(error)
"""
    with warnings.catch_warnings(record=True, action="always") as caught:
        _, names = observe(code)
    assert [(one.filename, one.lineno) for one in caught] == [("lesson", 7)]
    assert names["order"] == [1, 2, 3] and "missing 1 required positional argument: 'y'" in names["message"]


def test_without_scikit_learn_no_call_is_rewritten(monkeypatch):
    monkeypatch.setattr(builtins, watch.STEP, None, raising=False)
    code = "print(model.fit(rows).predict(rows) == truth)"
    observer = watch.Observer({}, Job("", [Code(code, False)], False, Plan()), print)
    assert ast.unparse(observer.visit(ast.parse(code))) == code


FRAME = "df = pd.DataFrame(X).assign(label=y > 1)\n"


@pytest.mark.parametrize(
    ("code", "table", "splits"),
    [
        (SPLIT, "X", {"train": ["A", "a"], "test": ["B", "b"]}),
        (
            "P, Q, R = X[:30], X[30:45], X[45:]\np, q, r = y[:30], y[30:45], y[45:]",
            "X",
            {"train": ["P", "p"], "validation": ["Q", "q"], "test": ["R", "r"]},
        ),
        (
            FRAME + "yes, no = df[df.label], df[~df.label]\nfew = df.sample(20)\nmost = df.drop(few.index)",
            "X",
            {"train": ["most"], "test": ["few"]},
        ),
        (
            "rows = X.tolist()\nsinama, egitim = rows[:40], rows[40:]",
            "X",
            {"train": ["egitim"], "test": ["sinama"]},
        ),
        ("all = np.arange(60)\ntr, te = all[:40], all[40:]", "X", {"train": ["tr"], "test": ["te"]}),
        (FRAME + "yes, no = df[df.label], df[~df.label]", None, {}),
    ],
)
def test_the_sets_are_found(observe, code, table, splits):
    located = observe(code, finds_sets=True)[0].located
    assert (located.table, located.splits, located.outside) == (table, splits, [])


def test_only_held_out_rows_are_changed_and_only_once(observe):
    code = "y = (y > 1).astype(int)\norder = np.arange(60)[::-1]\nX = X[order] * 2\ny = y[order]\n"
    code += SPLIT.replace("random_state", "stratify=y, random_state")
    seen, own = observe(code, finds_sets=True)
    alteration = Alteration(seen.located.targets["test"], "all", None, seen.located.strata)
    _, altered = observe(code, splits=seen.located.splits, alter=alteration)
    assert (altered["B"] != own["B"]).all() and (altered["b"] != own["b"]).all()
    assert (altered["A"] == own["A"]).all() and (altered["a"] == own["a"]).all()


def test_labels_that_are_computed_from_changed_cells_are_flipped_all_the_same(observe):
    code = "y = X[:, 0] > 0\n" + SPLIT
    seen, own = observe(code, finds_sets=True)
    alteration = Alteration(seen.located.targets["test"], "all", None, {})
    assert (observe(code, splits=seen.located.splits, alter=alteration)[1]["b"] != own["b"]).all()


@pytest.mark.parametrize(
    ("cells", "changed"),
    [
        ([0, 2.5, 0, None], {0: 0.61, 1: 2.5 * 1.37 + 0.61}),
        ([0.0, 1.0, 1.0, 0.0], {0: 1.0, 1: 0.0, 3: 1.0}),
        (["a", "b", "c", "a"], {0: "b", 1: "c", 3: "b"}),
        ([11, 12, 13, 14], {}),
    ],
    ids=["a whole 0 among floats", "labels as floats", "words", "identifiers"],
)
def test_a_column_is_changed_by_its_kind(cells, changed):
    assert changed_cells(cells, [0, 1, 3], measures_only=False) == changed


@pytest.mark.parametrize(
    "table",
    [
        [{"a": 1.5}, {"a": 2.5}],
        (([1.5], "x"), ([2.5], "y")),
        np.array([[[1.5]], [[2.5]]]),
        pd.DataFrame({"a": [1.5, 2.5]}, index=[7, 7], dtype="float32").to_numpy(),
        pd.DataFrame({"a": [1.5, 2.5]}, index=[7, 7], dtype="float32"),
        pd.Series([1.5, 2.5]),
    ],
)
def test_any_table_reads_back_what_was_written(table):
    label = next(iter(columns_of(table)))
    assert columns_of(with_cells(table, label, {1: 4.5}))[label] == [1.5, 4.5]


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


def test_a_value_that_shares_or_holds_its_parts_has_a_fingerprint():
    def graph(leaf):
        node = [leaf]
        for _ in range(60):
            node = [node, node]
        return node

    loop = [1]
    loop.append(loop)
    assert fingerprint(graph(1)) == fingerprint(graph(1)) != fingerprint(graph(2)) != fingerprint(loop)
