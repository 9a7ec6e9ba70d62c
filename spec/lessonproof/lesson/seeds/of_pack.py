"""A pack's claims and headline figures on other tables, as its reference computes them."""

from functools import partial

from ...course.expressions import evaluate
from ...course.loader import Pack, load_pack
from ...language.text import say
from ...system.processes import process_pool
from .survey import STRIDE, Spread, Survey, kind_of, share_of


def measure(pack_name: str | None, seed: int) -> tuple[list[bool], list[float]]:
    pack = load_pack(pack_name)
    claims = [
        bool(evaluate(claim.holds, pack.lookup(seed, ledger.carried_names)).value)
        for ledger in pack.ledgers.values()
        if ledger.stands_alone
        for claim in ledger.claims
    ]
    return claims, [float(evaluate(name, pack.lookup(seed)).value) for name in pack.manifest.headline]


def survey_pack(pack: Pack, count: int, jobs: int | None) -> Survey:
    seeds = [pack.parameters["seed"] + step * STRIDE for step in range(count + 1)]
    with process_pool(jobs) as pool:
        (_, figures), *others = pool.map(partial(measure, pack.module), seeds)
    claims = [
        (path, claim)
        for path, ledger in pack.ledgers.items()
        if ledger.stands_alone
        for claim in ledger.claims
    ]
    shares = [
        share_of(path.stem, claim.statement, results, claim.holds, claim.kind == "erratum")
        for (path, claim), results in zip(claims, zip(*(held for held, _ in others)))
    ]
    spreads = []
    for name, own, values in zip(pack.manifest.headline, figures, zip(*(values for _, values in others))):
        axis = "difference" if " - " in name else kind_of([own, *values])
        spreads.append(Spread(name, own, values, 4, axis))
    note = say(
        "No lesson was run. The pack's reference computed {count} other tables, seeds {seed} + k x {stride}.",
        count=count,
        seed=seeds[0],
        stride=STRIDE,
    )
    return Survey(pack.manifest.title, [note], shares, spreads)
