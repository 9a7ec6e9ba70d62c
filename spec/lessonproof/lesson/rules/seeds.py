"""How far each claim and headline figure depends on the seed."""

from dataclasses import dataclass
from functools import partial

from ...pack.expressions import evaluate
from ...pack.loader import Pack, load_pack
from ...system.processes import process_pool

STRIDE = 1_000_003  # Seeds close together share most of their rows.
MOSTLY = 0.85


@dataclass
class Share:
    lesson: str
    statement: str
    holds: int
    verdict: str


@dataclass
class Spread:
    name: str
    lesson: float
    values: list[float]


def measure(pack_name: str | None, seed: int) -> tuple[list[bool], list[float]]:
    pack = load_pack(pack_name)
    claims = [
        bool(evaluate(claim.holds, pack.lookup(seed, ledger.carried_names)).value)
        for ledger in pack.ledgers.values()
        if ledger.stands_alone
        for claim in ledger.claims
    ]
    return claims, [float(evaluate(name, pack.lookup(seed)).value) for name in pack.manifest.headline]


def survey(pack: Pack, count: int, jobs: int | None) -> tuple[list[Share], list[Spread]]:
    seeds = [pack.parameters["seed"] + step * STRIDE for step in range(count + 1)]
    with process_pool(jobs) as pool:
        (_, figures), *others = pool.map(partial(measure, pack.module), seeds)
    claims = [
        (path, claim)
        for path, ledger in pack.ledgers.items()
        if ledger.stands_alone
        for claim in ledger.claims
    ]
    shares = []
    for (path, claim), results in zip(claims, zip(*(held for held, _ in others))):
        verdict = "the method" if sum(results) >= MOSTLY * count else "the seed"
        if claim.kind == "erratum":
            verdict = "an erratum"
        elif "carried." in claim.holds:
            verdict = "carried figures"  # They are of the course's table, so other tables say little.
        shares.append(Share(path.stem, claim.statement.en, sum(results), verdict))
    columns = zip(pack.manifest.headline, figures, zip(*(values for _, values in others)))
    return shares, [Spread(name, lesson, list(values)) for name, lesson, values in columns]
