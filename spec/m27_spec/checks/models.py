"""What every model owes its caller, whatever it learns."""

import contextlib
import math
from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from typing import Any

from lessonproof.kit import Cases, Failure, Text, as_list, as_number, fail, near
from m27_reference.table import Row

from .. import implementation as reference
from .tables import Rows, expect_untouched, full, rows, sample, unlabelled, watched

Scores = list[float | None]
NOISE = 1e-8


def as_scores(call: str, result: Any, length: int) -> Scores:
    """An n x 2 array is read by its second column, and NaN is no score."""
    items = [
        item[1] if isinstance(item, list | tuple) and len(item) == 2 else item
        for item in as_list(call, result, length)
    ]
    return [
        None if item is None or (isinstance(item, float) and math.isnan(item)) else as_number(call, item)
        for item in items
    ]


def expect_scores(
    call: str,
    rows: Sequence[Row],
    got: Sequence[float | None],
    expected: Sequence[Any],
    cause: Text | None,
    tolerance: float = NOISE,
) -> None:
    for row, score, right in zip(unlabelled(rows), got, expected, strict=True):
        if not near(score, right, tolerance):
            fail(
                f"{call} → {Rows([row])!r}",
                cause,
                expected=None if right is None else float(right),
                got=score,
            )


def own_decide(implementation: Any) -> Callable[[float], Any]:
    """A wrong `decide` has cost its points already, so what uses it is not charged again."""
    with contextlib.suppress(Failure):
        implementation.decide(0.0)
        return cache(lambda score: implementation.decide(score))
    return reference.decide


class Model:
    """A model under test, which remembers how it was made so that a failure can say."""

    def __init__(self, implementation: Any, name: str, *settings: Any) -> None:
        self.made = self.call = f"{name}({', '.join(map(repr, settings))})"
        self.model = getattr(implementation, name)(*settings)
        if isinstance(self.model, list | dict | int | float | str | None):
            fail(self.made, Text(f"{name} must be a class.", f"{name} bir sınıf olmalı."), got=self.model)

    def fit(self, train: Sequence[Row]) -> "Model":
        self.call = f"{self.made}.fit({train if isinstance(train, Rows) else Rows(train)!r})"
        self.returned = self.model.fit(train)
        return self

    def scores(self, rows: Sequence[Row]) -> Scores:
        return as_scores(f"{self.call}.predict_proba", self.model.predict_proba(unlabelled(rows)), len(rows))

    def expect(self, rows: Sequence[Row], expected: Sequence[Any], cause: Text | None = None) -> None:
        expect_scores(self.call, rows, self.scores(rows), expected, cause)

    @property
    def splits(self) -> float:
        return as_number(f"{self.call}.n_splits_", self.model.n_splits_)


def ladder(steps: Sequence[int], labels: Sequence[int], scale: float = 1.0) -> Rows:
    """Rows whose columns all rise together, so that any feature parts them alike and no tie matters."""
    return rows(
        ort_tuketim=[9.0 * step * scale for step in steps],
        oynaklik=[step * scale for step in steps],
        kisi_basi=[9.0 * scale + step for step in steps],
        hane=steps,
        memnuniyet=steps,
        donem=[min(step, 3) for step in steps],
        sifir_okuma=[int(step > 2) for step in steps],
        supheli=labels,
    )


def require_learning(implementation: Any, name: str, settings: tuple[Any, ...]) -> None:
    """A model that learns nothing keeps every promise about its manners, and must earn nothing by that."""
    train = ladder([1, 2, 3, 4] * 5, [0, 0, 1, 1] * 5)
    model = Model(implementation, name, *settings).fit(train)
    scores = model.scores(train)  # All of them, so that learning from the batch is left to its own rule.
    first, second, again = scores[0], scores[3], scores[4]
    if first == second or not near(again, first, NOISE):
        cause = Text(
            "A score must follow from its row. Of these three, the first and last are for one row of "
            "class 0, and the middle one is for a plain case of class 1.",
            "Skor, satırına bağlı olmalı. Bu üç skorun ilki ve sonuncusu sınıf 0'dan aynı satırın, "
            "ortadaki ise açıkça sınıf 1 olan bir satırın skorudur.",
        )
        fail(model.call, cause, got=[first, second, again])


