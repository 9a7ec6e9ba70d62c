from .implementation import outcomes
from .parameters import COURSE


def compute(group, seed):
    return {"outcomes": outcomes(COURSE.tosses)}
