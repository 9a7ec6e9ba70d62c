"""The study of the ensembles lesson, held against the student's own three models.

Each study's test set opens with its validation rows, labels flipped. Its test scores then show what the
second layer was given, so the layer can be relearned whatever the base models are.
"""

import contextlib
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from random import Random
from typing import Any

from lessonproof.kit import Cases, Failure, Text, as_list, as_number, expect, fail, field, near
from m27_reference.stacking import Layer
from m27_reference.table import labels_of

from .. import implementation as reference
from ..parameters import COURSE
from .generated import any_held_out, any_seed, any_train
from .models import NOISE, Model, Scores, as_scores, expect_scores
from .tables import Rows, expect_untouched, far_seed, flipped, full, rows, sample, split_of, watched
from .ties import bounds
from .tree_cases import TOLERANCE, expect_within

BASES = ("tree", "bagging", "boosting")
TIE_FREE_SEED = 4
GENERATED = 2


@dataclass(frozen=True, eq=False)
class Setting:
    train: Rows
    validation: Rows
    test: Rows
    seed: int


class Study:
    def __init__(self, implementation: Any, setting: Setting) -> None:
        self.implementation, self.setting = implementation, setting
        self.sets = setting.train, setting.validation, setting.test
        self.call = f"ensemble_study({', '.join(map(repr, self.sets))}, {setting.seed})"
        self.given = list(map(watched, self.sets))
        self.result = implementation.ensemble_study(*self.given, setting.seed)
        self.models: dict[str, tuple[Scores, float | None] | None] = {}

    def scores(self, name: str) -> list[float]:
        call = f"{self.call}['test_scores'][{name!r}]"
        scores = as_scores(call, field(self.call, self.result, "test_scores", name), len(self.setting.test))
        return [as_number(call, score) for score in scores]

    def cost(self, name: str) -> Any:
        return field(self.call, self.result, "cost", name)

    @property
    def layer(self) -> Layer:
        weights = as_list(f"{self.call}['weights']", field(self.call, self.result, "weights"), len(BASES))
        intercept = field(self.call, self.result, "intercept")
        return Layer([as_number(self.call, weight) for weight in weights], as_number(self.call, intercept))

    def own(self, name: str) -> tuple[Scores, float | None] | None:
        """The scores and splits of the student's own model; None if it is missing or broken."""
        if name not in self.models:
            self.models[name] = None
            with contextlib.suppress(Failure):
                settings = reference.base_settings(self.setting.seed)[name]
                model = Model(self.implementation, name.title(), *settings).fit(self.setting.train)
                self.models[name] = (scores := model.scores(self.setting.test)), None
                self.models[name] = scores, model.splits
        return self.models[name]


def head(rows: Rows, size: int) -> Rows:
    return Rows(rows[:size], f"{rows.source}[:{size}]")


def tie_free(cases: Cases, random: Random) -> Setting:
    """With no tie the layer has one right answer, so a failure here can be written out to rerun."""
    held_out = rows(hane=[1, 1, 1, 2, 2, 2, 2], donem=[1, 1, 2, 1, 2, 2, 2], supheli=[0, 0, 1, 0, 1, 1, 0])
    train = rows(
        hane=[1] * 9 + [2] * 8,
        donem=[1] * 6 + [2] * 3 + [1] * 3 + [2] * 5,
        supheli=[0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 1, 1, 1, 1, 1],
    )
    return Setting(train, held_out, Rows(flipped(held_out) + train[:1]), TIE_FREE_SEED)


def deep(cases: Cases, random: Random) -> Setting:
    """Ever longer runs of one label, which a tree peels off one a level: each depth gives other scores."""
    runs = [run for run in range(9) for _ in range(2 + run)]
    train = rows(ort_tuketim=[float(run) for run in runs], supheli=[run % 2 for run in runs])
    held_out = rows(ort_tuketim=[float(run) for run in range(9)], supheli=[0, 1, 0, 1, 1, 1, 0, 0, 0])
    return Setting(train, held_out, flipped(held_out), TIE_FREE_SEED)


