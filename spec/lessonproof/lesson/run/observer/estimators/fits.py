"""Hears of calls to scikit-learn, and finds each fit that saw rows which are scored as held out."""

import contextlib
import functools
import weakref
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...wire import At, LeakyFit
from ..tables import is_a, size_of
from .batches import FEWEST_ROWS, Batch, batch_of

SPLIT = "train_test_split"
PREDICTS = {"predict", "predict_proba", "predict_log_proba", "decision_function"}
METHODS = {"fit", "fit_transform", "transform", "score", *PREDICTS}
# These learn nothing from the rows but their shape, or the names of their categories.
LEARN_NOTHING = {
    *("Binarizer", "FunctionTransformer", "Normalizer", "PolynomialFeatures"),
    *("DictVectorizer", "FeatureHasher", "HashingVectorizer", "MissingIndicator"),
    *("LabelBinarizer", "LabelEncoder", "MultiLabelBinarizer", "OneHotEncoder", "OrdinalEncoder"),
    *("AdditiveChi2Sampler", "RBFSampler", "SkewedChi2Sampler", "PolynomialCountSketch"),
    *("GaussianRandomProjection", "SparseRandomProjection"),
}
KEPT = 30  # Of each kind of call: a loop may make thousands.
Site = tuple[str, At, bool]  # The method, its place, and whether its rows are named as held out.


def learns(estimator: Any) -> bool:
    for name in ("steps", "transformers", "transformer_list"):
        if members := vars(estimator).get(name):
            return any(learns(member[1]) for member in members if hasattr(member[1], "fit"))
    kind = type(estimator)
    is_known = kind.__module__.startswith("sklearn.")  # A lesson's own transformer may learn nothing.
    is_constant = vars(estimator).get("strategy") == "constant"
    return is_known and kind.__name__ not in LEARN_NOTHING and not is_constant


def state_of(estimator: Any) -> list[Any]:
    """Objects that a new fit replaces, even one that we do not hear of."""
    if steps := vars(estimator).get("steps"):
        return state_of(steps[-1][1])
    return [value for name, value in vars(estimator).items() if name.endswith("_")]


@dataclass(frozen=True)
class Fit:
    at: At
    estimator: str
    rows: Batch
    state: list[Any]
    learns: bool


@dataclass(frozen=True)
class Transform:
    fit: Fit | None
    given: Batch
    made: Batch

    def before(self, rows: Batch) -> Batch:
        """What the rows were made from. Unlike rows may come out alike, as texts do; those are left out."""
        if rows.keys == self.made.keys:
            return self.given
        origins: dict[int, set[int]] = {}
        for made, given in zip(self.made.keys, self.given.keys):
            origins.setdefault(made, set()).add(given)
        return Batch([min(origins[key]) for key in rows.keys if len(origins[key]) == 1])


@dataclass(frozen=True)
class Prediction:
    result: Any
    leaks: list[tuple[Fit, int]]  # They count once the prediction is scored.
    at: At


def made_a_column(transform: Transform, trained: Batch, scored: Batch) -> bool:
    """Whether a scored column came from it, as with `table[["age"]] = scaler.fit_transform(...)`.

    Training rows may have all the values of the scored ones, so it must have made the column of both sets,
    or that of the scored rows and no more.
    """

    def is_among(columns: list[Counter[float]], known: Counter[float], held_out: Counter[float]) -> bool:
        return any(column == held_out or known + held_out <= column for column in columns)

    return any(
        is_among(transform.made.columns, known, held_out)
        and not is_among(transform.given.columns, known, held_out)
        for known, held_out in zip(trained.columns, scored.columns)
        if known and len(held_out) >= FEWEST_ROWS
    )


