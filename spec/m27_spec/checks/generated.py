"""Tables that the course's generator would never give, but the contract allows.

They are small, tied, constant or unbalanced, with their keys in any order. No generator here draws again
until it is content, so Hypothesis can drive each one too.
"""

from random import Random
from typing import Any

from m27_reference.table import LABEL, Row

from ..parameters import COURSE
from .tables import LEVELS, TYPICAL, Rows

DECIMALS = {"ort_tuketim": 2, "oynaklik": 2, "kisi_basi": 3}
COLUMNS = [column for column in TYPICAL if column != LABEL]
SIZES = [(2, 6), (5, 12), (10, 24), (24, 60)]
LARGEST_SEED = 2**32 - 10**6  # No sum of a seed and an offset leaves the generator's range.


def any_seed(random: Random) -> int:
    return random.choice([0, 1, random.randrange(1000), random.randrange(LARGEST_SEED)])


def any_value(random: Random, column: str) -> Any:
    if column in LEVELS:
        return random.choice(LEVELS[column])
    step = float(random.choice(COURSE.nb.columns.tariff_steps))
    scale = 10 ** DECIMALS[column]
    spread = random.randrange(120 * scale) / scale
    return random.choice([0.0, step, spread, spread, spread, spread])


def beside(random: Random, column: str, value: Any) -> Any:
    """The value, or a neighbour in its last digit."""
    if column in LEVELS:
        return value
    digits = DECIMALS[column]
    return max(round(value + random.choice([-1, 0, 1]) / 10**digits, digits), 0.0)


def any_column(random: Random, column: str, size: int) -> list[Any]:
    distinct = random.choice([1, 1, 2, 3, 5, size])
    values = [any_value(random, column) for _ in range(distinct)]
    if distinct == size:
        return values
    if distinct == 5:
        values = [beside(random, column, random.choice(values[:2])) for _ in values]
    return [random.choice(values) for _ in range(size)]


def any_labels(random: Random, guide: list[Any]) -> list[int]:
    """By chance, or by the order of the guide's values. Both classes occur."""
    share = random.choice([0.03, 0.25, 0.5, 0.75, 0.97])
    if random.choice([True, False]):
        labels = [int(random.randrange(100) < 100 * share) for _ in guide]
    else:
        cut = sorted(guide)[int(share * len(guide))]
        labels = [int(value < cut) for value in guide]
    if len(set(labels)) == 1:
        place = random.randrange(len(labels))
        labels[place] = 1 - labels[place]
    return labels


def in_any_key_order(random: Random, table: list[Row]) -> Rows:
    keys = list(table[0])
    if random.choice([False, True]):
        random.shuffle(keys)
    return Rows({key: row[key] for key in keys} for row in table)


def any_train(random: Random, least: int = 2) -> Rows:
    size = max(random.randint(*random.choice(SIZES)), least)
    columns = {column: any_column(random, column, size) for column in COLUMNS}
    columns[LABEL] = any_labels(random, columns[random.choice(COLUMNS)])
    table = [dict(zip(columns, values)) for values in zip(*columns.values())]
    if random.randrange(4) == 3:
        table.sort(key=lambda row: row[LABEL], reverse=random.choice([False, True]))
    return in_any_key_order(random, table)


def any_held_out(random: Random, train: Rows, size: int) -> Rows:
    """Training rows as they are, or with one value moved a little or far, and with any label."""
    table = []
    for _ in range(size):
        row, column = random.choice(train), random.choice(COLUMNS)
        value = random.choice([row[column], beside(random, column, row[column]), any_value(random, column)])
        table.append(row | {column: value, LABEL: random.randrange(2)})
    return in_any_key_order(random, table)
