"""Naive Bayes. Each check varies one thing and holds the rest still, so that it blames the right rule."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random
from typing import Any

from lessonproof.kit import Cases, Text, fail, near
from m27_reference.table import LABEL, Row

from .. import implementation as reference
from ..parameters import COURSE
from .generated import any_held_out, any_train
from .models import NOISE, Model, check_batch, check_manners, require_learning
from .tables import LEVELS, Rows, full, rows, sample

COLUMNS = COURSE.nb.columns
MANY_COPIES = 600  # A quarter to this power is below the smallest float.


def exact_scores(
    train: Sequence[Row], asked: Sequence[Row], bins: int, alpha: float, copies: int
) -> list[Any]:
    """The definition as a product of fractions. It shares no code with the reference."""
    cuts = {name: sorted(row[name] for row in train) for name in COLUMNS.binned}
    cuts = {name: [values[n * len(train) // bins] for n in range(1, bins)] for name, values in cuts.items()}
    cuts["ort_tuketim"] = COLUMNS.tariff_steps

    def level(row: Row, name: str) -> Any:
        return sum(cut <= row[name] for cut in cuts[name]) if name in cuts else row[name]

    names = [*cuts, *COLUMNS.categorical]
    counts = {name: Counter((level(row, name), row[LABEL]) for row in train) for name in names}
    widths = {name: len({own for own, _ in counts[name]}) for name in names}
    sizes, extra = Counter(row[LABEL] for row in train), Fraction(alpha)

    @cache
    def joint(levels: tuple[Any, ...], label: int) -> Fraction:
        result = Fraction(sizes[label], len(train))
        for name, own in zip(names, levels):
            share = (counts[name][own, label] + extra) / (sizes[label] + extra * widths[name])
            result *= share ** (1 + copies) if name == "ort_tuketim" else share
        return result

    scores = []
    for row in asked:
        levels = tuple(level(row, name) for name in names)
        no, yes = joint(levels, 0), joint(levels, 1)
        scores.append(yes / (no + yes) if no + yes else None)
    return scores


def expect_exact(
    implementation: Any, settings: tuple[Any, ...], train: Rows, asked: Sequence[Row], cause: Text
) -> None:
    bins, alpha, copies = (*settings, 0)[:3]
    model = Model(implementation, "NaiveBayes", *settings).fit(train)
    model.expect(asked, exact_scores(train, asked, bins, alpha, copies), cause)


def balanced(random: Random, **levels: Sequence[Any]) -> Rows:
    """Classes of one size, with every level in both: prior, smoothing and vetoes all drop out."""
    half = 3 * max(map(len, levels.values()))

    def one_class(values: Sequence[Any]) -> list[Any]:
        return random.sample([*values, *random.choices(values, k=half - len(values))], half)

    columns = {name: one_class(values) + one_class(values) for name, values in levels.items()}
    return rows(**columns, supheli=[0] * half + [1] * half)


def test_nb_prior(implementation: Any) -> None:
    cause = Text(
        "With identical rows the score is the share of class 1 in train. The prior is not smoothed.",
        "Satırlar özdeşken skor, eğitimde sınıf 1'in payıdır. Önsel düzleştirilmez.",
    )
    for labels in ([0, 0, 0, 1], [1, 0, 1, 1, 1, 0, 1]):
        train, share = rows(supheli=labels), sum(labels) / len(labels)
        # A wrong denominator grows with each column, and is left to its own rule; a wrong prior does not.
        plain, copied = (Model(implementation, "NaiveBayes", 2, 0.0, n).fit(train) for n in (0, 1))
        if near(plain.scores(train[:1]), copied.scores(train[:1]), NOISE):
            plain.expect(train[:1], [share], cause)
        smoothed = Model(implementation, "NaiveBayes", 2, 4.0).fit(train)
        if near(smoothed.scores(train[:1]), [(sum(labels) + 4) / (len(labels) + 8)], NOISE):
            smoothed.expect(train[:1], [share], cause)


def test_nb_columns(implementation: Any, cases: Cases) -> None:
    for name in COLUMNS.binned:
        train = rows(**{name: [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]}, supheli=[0, 1, 0, 0, 1, 1, 0, 1])
        model = Model(implementation, "NaiveBayes", 2, 1.0).fit(train)
        if len(set(model.scores(train))) == 1:
            fail(model.call, Text(f"The score ignores {name}.", f"Skor {name} sütununa bakmıyor."))
    control = rows(ort_tuketim=[5.0, 5.0, 50.0, 5.0, 50.0, 50.0], supheli=[0, 0, 0, 1, 1, 1])
    scores = Model(implementation, "NaiveBayes", 2, 0.0).fit(control).scores(control)
    if scores[0] != scores[-1] and not near(scores, exact_scores(control, control, 2, 0.0, 0), NOISE):
        return  # The arithmetic is wrong on any column, which other checks charge.
    for name, levels in LEVELS.items():
        values = [*levels, *levels, levels[0], levels[-1]]
        train = rows(**{name: values}, supheli=[0] * len(levels) + [1] * len(levels) + [0, 1])
        cause = Text(
            f"{name} is one column, with a level for each value.",
            f"{name}, her değeri bir düzey olan tek sütundur.",
        )
        expect_exact(implementation, (2, 0.0), train, train[: len(levels)], cause)
    train = balanced(Random(cases.seed), **LEVELS)
    cause = Text("Each column is counted by itself.", "Her sütun tek başına sayılır.")
    expect_exact(implementation, (2, 0.0), train, train[:12], cause)
    remarks = Rows(row | {"not": "sayaç bozuk" if row[LABEL] else "temiz"} for row in train)
    cause = Text(
        "Keys that are not the course's columns must be ignored.",
        "Kursun sütunu olmayan anahtarlar yok sayılmalı.",
    )
    expect_exact(implementation, (2, 0.0), remarks, remarks[:3], cause)


def test_nb_smoothing(implementation: Any) -> None:
    cause = Text(
        "A share is (count + alpha) / (class size + alpha × levels seen in train); "
        "an unseen level has count 0.",
        "Oran = (sayım + alfa) / (sınıf boyutu + alfa × eğitimde görülen düzey sayısı); "
        "görülmemiş düzeyin sayımı 0'dır.",
    )
    train = rows(hane=[1, 1, 2, 2, 4, 1, 5], supheli=[0, 0, 0, 0, 0, 1, 1])
    for alpha in (1.0, 0.25, 4.0):
        expect_exact(implementation, (3, alpha), train, rows(hane=[1, 2, 5, 6, 3]), cause)
        expect_exact(
            implementation, (3, alpha), train, rows(hane=[1], bolge=["bati"], ort_tuketim=[50.0]), cause
        )


def test_nb_vetoes(implementation: Any) -> None:
    cause = Text(
        "With alpha 0 a zero count rules its class out; a row that rules both out gets None.",
        "Alfa 0 iken sıfır sayım o sınıfı eler; iki sınıfı da eleyen satır None alır.",
    )
    train = rows(hane=[1, 2, 1, 4], donem=[1, 2, 1, 3], supheli=[0, 0, 1, 1])
    expect_exact(implementation, (2, 0.0), train, rows(hane=[2, 4, 2, 6, 1], donem=[1, 1, 3, 1, 1]), cause)
    train = rows(ort_tuketim=[5.0, 15.0, 15.0, 50.0], supheli=[0, 0, 1, 1])
    for copies in (0, 2):
        expect_exact(implementation, (2, 0.0, copies), train, rows(ort_tuketim=[5.0, 50.0, 30.0]), cause)


def test_nb_smoothing_lifts_vetoes(implementation: Any, cases: Cases) -> None:
    cause = Text("With alpha above 0 no class is ruled out.", "Alfa 0'dan büyükken hiçbir sınıf elenmez.")
    random = Random(cases.seed)
    for alpha in (0.25, 1e-3, 4.0) * 2:
        model = Model(implementation, "NaiveBayes", 4, alpha).fit(sample(cases, random, 12))
        for score in model.scores(cases(full)[2][:20]):
            if score is None or not 0 < score <= 1:
                fail(model.call, cause, got=score)
    require_learning(implementation, "NaiveBayes", (4, 1.0))


def test_nb_copies(implementation: Any) -> None:
    cause = Text(
        "The tariff's share enters 1 + copies times, and copies is 0 unless given.",
        "Tarife oranı 1 + copies kez çarpılır; verilmezse copies 0'dır.",
    )
    train = rows(ort_tuketim=[5.0, 5.0, 50.0, 5.0, 50.0, 50.0], supheli=[0, 0, 0, 1, 1, 1])
    for settings in ((2, 0.0), (2, 0.0, 1), (2, 0.0, 3), (2, 1.0, 2)):
        expect_exact(implementation, settings, train, train[1:3], cause)


def test_nb_log_sum(implementation: Any, cases: Cases) -> None:
    cause = Text(
        "A long product underflows. Add logarithms, and subtract the larger sum before exp.",
        "Uzun çarpım sıfıra iner. Logaritmaları toplayın; exp almadan önce büyük toplamı çıkarın.",
    )
    # The tariff is as likely in both classes, so the right score stays moderate however many copies enter.
    train = rows(
        ort_tuketim=[5.0, 15.0, 30.0, 50.0] * 2, hane=[1, 1, 1, 2, 2, 2, 1, 2], supheli=[0] * 4 + [1] * 4
    )
    for copies in (MANY_COPIES, MANY_COPIES + Random(cases.seed).randint(1, 50)):
        expect_exact(implementation, (2, 1.0, copies), train, train[2:4], cause)


def test_nb_edges(implementation: Any, cases: Cases) -> None:
    steps = COLUMNS.tariff_steps
    cause = Text(
        f"The tariff steps are {steps}; a value on a step goes to the upper level.",
        f"Tarife basamakları {steps}; basamağa eşit değer üst düzeye girer.",
    )
    train = rows(
        ort_tuketim=[5.0, 5.0, 5.0, 15.0, 15.0, 50.0, 5.0, 15.0, 15.0, 30.0, 30.0, 50.0],
        supheli=[0] * 6 + [1] * 6,
    )
    expect_exact(
        implementation, (2, 1.0), train, rows(ort_tuketim=[s + d for s in steps for d in (0.0, -0.01)]), cause
    )
    cause = Text(
        "Edge i is item i * n // bins of the sorted training values, repeats included; "
        "a value on an edge goes up.",
        "i. sınır, sıralı eğitim değerlerinin (tekrarlar dahil) i * n // bins sıradaki öğesidir; "
        "sınıra eşit değer üste girer.",
    )
    random = Random(cases.seed)
    trials = [
        (2, [1.0, 2.0, 3.0, 4.0], [0, 0, 1, 1]),
        (4, [0.0] * 5 + [1.0, 2.0, 9.0], [0, 0, 0, 1, 1, 0, 1, 1]),
    ]
    trials += [(3, [1.0, 2.0, 3.0, 5.0, 8.0, 13.0, 21.0, 34.0], [0, 0, 1, 0, 0, 1, 1, 1])]
    trials += [(8, [2.0, 4.0, 6.0], [0, 1, 1])]  # More bins than rows.
    trials += [(bins, [random.randrange(40) / 4 for _ in range(22)], [0, 1] * 11) for bins in (6, 12)]
    # Each i * n / bins is whole here, and an index computed in floats can fall just short of it.
    trials += [(12, [float(n) for n in range(36)], [0, 0, 1, 1, 1, 0, 0, 1, 0] * 4)]
    for (bins, values, labels), name in product(trials, COLUMNS.binned):
        asked = sorted({max(value + shift, 0) for value in values for shift in (-0.01, 0, 0.01)})
        expect_exact(
            implementation, (bins, 1.0), rows(**{name: values}, supheli=labels), rows(**{name: asked}), cause
        )


def test_nb_batch(implementation: Any, cases: Cases) -> None:
    check_batch(implementation, cases, "NaiveBayes", (6, 1.0))


def test_nb_manners(implementation: Any, cases: Cases) -> None:
    check_manners(implementation, cases, "NaiveBayes", (6, 1.0), (3, 4.0, 2))


def whole_tables(cases: Cases, random: Random) -> list[tuple[Any, ...]]:
    train, _, test = cases(full)
    trials: list[tuple[Any, Rows]] = [
        ((4, 0.0), sample(cases, random, 30)),
        ((12, 0.25, 2), sample(cases, random, 100)),
        ((8, 1.0), train),
    ]
    return [
        (settings, own, test, reference.NaiveBayes(*settings).fit(own).predict_proba(test))
        for settings, own in trials
    ]


def any_trial(random: Random) -> tuple[Any, ...]:
    bins = random.choice([2, *COURSE.nb.bin_grid])
    alpha = random.choice([*COURSE.nb.alpha_grid, 0.5, 0.01])
    copies = random.choice([0, 0, 1, 5])
    train = any_train(random)
    asked = any_held_out(random, train, 6)
    return (bins, alpha, copies), train, asked, exact_scores(train, asked, bins, alpha, copies)


def test_nb_tables(implementation: Any, cases: Cases) -> None:
    def check(trial: tuple[Any, ...]) -> None:
        settings, train, asked, expected = trial
        Model(implementation, "NaiveBayes", *settings).fit(train).expect(asked, expected)

    cases.for_all(any_trial, 30, check)
    for trial in cases(whole_tables):
        check(trial)
