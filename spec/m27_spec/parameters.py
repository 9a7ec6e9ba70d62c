"""The types of parameters.toml, and its values."""

from dataclasses import dataclass
from pathlib import Path

from lessonproof.spec.files import read_toml
from m27_reference.naive_bayes import Columns
from m27_reference.table import Recipe, Shares
from m27_reference.tree import Growth


@dataclass(frozen=True)
class NaiveBayes:
    bin_grid: list[int]
    alpha_grid: list[float]
    shown_bins: int
    shown_alpha: float
    curve_sizes: list[int]
    copy_counts: list[int]
    extreme: float
    columns: Columns


@dataclass(frozen=True)
class Tree:
    depth: int


@dataclass(frozen=True)
class Bagging:
    trees: int
    features: int
    depth: int


@dataclass(frozen=True)
class Boosting:
    rate: float
    rounds: int
    depth: int
    min_curvature: float


@dataclass(frozen=True)
class Stacking:
    steps: int
    rate: float
    candidates: int


@dataclass(frozen=True)
class Knn:
    extra_features: list[str]


@dataclass(frozen=True)
class Svm:
    penalty: float
    degree: int
    tolerance: float


@dataclass(frozen=True)
class Unseen:
    folds: int


@dataclass(frozen=True)
class Parameters:
    seed: int
    threshold: float
    sizes: list[int]
    table: Recipe
    split: Shares
    nb: NaiveBayes
    growth: Growth
    tree: Tree
    bagging: Bagging
    boosting: Boosting
    stacking: Stacking
    knn: Knn
    svm: Svm
    unseen: Unseen
    carried: dict[str, int | float]


COURSE = read_toml(Path(__file__).with_suffix(".toml"), Parameters)
