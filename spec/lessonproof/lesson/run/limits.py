"""How much a run may print."""

from ...language.text import Text, say
from .child.messages import MAX_OUTPUT

MAX_STREAM = 10 * MAX_OUTPUT  # A progress bar prints far more than it shows.


def too_much_output() -> Text:
    return say("the code printed more than the limit of {limit} characters", limit=f"{MAX_OUTPUT:,}")