def two_tables(cases: Cases, random: Random) -> tuple[Rows, Rows, Rows]:
    """Two training sets whose edges, counts and class shares differ, and rows to score."""
    first, other = sample(cases, random, 60), sample(cases, random, 45)
    second = [
        row | {name: round(row[name] * 1.6 + 1, 2) for name in ("ort_tuketim", "oynaklik", "kisi_basi")}
        for row in other
    ]
    return first, Rows([*second, *(row for row in second if row["supheli"])]), Rows(cases(full)[2][:40])


def check_batch(implementation: Any, cases: Cases, name: str, settings: tuple[Any, ...]) -> None:
    first, _, everyone = cases(two_tables)
    # Only the strangers have the largest household, so they bring a new level on every seed.
    train = Rows((r for r in first if r["hane"] < 6), f"[r for r in {first.source} if r['hane'] < 6]")
    asked = [row for row in everyone if row["hane"] < 6]
    cause = Text(
        "A row's score moved when the other rows changed: predict_proba must learn nothing, edges included.",
        "Öteki satırlar değişince bir satırın skoru oynadı: predict_proba, sınırlar dahil, "
        "hiçbir şey öğrenmemeli.",
    )
    model = Model(implementation, name, *settings).fit(train)
    before = model.scores(asked)
    strangers = [
        row | {"ort_tuketim": 60.0 + n, "oynaklik": 50.0 + n, "kisi_basi": 40.0 + n, "hane": 1 + n % 6}
        for n, row in enumerate(asked)
    ]
    random = Random(cases.seed)
    for size in (1, 2, 5, 12):
        places = random.sample(range(len(asked)), size)
        chosen, expected = [asked[place] for place in places], [before[place] for place in places]
        model.expect(chosen, expected, cause)
        expect_scores(model.call, chosen, model.scores(strangers + chosen)[len(strangers) :], expected, cause)
    model.expect(asked, before, cause)
    require_learning(implementation, name, settings)


def check_manners(
    implementation: Any, cases: Cases, name: str, settings: tuple[Any, ...], others: tuple[Any, ...]
) -> None:
    first = ladder([1, 1, 2, 2, 3, 3, 4, 4], [0, 0, 0, 0, 0, 1, 1, 1])
    second = ladder([4, 4, 4, 4, 5, 5, 5], [1, 1, 1, 1, 0, 0, 0], scale=3.0)
    for tables in ((first, second, Rows(first[::2] + second[::3])), cases(two_tables)):
        check_independence(implementation, name, settings, others, tables)
    require_learning(implementation, name, settings)


def check_independence(
    implementation: Any,
    name: str,
    settings: tuple[Any, ...],
    others: tuple[Any, ...],
    tables: tuple[Rows, Rows, Rows],
) -> None:
    first, second, held_out = tables
    model, given, asked = (
        Model(implementation, name, *settings),
        watched(first),
        watched(unlabelled(held_out)),
    )
    model.fit(given).call = f"{model.made}.fit({first!r})"
    expect_untouched(model.call, given, first)
    if model.returned != model.model:
        fail(model.call, Text("fit must return self.", "fit, self döndürmeli."), got=model.returned)
    before = as_scores(model.call, model.model.predict_proba(asked), len(held_out))
    expect_untouched(f"{model.call}.predict_proba", asked, unlabelled(held_out))

    fresh = Model(implementation, name, *settings).fit(second).scores(held_out)
    Model(implementation, name, *others).fit(second)
    shared = Text(
        "Its scores moved when another model was fitted: is something kept on the class or the module?",
        "Başka bir model eğitilince skorları oynadı: sınıfta ya da modülde saklanan bir şey mi var?",
    )
    model.expect(held_out, before, shared)
    again = Text(
        "A second model with the same settings and rows differs: unseeded randomness, or shared state?",
        "Aynı ayar ve satırlarla ikinci model farklı çıktı: tohumsuz rastgelelik ya da ortak durum mu var?",
    )
    Model(implementation, name, *settings).fit(first).expect(held_out, before, again)
    model.fit(second).expect(
        held_out, fresh, Text("fit must forget an earlier fit.", "fit, önceki eğitimi unutmalı.")
    )
