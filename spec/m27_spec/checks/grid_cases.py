"""Grid searches whose validation sets are planted so that every wrong way to choose shows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from lessonproof.kit import Cases
from m27_reference.naive_bayes import Candidate
from m27_reference.table import LABEL, Row, labels_of

from .. import implementation as reference
from ..parameters import COURSE
from .generated import any_held_out, any_train
from .models import Scores
from .tables import Rows, full, relabelled, sample

UNSEEN = {"hane": 6}  # No small training set has it, so alpha 0 leaves such a row silent.
TRIES = 400
WRONG_TIE_ORDERS: list[Callable[[Candidate], Any]] = [
    lambda candidate: (-candidate[0], candidate[1]),
    lambda candidate: (candidate[0], -candidate[1]),
    lambda candidate: (candidate[1], candidate[0]),
]


@dataclass
class Search:
    train: Rows
    validation: Rows
    test: Rows
    expected: dict[str, Any]

    @property
    def call(self) -> str:
        return f"naive_bayes_study({self.train!r}, {self.validation!r}, {self.test!r})"


def on_the_threshold(score: float | None) -> bool:
    """Whether float noise could tip it over."""
    return score is not None and abs(score - COURSE.threshold) <= 1e-6


def accuracy(scores: Sequence[float | None], rows: Rows, decide: Callable[[float], Any]) -> float:
    guesses = [0 if score is None else decide(score) for score in scores]
    return sum(1 for guess, label in zip(guesses, labels_of(rows)) if guess == label) / len(rows)


def study(
    scores: dict[Candidate, Scores], validation: Rows, test: Rows, decide: Callable[[float], Any]
) -> dict[str, Any]:
    """The result that follows from each candidate's scores on validation and then test."""
    results = {
        candidate: accuracy(own[: len(validation)], validation, decide) for candidate, own in scores.items()
    }
    best = max(sorted(results), key=results.__getitem__)
    final = scores[best][len(validation) :]
    return {
        "bins": best[0],
        "alpha": best[1],
        "candidates": len(scores),
        "validation_accuracy": results[best],
        "test_accuracy": accuracy(final, test, decide),
        "test_scores": final,
    }


class Pool:
    """Rows with every candidate's score. A row that float noise could tip over the threshold is left out."""

    def __init__(self, train: Rows, rows: list[Row]) -> None:
        self.train, self.rows = train, rows
        self.scores = {
            candidate: model.predict_proba(rows) for candidate, model in reference.grid(train).items()
        }
        self.guesses = {candidate: list(map(reference.decide, own)) for candidate, own in self.scores.items()}
        columns = list(zip(*self.scores.values()))
        self.safe = [n for n, own in enumerate(columns) if not any(map(on_the_threshold, own))]
        self.disputed = [n for n in self.safe if len(set(map(reference.decide, columns[n]))) > 1]

    def best(self, places: list[int], labels: list[int]) -> list[Candidate]:
        hits = {
            key: sum(own[n] == label for n, label in zip(places, labels)) for key, own in self.guesses.items()
        }
        return [candidate for candidate in sorted(hits) if hits[candidate] == max(hits.values())]

    def search(
        self, places: list[int], labels: list[int], test_places: list[int], test_labels: list[int]
    ) -> Search:
        validation = relabelled([self.rows[n] for n in places], labels)
        test = relabelled([self.rows[n] for n in test_places], test_labels)
        scores = {candidate: [own[n] for n in places + test_places] for candidate, own in self.scores.items()}
        return Search(self.train, validation, test, study(scores, validation, test, reference.decide))

    def plant(self, random: Random, wanted: Callable[[list[Candidate]], bool], size: int) -> Iterator[Search]:
        """A search whose tied winners are as wanted. Its test labels flatter a loser."""
        silent = [n for n in self.safe if UNSEEN.items() <= self.rows[n].items()][-3:]
        silent_labels = [0, 0, 1][: len(silent)]
        if len(self.disputed) < size:
            return
        for _ in range(TRIES):
            places = random.sample(self.disputed, size)
            favourite = self.guesses[random.choice(list(self.guesses))]
            labels = [1 - favourite[n] if random.random() < 0.1 else favourite[n] for n in places]
            labels += silent_labels
            if wanted(tied := self.best(places + silent, labels)):
                rival = tied[-1] if len(tied) > 1 else max(self.guesses.keys() - tied)
                test = self.disputed[:60]
                flattering = [self.guesses[rival][n] for n in test] + silent_labels
                yield self.search(places + silent, labels, test + silent, flattering)
                return

    def photo_finish(self) -> Iterator[Search]:
        """The first candidate loses by one row: where all do badly, and where rounding would hide it."""
        first = self.guesses[min(self.guesses)]
        agreed = [n for n in self.safe if n not in self.disputed]
        if self.disputed and agreed:
            row, filler = self.disputed[0], agreed[0]
            for count, label in ((3, 1 - first[filler]), (210, first[filler])):
                places, labels = [row] + [filler] * count, [1 - first[row]] + [label] * count
                yield self.search(places, labels, places[:2], labels[:2])


def planted(cases: Cases, random: Random) -> list[Search]:
    """Each value of the grid wins once, and each wrong tie order loses once."""
    goals: list[tuple[Callable[[list[Candidate]], bool], int]] = [
        *((partial(tie_differs, order), 3) for order in WRONG_TIE_ORDERS),
        *((partial(wins, 0, bins), 12) for bins in COURSE.nb.bin_grid),
        *((partial(wins, 1, alpha), 12) for alpha in COURSE.nb.alpha_grid),
    ]
    rows = cases(full)[1][:150]
    searches: list[Search] = []
    for _ in range(6):  # A training set on which some goal is out of reach is rare; then another is tried.
        train = Rows(row | {"hane": min(row["hane"], 5)} for row in sample(cases, random, 40))
        pool, missed = Pool(train, rows + [row | UNSEEN for row in rows[:6]]), []
        for wanted, size in goals:
            if not any(size > 3 and wanted([(s.expected["bins"], s.expected["alpha"])]) for s in searches):
                found = list(pool.plant(random, wanted, size))
                searches += found
                missed += [] if found else [(wanted, size)]
        if not (goals := missed):
            break
    return [*searches, *pool.photo_finish()]


def tie_differs(order: Callable[[Candidate], Any], tied: list[Candidate]) -> bool:
    return min(tied, key=order) != tied[0]


def wins(setting: int, value: float, tied: list[Candidate]) -> bool:
    return tied[0][setting] == value


def any_search(random: Random) -> Search | None:
    """None if too few rows are safe from float noise."""
    train = any_train(random)
    pool = Pool(train, any_held_out(random, train, 12))
    if len(pool.safe) < 2:
        return None
    cut = random.randrange(1, len(pool.safe))
    labels = [pool.rows[n][LABEL] for n in pool.safe]
    return pool.search(pool.safe[:cut], labels[:cut], pool.safe[cut:], labels[cut:])


def whole(cases: Cases, random: Random) -> Search:
    train, validation, test = cases(full)
    pool = Pool(train, validation + test[:40])
    first = [n for n in pool.safe if n < len(validation)]
    second = [n for n in pool.safe if n >= len(validation)]
    labels = labels_of(pool.rows)
    return pool.search(first, [labels[n] for n in first], second, [labels[n] for n in second])
