"""The course's two lessons with no ledger, held to the rules that they cite."""

import re

import pytest


def errors_without_ledger(check_text, lessons, name, pattern="^", new=""):
    text = (lessons / f"{name}.md").read_text("utf-8")
    head, fence, rest = text[text.index("\n") :].partition("```python")
    edited, count = re.subn(pattern, new, rest, count=1)
    result = check_text("# Yeni" + head + fence + edited)
    assert count and result["ledger"] is None
    return result, {one["rule"] for one in result["error"]} - {None}


@pytest.mark.parametrize("name", ["naive-bayes", "ensembles"])
def test_both_are_clean(check_text, lessons, name):
    result, _ = errors_without_ledger(check_text, lessons, name)
    assert not result["error"] and {one["verdict"] for one in result["rules"]} == {"holds"}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "pattern", "new", "rule"),
    [
        ("naive-bayes", "20260218", "20260219", "DO9"),
        ("naive-bayes", r"\+ 90000", "+ 90001", "DO9"),
        ("naive-bayes", r"o > 0\.5", "o >= 0.5", "DO12"),
        ("naive-bayes", r"kesimler\(EGT", "kesimler(VERI", "DO10"),
        ("ensembles", "20260218", "7", "DO45"),
        ("ensembles", r"756:1008\], K\[1008", "756:1000], K[1000", "DO45"),
        ("ensembles", r"c > 0\.5", "c >= 0.5", "DO47"),
        ("ensembles", r"in EGT\}", "in K}", "DO46"),
    ],
)
def test_a_broken_rule_is_named(check_text, lessons, name, pattern, new, rule):
    assert errors_without_ledger(check_text, lessons, name, pattern, new)[1] == {rule}
