"""The fictional table of water subscribers, and its split."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .rng import Rng, make_rng, shuffled, weighted_index

Row = dict[str, Any]
Split = tuple[list[Row], list[Row], list[Row]]
LABEL = "supheli"


@dataclass(frozen=True)
class Risk:
    """The terms of the hidden score that decides the label."""

    usual_mean: float
    per_mean: float
    zero_reading: float
    per_range: float
    large_household_from: int
    large_household: float
    satisfied_from: int
    satisfied: float
    drift: float
    noise: float
    cutoff: float


@dataclass(frozen=True)
class Recipe:
    subscribers: int
    first_number: int
    dropout: float
    regions: list[str]
    region_weights: list[float]
    region_usage: list[float]
    region_risk: list[float]
    household_weights: list[float]
    satisfaction_weights: list[float]
    period_weights: list[float]
    zero_chance: float
    spread: float
    decay: float
    readings_offset: int
    label_offset: int
    risk: Risk


@dataclass(frozen=True)
class Shares:
    offset: int
    parts: int
    train_parts: int
    validation_parts: int


def bell(rng: Rng) -> float:
    """Three uniform draws, centred on zero."""
    return rng() + rng() + rng() - 1.5


def draw_readings(rng: Rng, usage: float, recipe: Recipe) -> list[float]:
    readings = []
    for period in range(weighted_index(rng, recipe.period_weights)):
        if rng() < recipe.zero_chance:
            readings.append(0.0)
        else:
            volume = usage * math.exp(bell(rng) * recipe.spread) * (1 - period * recipe.decay)
            readings.append(math.floor(volume * 100 + 0.5) / 100)
        rng()  # The course discards a draw here; later readings depend on that.
    return readings


def subscribers(seed: int, recipe: Recipe) -> Iterator[tuple[Row, list[float]]]:
    """Each row of the table, with the meter readings behind it."""
    risk = recipe.risk
    for index in range(recipe.subscribers):
        rng = make_rng(seed + index)
        region = weighted_index(rng, recipe.region_weights)
        household = weighted_index(rng, recipe.household_weights) + 1
        satisfaction = weighted_index(rng, recipe.satisfaction_weights) + 1
        if rng() < recipe.dropout:
            continue
        own_seed = seed + recipe.first_number + index
        rng = make_rng(own_seed + recipe.readings_offset)
        readings = draw_readings(rng, recipe.region_usage[region], recipe)
        if not readings:
            continue
        mean, extent = math.fsum(readings) / len(readings), max(readings) - min(readings)
        terms = (
            risk.per_mean * (mean - risk.usual_mean),
            risk.zero_reading * (0.0 in readings),
            risk.per_range * extent,
            risk.large_household * (household >= risk.large_household_from),
            risk.satisfied * (satisfaction >= risk.satisfied_from),
            recipe.region_risk[region],
            risk.drift * index / (recipe.subscribers - 1),
            risk.noise * bell(make_rng(own_seed + recipe.label_offset)),
        )
        row = {
            "ort_tuketim": round(mean, 2),
            "oynaklik": round(extent, 2),
            "kisi_basi": round(round(mean, 2) / household, 3),
            "hane": household,
            "memnuniyet": satisfaction,
            "donem": len(readings),
            "sifir_okuma": int(0.0 in readings),
            "bolge": recipe.regions[region],
            LABEL: int(math.fsum(terms) > risk.cutoff),
        }
        yield row, readings


def make_table(seed: int, recipe: Recipe) -> list[Row]:
    return [row for row, _ in subscribers(seed, recipe)]


def split_table(rows: Sequence[Row], seed: int, shares: Shares) -> Split:
    mixed = shuffled(rows, make_rng(seed + shares.offset))
    first_cut = len(rows) * shares.train_parts // shares.parts
    second_cut = first_cut + len(rows) * shares.validation_parts // shares.parts
    return mixed[:first_cut], mixed[first_cut:second_cut], mixed[second_cut:]


def labels_of(rows: Sequence[Row]) -> list[int]:
    return [row[LABEL] for row in rows]
