"""Claims and figures on other tables."""

import re

import pytest

from m27_spec import implementation as reference


@pytest.mark.sweep
def test_the_survey_agrees_with_a_direct_count(cli, pack, tmp_path):
    called = cli("seeds", "--count", "2", "--html", "seeds.html")
    baselines = []
    for seed in (pack.parameters["seed"] + step * 1_000_003 for step in (1, 2)):
        _, _, test = reference.split_table(reference.make_table(seed), seed)
        baselines.append(sum(row["supheli"] == 0 for row in test) / len(test))
    spread = (191 / 252, min(baselines), sum(baselines) / 2, max(baselines))
    assert called.status == 0
    assert re.search(r"^baseline\.test +" + " +".join(f"{value:.4f}" for value in spread), called.out, re.M)
    assert re.search(r"2/2 +the method +With smoothing no row is vetoed", called.out)
    assert re.search(r"0/2 +the seed +Every candidate loses", called.out)
    assert (tmp_path / "seeds.html").read_text(encoding="utf-8").count("<svg") == len(pack.manifest.headline)
    page = (tmp_path / "seeds.html").read_text(encoding="utf-8")
    assert page.count("<figure") == 2 and page.index("Claims") < page.index("Figures")