def any_setting(random: Random) -> Setting:
    train = any_train(random)
    held_out = any_held_out(random, train, random.randint(1, 9))
    return Setting(train, held_out, flipped(held_out), any_seed(random))


def small(cases: Cases, random: Random) -> Setting:
    train, (_, validation, test) = sample(cases, random, 40), cases(full)
    held_out = head(validation, 40)
    return Setting(train, held_out, Rows(flipped(held_out) + test[:20]), far_seed(random))


def many_held_out(cases: Cases, random: Random) -> Setting:
    """More validation rows than a usual batch has, so a layer that learns in batches differs."""
    train, validation, _ = split_of(COURSE.seed)
    held_out = head(validation, 130)
    return Setting(head(train, 30), held_out, flipped(held_out), COURSE.seed)


def middling(cases: Cases, random: Random) -> Setting:
    """Large enough that other settings would seldom tie with the course's."""
    train, validation, test = split_of(COURSE.seed)
    return Setting(head(train, 120), head(validation, 40), head(test, 40), COURSE.seed)


def tiny(cases: Cases, random: Random) -> Setting:
    """Adding the learned numbers to its splits carries a bit, so no bitwise operator passes for the sum."""
    train, validation, test = (head(rows, 28) for rows in split_of(COURSE.seed))
    return Setting(train, validation, test, COURSE.seed)


def seed_zero(cases: Cases, random: Random) -> list[Setting]:
    """One seed and one size, but other rows: nothing may be kept from the first for the second."""
    _, validation, test = (head(rows, 20) for rows in cases(full))
    return [Setting(sample(cases, random, 24), validation, test, 0) for _ in range(2)]


@lru_cache(maxsize=12)
def run(implementation: Any, setting: Setting) -> Study:
    """A study is slow, so the checks share one."""
    return Study(implementation, setting)


def require_response(implementation: Any, cases: Cases) -> None:
    """A study that always says the same passes every test of steadiness, and must earn nothing by that."""
    first, second = run(implementation, cases(tie_free)), run(implementation, cases(small))
    if first.layer == second.layer:
        cause = Text(
            "The weights and the intercept are the same on other tables: they must be learned.",
            "Ağırlıklar ve sabit başka tablolarda da aynı çıkıyor: öğrenilmeleri gerekir.",
        )
        fail(first.call, cause, got=tuple(first.layer))


def check_bases(implementation: Any, setting: Setting) -> None:
    study = run(implementation, setting)
    for name, settings in reference.base_settings(setting.seed).items():
        own, got = study.own(name), study.scores(name)
        if not own or not near(got, own[0], NOISE):
            made = f"{name.title()}({', '.join(map(str, settings))})"
            cause = Text(
                f"'{name}' must be {made}, fitted on train alone.",
                f"'{name}', yalnız eğitimle kurulan {made} olmalı.",
            )
            right = bounds(name.title(), setting.train, setting.test, settings)
            expect_within(study.call, setting.test, list(got), right, cause)


def test_ensemble_bases(implementation: Any, cases: Cases) -> None:
    for setting in (cases(tie_free), cases(deep), cases(small), *cases(seed_zero), cases(middling)):
        check_bases(implementation, setting)
    cases.for_all(any_setting, GENERATED, partial(check_bases, implementation))
    require_response(implementation, cases)


def are_probabilities(scores: list[float]) -> bool:
    return all(0 <= score <= 1 for score in scores) and not set(scores) <= {0, 1}


