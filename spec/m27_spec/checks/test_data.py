"""The generator, the table, the split and the threshold."""

import math
from functools import partial
from random import Random
from typing import Any

from lessonproof.kit import Cases, Text, as_list, as_number, expect, fail, field, near
from m27_reference.table import Row

from .. import implementation as reference
from ..parameters import COURSE
from .generated import any_seed, any_train
from .tables import TYPICAL, Rows, expect_untouched, far_seed, full, table_of, unseen_seed, watched

# Each of these tables has a subscriber whose hidden score is within a hair of the cutoff.
KNIFE_EDGE_SEEDS = (0, 200006)
LAST_DIGIT = {"ort_tuketim": 0.011, "kisi_basi": 0.011}


def generator(implementation: Any, seed: int) -> Any:
    rng = implementation.make_rng(seed)
    if not callable(rng):
        fail(f"make_rng({seed})", Text("It must return a function.", "Bir işlev döndürmeli."), got=rng)
    return rng


def as_rows(call: str, result: Any) -> list[Row]:
    """Without the student's extra keys."""
    return [
        row
        if isinstance(row, dict) and row.keys() == TYPICAL.keys()
        else {column: field(call, row, column) for column in TYPICAL}
        for row in as_list(call, result)
    ]


def split(implementation: Any, rows: list[Row], seed: int) -> tuple[str, list[list[Row]]]:
    call = f"split_table([… {len(rows)} …], {seed})"
    return call, [as_rows(call, part) for part in as_list(call, implementation.split_table(rows, seed), 3)]


def test_rng_sequence(implementation: Any, cases: Cases) -> None:
    unseen = far_seed(Random(cases.seed))
    for seed in (COURSE.seed, 0, 1, unseen, 2**31 + unseen, 2**32 - 1):
        rng, right = generator(implementation, seed), reference.make_rng(seed)
        for count in (3, 12):
            got, expected = [rng() for _ in range(count)], [right() for _ in range(count)]
            expect(f"make_rng({seed})", got, expected, tolerance=1e-13)


def check_repeats(implementation: Any, seed: int) -> None:
    call = f"make_rng({seed})"
    streams = [generator(implementation, start) for start in (seed, seed + 1, seed)]
    first, other, again = zip(*([as_number(call, rng()) for rng in streams] for _ in range(3)))
    cause = Text(
        "Two generators with one seed must give the same numbers, even when drawn in turn.",
        "Aynı tohumlu iki üreteç, sırayla çekilseler de aynı sayıları vermeli.",
    )
    expect(call, again, first, cause)
    if first == other or not all(0 <= draw < 1 for draw in first):
        fail(
            call,
            Text(
                "Draws lie in [0, 1) and depend on the seed.", "Sayılar [0, 1) içinde ve tohuma bağlı olmalı."
            ),
            got=first,
        )


def test_rng_repeats(implementation: Any, cases: Cases) -> None:
    cases.for_all(any_seed, 5, partial(check_repeats, implementation))


def right_tables(cases: Cases, random: Random) -> dict[int, list[Row]]:
    return {seed: table_of(seed) for seed in (COURSE.seed, cases(unseen_seed), *KNIFE_EDGE_SEEDS)}


def test_table_rows(implementation: Any, cases: Cases) -> None:
    for seed, expected in cases(right_tables).items():
        call = f"make_table({seed})"
        got = as_rows(call, implementation.make_table(seed))
        wrong = [
            (place, column, right[column], row[column])
            for place, (row, right) in enumerate(zip(got, expected))
            if row != right
            for column in TYPICAL
            if row[column] != right[column]
        ]
        cause = None
        if len(wrong) < len(expected) / 3 and all(
            near(a, b, LAST_DIGIT.get(column, 0)) for _, column, a, b in wrong
        ):
            cause = Text(
                "Only last digits differ, as in half cases: np.round? Use round on Python floats, "
                "and divide the rounded mean.",
                "Yalnız son basamaklar farklı (tam yarım durumları): np.round mu? "
                "Python float'ı üzerinde round kullanın; yuvarlanmış ortalamayı bölün.",
            )
        for place, column, right, found in wrong[:1]:
            fail(f"{call}[{place}][{column!r}]", cause, expected=right, got=found)
        expect(f"len({call})", len(got), len(expected))


