from argparse import Namespace
from pathlib import Path
from statistics import median

from ..lesson.rules.seeds import MOSTLY, STRIDE, survey
from ..pack.loader import load_pack
from ..report.tables import print_table
from ..report.templating import render
from ..system.files import require_replaceable, write_atomically


def run(arguments: Namespace) -> int:
    if arguments.html:
        require_replaceable(Path(arguments.html), "html")
    pack, count = load_pack(arguments.pack), arguments.count
    shares, spreads = survey(pack, count, arguments.jobs)
    seed = pack.parameters["seed"]
    print_table(
        ["lesson", "holds on", "belongs to", "claim"],
        [(share.lesson, f"{share.holds}/{count}", share.verdict, share.statement) for share in shares],
    )
    print_table(
        ["figure", "lesson", "least", "median", "greatest"],
        [
            (
                spread.name,
                *(
                    f"{value:.4f}"
                    for value in (spread.lesson, *(f(spread.values) for f in (min, median, max)))
                ),
            )
            for spread in spreads
        ],
    )
    print(
        f"{count} other tables, seeds {seed} + k x {STRIDE}. "
        f"A claim belongs to the method if it holds on {MOSTLY:.0%} of them."
    )
    if arguments.html:
        write_atomically(
            Path(arguments.html), render("seeds.html", shares=shares, spreads=spreads, count=count, seed=seed)
        )
    return 0