def check_layer(implementation: Any, setting: Setting) -> None:
    steps, rate = COURSE.stacking.steps, COURSE.stacking.rate
    learning = Text(
        "Learn weights and intercept from the base scores on validation: from zeros, "
        f"{steps} full-batch steps of {rate} × the mean gradient.",
        "Ağırlıklar ve sabit, doğrulamadaki temel skorlardan öğrenilir: "
        f"sıfırdan başlayıp ortalama eğimin {rate} katıyla {steps} tam adım.",
    )
    scoring = Text(
        "'stacking' is the sigmoid of the weighted base scores plus the intercept.",
        "'stacking', ağırlıklı temel skorlar ile sabitin toplamının sigmoididir.",
    )
    study, cut = run(implementation, setting), len(setting.validation)
    outputs = [study.scores(name) for name in BASES]
    # On scores outside [0, 1] the descent is unstable, and two right layers may part ways.
    if all(-NOISE <= score <= 1 + NOISE for scores in outputs for score in scores):
        right = reference.fit_layer([scores[:cut] for scores in outputs], labels_of(setting.validation))
        expect(study.call, tuple(study.layer), tuple(right), learning, TOLERANCE)
    stacked = study.scores("stacking")
    if are_probabilities(stacked):  # Else another rule's business.
        expected = study.layer.predict_proba(outputs)
        expect_scores(study.call, setting.test, list(stacked), expected, scoring, TOLERANCE)


def test_ensemble_layer(implementation: Any, cases: Cases) -> None:
    for setting in (cases(tie_free), cases(small), cases(many_held_out)):
        check_layer(implementation, setting)
    cases.for_all(any_setting, GENERATED, partial(check_layer, implementation))


def test_ensemble_is_blind_to_test(implementation: Any, cases: Cases) -> None:
    first = run(implementation, cases(small))
    for after, before in zip(first.given, first.sets):
        expect_untouched(first.call, after, before)
    second = Study(implementation, replace(first.setting, test=Rows(cases(full)[2][20:50])))
    cause = Text(
        "The layer moved when only the test rows changed: it learns from test, or is not the same twice.",
        "Yalnız sınama satırları değişince katman oynadı: "
        "sınamadan öğreniyor ya da her seferinde farklı çıkıyor.",
    )
    expect(first.call, tuple(second.layer), tuple(first.layer), cause, NOISE)
    require_response(implementation, cases)


def test_ensemble_probabilities(implementation: Any, cases: Cases) -> None:
    study = run(implementation, cases(small))
    scores = study.scores("stacking")
    if not are_probabilities(scores):
        cause = Text(
            "'stacking' must hold probabilities, not labels or log-odds.",
            "'stacking' etiket ya da log-oran değil, olasılık içermeli.",
        )
        fail(study.call, cause, got=scores)
    require_response(implementation, cases)


def test_ensemble_cost(implementation: Any, cases: Cases) -> None:
    for setting in (cases(tie_free), cases(small), cases(middling), cases(tiny)):
        study = run(implementation, setting)
        for name in BASES:
            own, got = study.own(name), study.cost(name)
            if own and own[1] is not None and near(study.scores(name), own[0], NOISE) and got != own[1]:
                cause = Text(
                    "A base model's cost is its n_splits_.", "Temel modelin maliyeti n_splits_ değeridir."
                )
                right = reference.base_models(setting.seed)[name].fit(setting.train).n_splits_
                expect(f"{study.call}['cost'][{name!r}]", got, right, cause)
        learned = len(BASES) + 1
        cause = Text(
            f"Stacking costs the three base models' splits plus the {learned} numbers that it learns.",
            f"Yığınlama, temel modellerin bölme toplamına öğrendiği {learned} sayıyı ekler.",
        )
        total = sum(as_number(study.call, study.cost(name)) for name in BASES) + learned
        expect(f"{study.call}['cost']['stacking']", study.cost("stacking"), round(total), cause)
    require_response(implementation, cases)


def test_ensemble_tunes_nothing(implementation: Any, cases: Cases) -> None:
    first = run(implementation, cases(middling))
    cause = Text("The candidates are the three combinations, no more.", "Adaylar yalnız üç birleştirmedir.")
    expect(
        f"{first.call}['candidates']",
        field(first.call, first.result, "candidates"),
        COURSE.stacking.candidates,
        cause,
    )
    second = Study(implementation, replace(first.setting, validation=flipped(first.setting.validation)))
    cause = Text(
        "A base model moved when only the validation labels changed: nothing is tuned in this lesson.",
        "Yalnız doğrulama etiketleri değişince bir temel model oynadı: bu derste ayar aranmaz.",
    )
    for name in BASES:
        expect_scores(first.call, first.setting.test, list(second.scores(name)), first.scores(name), cause)
    require_response(implementation, cases)
