"""What class a lesson gives to a score that equals the course's threshold."""

from collections.abc import Sequence

from ...language.text import say
from ..run.child.events import At, Cut
from .no_value import Broken, NotJudged, NotThere


def class_at(threshold: float, cuts: Sequence[Cut], calls_predict: bool) -> tuple[int, At]:
    """That class, and the line that decides it. With `calls_predict`, a library may decide at 0.5 unseen."""

    def others_of(cut: Cut) -> list[float]:
        shares = [one for one in cut.numbers if one is not None and 0 < one < 1]
        return shares if cut.is_of_a_column else [one for one in shares if one != threshold]

    unclear = [cut for cut in cuts if cut.is_unclear and cut.is_of_a_score and threshold in cut.numbers]
    cuts = [cut for cut in cuts if not cut.is_unclear]
    cuts = [cut for cut in cuts if not cut.has_bins or len(others_of(cut)) + (threshold in cut.numbers) == 1]
    right = [cut for cut in cuts if threshold in cut.numbers and not cut.is_of_a_column]
    right = [cut for cut in right if cut.is_of_a_score] or right
    cuts = [cut for cut in cuts if others_of(cut)]
    cuts = [cut for cut in cuts if cut.is_of_a_score] or ([] if right else cuts)
    if right or calls_predict:
        cuts = [cut for cut in cuts if not cut.only_looks]
    others = {one: cut for cut in reversed(cuts) for one in others_of(cut)}
    if tie := next((cut for cut in right if cut.includes_tie), None):
        return 1, tie.at
    if right and len(others) != 1:
        return 0, right[0].at  # With two other thresholds or more, it tries many.
    if not others and (deciding := next((cut for cut in unclear if not cut.only_looks), None)):
        raise NotJudged(say("it tests for a low score, and which class that gets is not clear"), deciding.at)
    if not others:
        raise NotThere(say("it compares no score with a threshold"))
    other, cut = next(reversed(others.items()))
    facts = {"other": f"{other:.6g}", "threshold": threshold}
    if right:
        raise NotJudged(say("it decides both at {threshold} and at {other}", **facts), cut.at)
    if not cut.is_of_a_score:
        why = say("it compares with {other}, and its names do not say whether that is a score", **facts)
        raise NotJudged(why, cut.at)
    raise Broken(say("this line decides at {other}, and none at {threshold}", **facts), cut.at)