def test_table_repeats(implementation: Any, cases: Cases) -> None:
    seed = far_seed(Random(cases.seed))
    first, other, again = (
        as_rows("make_table", implementation.make_table(n)) for n in (seed, seed + 10**6, seed)
    )
    if first != again or first == other:
        cause = Text(
            "The table must depend on the seed and on nothing else.",
            "Tablo tohuma, yalnız tohuma bağlı olmalı.",
        )
        fail(f"make_table({seed})", cause)


def numbered(cases: Cases, size: int) -> list[Row]:
    """Rows that can be told apart, in no sorted order."""
    train, validation, test = cases(full)
    everyone = train + validation + test
    return [row | {"oynaklik": float(place * 7919 % 2003)} for place, row in enumerate(everyone[:size])]


def check_partition(implementation: Any, rows: list[Row], seed: int) -> None:
    size, shares = len(rows), COURSE.split
    call, parts = split(implementation, rows, seed)
    sizes = [size * share // shares.parts for share in (shares.train_parts, shares.validation_parts)]
    cause = Text("The sets have the wrong sizes.", "Kümelerin boyutları yanlış.")
    expect(call, list(map(len, parts)), [*sizes, size - sum(sizes)], cause)
    together = [row for part in parts for row in part]
    if any(together.count(row) != rows.count(row) for row in rows):
        fail(call, Text("Every row must be in exactly one set.", "Her satır tam olarak bir kümede olmalı."))


def any_split(random: Random) -> tuple[Rows, int]:
    return any_train(random, least=COURSE.split.parts), any_seed(random)


def test_split_is_a_partition(implementation: Any, cases: Cases) -> None:
    for size in (8, 9, 11, 12, 35):
        check_partition(implementation, numbered(cases, size), 1)
    twins = numbered(cases, 5) + numbered(cases, 1)
    call, parts = split(implementation, twins, 1)
    cause = Text("Equal rows are different subscribers.", "Özdeş satırlar ayrı abonelerdir.")
    expect(call, sum(map(len, parts)), len(twins), cause)
    cases.for_all(any_split, 10, lambda drawn: check_partition(implementation, *drawn))


def check_sets(implementation: Any, rows: Rows, seed: int) -> None:
    call, parts = split(implementation, rows, seed)
    got, expected = (
        [row for part in one for row in part] for one in (parts, reference.split_table(rows, seed))
    )
    expect(call, got, expected, Text("The rows come in another order.", "Satırların sırası farklı."))


def test_split_order(implementation: Any, cases: Cases) -> None:
    random = Random(cases.seed)
    trials = [
        (5, COURSE.seed),
        (10, 0),
        *((5, far_seed(random)) for _ in range(20)),
        (1200, far_seed(random)),
    ]
    for size, seed in trials:
        rows = numbered(cases, size)
        places = {row["oynaklik"]: place for place, row in enumerate(rows)}
        given_rows = watched(rows)
        call, parts = split(implementation, given_rows, seed)
        expect_untouched(call, given_rows, rows)
        got, expected = (
            [places.get(as_number(call, row["oynaklik"])) for part in result for row in part]
            for result in (parts, reference.split_table(rows, seed))
        )
        cause = Text(
            "The rows come in another order (shown by their places).",
            "Satırların sırası farklı (sıra numaralarıyla).",
        )
        expect(call, got, expected, cause)
    cases.for_all(any_split, 10, lambda drawn: check_sets(implementation, *drawn))


def check_decision(implementation: Any, probability: float) -> None:
    right = int(probability > COURSE.threshold)
    cause = Text(f"{probability} must give {right}.", f"{probability} için sonuç {right} olmalı.")
    expect(f"decide({probability})", implementation.decide(probability), right, cause)


def any_probability(random: Random) -> float:
    return random.randint(0, 10**6) / 10**6


def test_decide(implementation: Any, cases: Cases) -> None:
    closest = [math.nextafter(COURSE.threshold, side) for side in (0, 1)]
    for probability in (COURSE.threshold, *closest, *(percent / 100 for percent in range(0, 101, 5))):
        check_decision(implementation, probability)
    cases.for_all(any_probability, 20, partial(check_decision, implementation))
