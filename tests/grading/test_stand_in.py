"""What a check finds behind the stand-in is what it would find in one process."""

import contextlib
import copy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from catalogue import grader
from lessonproof.grading.sandbox.link import Link

WORK = """
import copy
from sklearn.base import BaseEstimator, TransformerMixin

def same(value): return value
def copied(value): return copy.deepcopy(value)
def spoil(table):
    table.drop(index=table.index[:1], inplace=True)
    table["new"] = 1

class Centre(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.mean_ = X.mean(axis=0)
        return self
    def transform(self, X): return X - self.mean_
"""
QUICK = settings(max_examples=35, deadline=None, derandomize=True, database=None)
MOMENTS = st.datetimes(pd.Timestamp("1990").to_pydatetime(), pd.Timestamp("2040").to_pydatetime())
WHOLE, WORDS = st.integers(-99, 99), st.text("abçğ ", max_size=3)
CELLS = {
    "int64": WHOLE,
    "uint8": st.integers(0, 255),
    "float64": st.floats(),
    "float32": st.floats(width=32),
    "bool": st.booleans(),
    "Int64": WHOLE | st.none(),
    "boolean": st.booleans() | st.none(),
    "string": WORDS | st.none(),
    "object": WORDS | WHOLE | st.none() | st.dates(),
    "category": WORDS | st.none(),
    "datetime64[ns]": MOMENTS | st.none(),
    "datetime64[us, UTC]": MOMENTS | st.none(),
    "timedelta64[ns]": WHOLE.map(lambda hours: pd.Timedelta(hours=hours)) | st.none(),
    "period[M]": MOMENTS.map(lambda moment: pd.Period(moment, "M")),
    "interval[int64, right]": WHOLE.map(lambda low: pd.Interval(low, low + 5)),
}


@st.composite
def columns(draw, size):
    dtype = draw(st.sampled_from(sorted(CELLS)))
    cells = draw(st.lists(CELLS[dtype], min_size=size, max_size=size))
    return pd.Series(cells, dtype=dtype, name=draw(WORDS | WHOLE | st.none()))


@st.composite
def tables(draw):
    size = draw(st.integers(0, 4))
    table = pd.concat(draw(st.lists(columns(size), min_size=1, max_size=3)), axis=1)
    levels = draw(st.lists(columns(size), max_size=2))
    return table.set_index(levels) if levels else table


@pytest.fixture(scope="module")
def modules():
    """The same code behind the stand-in, and in this process."""
    direct = type("Module", (), {})()
    exec(WORK, vars(direct))
    with grader(WORK) as examiner:
        yield Link(examiner.session, plain=False).module, direct


@QUICK
@given(tables())
def test_a_table_a_column_and_an_index_come_back_as_they_were(modules, table):
    behind = modules[0]
    pd.testing.assert_frame_equal(behind.copied(table), table, check_exact=True)
    pd.testing.assert_series_equal(behind.copied(table.iloc[:, 0]), table.iloc[:, 0], check_exact=True)
    pd.testing.assert_index_equal(behind.copied({"rows": [table.index]})["rows"][0], table.index)
    assert behind.same(table) is table and behind.copied(table) is not table


@QUICK
@given(tables().map(lambda table: table.reset_index(drop=True)))
def test_a_change_to_a_table_is_seen(modules, table):
    ours, theirs = table.copy(), table.copy()
    for module, one in zip(modules, (ours, theirs)):
        module.spoil(one)
    pd.testing.assert_frame_equal(ours, theirs)


@QUICK
@given(
    arrays.arrays(
        st.sampled_from(["i1", "u8", "f4", "f8", "?", "U3"]),
        arrays.array_shapes(max_dims=3, min_side=0, max_side=3),
    )
)
def test_an_array_comes_back_as_it_was(modules, array):
    got = modules[0].copied(array)
    np.testing.assert_array_equal(got, array, strict=array.dtype.kind != "U")
    assert type(got) is np.ndarray
    if array.ndim == 2 and array.dtype == "f8":
        assert isinstance(modules[0].copied(sparse.csr_matrix(array)), sparse.csr_matrix)


def findings(module, scaler, model, seed):
    X = np.random.default_rng(seed).normal(size=(24, 2))
    y = (X[:, 0] > np.median(X[:, 0])).astype(int)
    pipeline = module.copied(make_pipeline(scaler, model))
    yield [type(step).__name__ for _, step in pipeline.steps], type(pipeline.steps).__name__
    yield [isinstance(pipeline, kind) for kind in (Pipeline, BaseEstimator, StandardScaler, list)]
    yield is_classifier(pipeline), len(pipeline), callable(pipeline), hasattr(pipeline, "classes_")
    with contextlib.suppress(NotFittedError):
        yield pipeline.predict(X)
    yield cross_val_score(pipeline, X, y, cv=2, scoring="roc_auc").tolist()
    yield clone(pipeline).fit(X, y).predict_proba(X).tolist()
    own = module.Centre()
    yield isinstance(own, module.Centre), isinstance(pipeline, module.Centre), isinstance(own, BaseEstimator)
    yield cross_val_score(make_pipeline(own, clone(model)), X, y, cv=2).tolist()
    own.mean_ = 1
    yield copy.deepcopy(own).transform(X).tolist()
    yield GridSearchCV(module.copied(LogisticRegression()), {"C": [1e-3, 1]}, cv=2).fit(X, y).best_params_


@settings(QUICK, max_examples=6)
@given(
    st.sampled_from([StandardScaler(), MinMaxScaler()]),
    st.sampled_from([LogisticRegression(), GaussianNB(), DecisionTreeClassifier(random_state=0)]),
    st.integers(0, 99),
)
def test_scikit_learn_works_with_a_students_model(modules, scaler, model, seed):
    behind, direct = (list(findings(module, scaler, model, seed)) for module in modules)
    assert behind == direct
