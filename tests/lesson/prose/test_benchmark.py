"""A quick part of the prose benchmark: two lessons through a new seed, a review and more edits."""

import contextlib
from collections import Counter

import pytest

from bench.prose.__main__ import measure_lesson
from bench.prose.templates import SEEDS, edits_of, render
from catalogue import HERE
from lessonproof.lesson.run.runner import Runner


@pytest.mark.sweep
def test_no_number_is_written_wrongly_and_most_are_followed(tmp_path):
    unconfirmed, reviewed = Counter(), Counter()
    for name in ("commute-bootstrap.en.txt", "zar.tr.txt"):
        template = HERE / f"bench/prose/tuned/{name}.template"
        seeded = [render(template, seed) for seed in SEEDS]
        edited = {edit: [render(template, seed, edit) for seed in SEEDS[:2]] for edit in edits_of(template)}
        (tmp_path / name).mkdir()
        with contextlib.closing(Runner()) as runner:
            totals = measure_lesson(runner, tmp_path / name / name, name.split(".")[1], seeded, edited)
        for kind, counts in totals.items():
            (unconfirmed if kind.startswith("no ledger") else reviewed).update(counts)
    assert unconfirmed["stale"] > 40 and unconfirmed["written"] == reviewed["wrong"] == 0
    assert (
        unconfirmed["silent"] <= 0.03 * unconfirmed["stale"]
        and unconfirmed["first"] >= 0.7 * unconfirmed["stale"]
    )
    assert reviewed["followed"] >= 0.6 * reviewed["stale"]