class Log:
    def __init__(self) -> None:
        self.fits: weakref.WeakKeyDictionary[Any, Fit] = weakref.WeakKeyDictionary()
        self.calls: dict[Site, tuple[Any, Batch | None]] = {}
        self.transforms: deque[Transform] = deque(maxlen=KEPT)
        self.held_out: deque[Batch] = deque(maxlen=KEPT)
        self.predictions: deque[Prediction] = deque(maxlen=KEPT)
        self.found: dict[At, LeakyFit] = {}

    def leaks(self) -> list[LeakyFit]:
        return list(self.found.values())

    def before(self, site: Site, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """The call, ready to be made. Its rows are read now, as it may change them."""
        self.calls.pop(site, None)
        with contextlib.suppress(Exception):  # Watching must never fail the lesson.
            estimator = getattr(function, "__self__", None)
            if is_a(estimator, "sklearn.base", "BaseEstimator"):
                self.calls[site] = estimator, batch_of(arguments[0] if arguments else keywords.get("X"))
        return functools.partial(function, *arguments, **keywords) if callable(function) else function

    def after(self, site: Site, result: Any) -> Any:
        with contextlib.suppress(Exception):
            if site[0] == SPLIT:
                self.held_out.extend(filter(None, map(batch_of, result[1::2])))
            elif site in self.calls:
                self.note(site, *self.calls.pop(site), result)
        return result

    def scored(self, value: Any) -> Any:
        """The value is, or is made from, a prediction, and is about to be held against the truth."""
        with contextlib.suppress(Exception):
            same = [one for one in self.predictions if one.result is value]
            alike = [one for one in self.predictions if size_of(one.result) == size_of(value)]
            for prediction in (same or alike)[-1:]:
                self.blame(prediction)
        return value

    def blame(self, prediction: Prediction) -> None:
        for fit, count in prediction.leaks:
            self.found.setdefault(fit.at, LeakyFit(fit.at, fit.estimator, count, prediction.at))

    def note(self, site: Site, estimator: Any, rows: Batch | None, result: Any) -> None:
        method, at, is_named = site
        if method.startswith("fit"):
            for one in (estimator, vars(estimator).get("best_estimator_", estimator)):
                self.fits.pop(one, None)
                if rows:
                    self.fits[one] = Fit(at, type(estimator).__name__, rows, state_of(one), learns(one))
        if not rows or method == "fit":
            return
        fit = self.fit_of(estimator)
        if method.endswith("transform"):
            made = batch_of(result)
            if made and len(made.keys) == len(rows.keys) and made.keys != rows.keys:
                self.transforms.append(Transform(fit, rows, made))
        else:
            leaks = [(one, len(rows.keys)) for one in self.leaks_into(rows, fit, is_named)]
            self.predictions.append(Prediction(result, leaks, at))
            if method == "score":
                self.blame(self.predictions.pop())

    def fit_of(self, estimator: Any) -> Fit | None:
        fit = self.fits.get(estimator)
        is_current = fit and list(map(id, fit.state)) == list(map(id, state_of(estimator)))
        return fit if is_current else None

    def lineage(self, rows: Batch) -> Iterator[tuple[Fit | None, Batch]]:
        """Each transformer that the rows came through, last first, with the rows as they went in."""
        for transform in reversed(self.transforms):
            if transform.made.holds(rows):
                rows = transform.before(rows)
                if len(rows.keys) < FEWEST_ROWS:
                    return
                yield transform.fit, rows

    def leaks_into(self, rows: Batch, model: Fit | None, is_named: bool) -> Iterator[Fit]:
        if model is None:
            return
        lineage = list(self.lineage(rows))
        forms = [rows, *(earlier for _, earlier in lineage)]
        is_split_off = any(form.counts == part.counts for form in forms for part in self.held_out)
        is_training_score = rows.counts == model.rows.counts
        is_held_out = is_named or (is_split_off and not is_training_score)
        if is_held_out and model.rows.surely_holds(rows):
            yield model
        is_unseen = 2 * sum(key in model.rows.counts for key in rows.keys) < len(rows.keys)
        if not (is_held_out or is_unseen):
            return
        for fit, earlier in lineage:
            if fit and fit.learns and fit.rows.surely_holds(earlier):
                yield fit
        for transform in self.transforms:
            fit = transform.fit
            is_own = fit and fit.learns and fit.rows.holds(transform.given)
            size, scored = len(transform.made.keys), len(rows.keys)
            may_be_source = size == scored or size >= scored + len(model.rows.keys)
            if fit and is_own and may_be_source and made_a_column(transform, model.rows, rows):
                yield fit


LOG = Log()
