"""The keys and proofs of what a check keeps in the cache.

A key is made of what is known before the lesson runs. The proof is the author's own run, which is always
made: what it printed, and the files that it read. So the cache can never hide stale output.
"""

import contextlib
import math
from fractions import Fraction
from types import NoneType
from typing import Any

from ..course.loader import Pack
from ..system.cache import Cache, digest_of
from ..system.code_versions import libraries_version, our_version, package_version
from .leaks.leak_check import LeakRequest
from .model.document import Lesson
from .output.steadiness import steady_tokens
from .run.footprint import Footprint
from .run.interpreter import OURS, Python
from .run.job import job_for
from .run.runner import Runner

FiguresByGroup = dict[str, dict[str, Any]]  # By group, then by name.


def python_version(python: Python) -> tuple[str, ...]:
    return python.path, python.version, libraries_version(python.libraries), our_version()


def pack_version(pack: Pack | None) -> str | None:
    if pack is None:
        return None
    return digest_of(pack.module, python_version(OURS), package_version(pack.module, OURS.libraries))


def run_key(runner: Runner, lesson: Lesson, *more: object) -> str:
    return digest_of(job_for(lesson), python_version(runner.python_for(lesson)), runner.confinement, *more)


def leaks_key(runner: Runner, lesson: Lesson, request: LeakRequest) -> str:
    source = request.source
    of_ledger = (source.ledger.observe, pack_version(source.pack)) if source else None
    return run_key(runner, lesson, "leaks", request.plan, pack_version(request.pack), of_ledger)


def leaks_proof(lesson: Lesson, footprint: Footprint) -> str:
    """Leaves out durations and memory addresses, which differ in each run whatever the data."""
    printed = [steady_tokens(lesson, index, result) for index, result in enumerate(footprint.run.results)]
    return digest_of(printed, footprint.inputs)


def repeats_key(runner: Runner, lesson: Lesson, has_sources: bool) -> str:
    shown = [
        (block.shown and block.shown.text, sorted(block.traits), block.raises) for block in lesson.blocks
    ]
    return run_key(runner, lesson, "repeats", shown, has_sources)


def exact_proof(footprint: Footprint) -> str:
    return digest_of([(result.text, result.raised) for result in footprint.run.results], footprint.inputs)


def as_json(figure: Any) -> Any:
    """Raises TypeError for a figure that JSON would not give back as it is."""
    if type(figure) is Fraction:
        return {"fraction": str(figure)}
    if type(figure) is list:
        return list(map(as_json, figure))
    if type(figure) in (bool, int, str, NoneType) or (type(figure) is float and math.isfinite(figure)):
        return figure
    raise TypeError(figure)


def from_json(figure: Any) -> Any:
    if isinstance(figure, dict):
        return Fraction(figure["fraction"])
    return list(map(from_json, figure)) if isinstance(figure, list) else figure


def figures_key(pack: Pack) -> str:
    return digest_of("figures", pack_version(pack))


def recall_figures(cache: Cache, pack: Pack) -> None:
    """Gives the pack the figures that its reference has computed before."""
    for group, figures in (cache.get(figures_key(pack), "", FiguresByGroup) or {}).items():
        pack.computed[group, pack.parameters["seed"]] = {
            name: from_json(one) for name, one in figures.items()
        }


def keep_figures(cache: Cache, pack: Pack) -> None:
    known, new = cache.get(figures_key(pack), "", FiguresByGroup) or {}, {}
    for (group, seed), figures in pack.computed.items():
        if seed == pack.parameters["seed"] and group not in known:
            with contextlib.suppress(TypeError):
                new[group] = {name: as_json(one) for name, one in figures.items()}
    if new:
        cache.put(figures_key(pack), "", known | new)
