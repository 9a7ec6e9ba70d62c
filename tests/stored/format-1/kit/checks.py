import pandas as pd


def try_totals(implementation, rng):
    return implementation.totals(pd.DataFrame({"group": list("aba"), "size": rng.sample(range(9), 3)}))
