"""The course's own two lessons. Their text is their author's, so these tests need LESSONPROOF_LESSONS."""

import json
import random
import re
import textwrap

import pytest

from bench.prose import keys
from lessonproof.language.numerals import parse_numeral

NAMES = ["naive-bayes", "ensembles"]


def errors(report):
    return [finding for finding in report.findings if finding.severity == "error"]


@pytest.fixture
def recheck(checker, lessons):
    def check(name, change=lambda text: text):
        path = lessons / name
        return checker.check(str(path), change(path.read_text(encoding="utf-8")).encode())

    return check


def replacing(mark, new):
    def change(text):
        start = text.index(mark.region.text, len("\n".join(text.split("\n")[: mark.region.line - 1])))
        return text[: start + mark.start] + new + text[start + mark.end :]

    return change


@pytest.mark.sweep
@pytest.mark.parametrize("suffix", ["txt", "md", "ipynb"])
def test_both_hold_in_every_format(recheck, suffix):
    reports = [recheck(f"{name}.{suffix}") for name in NAMES]
    assert [errors(report) for report in reports] == [[], []]
    assert [(report.counts()["unchecked"], report.counts()["errata"]) for report in reports] == [
        (0, 3),
        (0, 3),
    ]
    totals = [
        sum(sum(report.counts(kind).values()) for report in reports)
        for kind in ("output", "numerals", "words")
    ]
    assert totals == [171, 150, 66]
    assert not any(report.rewrites or report.refreshes for report in reports)


@pytest.mark.sweep
def test_a_lesson_under_another_title_is_told_of_its_ledger(recheck):
    report = recheck("naive-bayes.md", lambda text: "# Yeni" + text[text.index("\n") :])
    assert report.ledger is None and "the ledger `naive-bayes`" in str(report.findings[0].message)


def text_of(mark):
    return mark.region.text[mark.start : mark.end]


def mistyped(mark):
    return text_of(mark)[:-1] + str((int(text_of(mark)[-1]) + 1) % 10)


@pytest.mark.sweep
@pytest.mark.parametrize("name", NAMES)
def test_each_changed_figure_of_the_output_fails_at_its_line(recheck, name):
    """They are changed all at once, as each check of stale output runs the lesson again."""
    marks = [mark for mark in recheck(f"{name}.txt").marks if mark.kind == "output"]

    def change(text):
        lines = text.split("\n")
        for mark in marks:
            row = mark.region.line_at(mark.start) - 1
            column = len(mark.region.text[: mark.end].split("\n")[-1])
            lines[row] = lines[row][: column - 1] + mistyped(mark)[-1] + lines[row][column:]
        return "\n".join(lines)

    lines = [mark.region.line_at(mark.start) for mark in marks]
    assert sorted(error.line for error in errors(recheck(f"{name}.txt", change))) == sorted(lines)


@pytest.mark.sweep
@pytest.mark.parametrize("kind", ["numerals", "words"])
@pytest.mark.parametrize("name", NAMES)
def test_any_one_changed_number_of_the_prose_fails_at_its_line(recheck, name, kind):
    marks = [mark for mark in recheck(f"{name}.txt").marks if mark.kind == kind]
    chance = random.Random(1)
    for mark in marks:
        changes = ["otuz"]
        if kind == "numerals":
            value = parse_numeral(text_of(mark), "tr").value
            others = [text for text in map(text_of, marks) if parse_numeral(text, "tr").value != value]
            changes = [mistyped(mark), chance.choice(others)]
        for new in changes:
            found = errors(recheck(f"{name}.txt", replacing(mark, new)))
            assert [error.line for error in found] == [mark.region.line_at(mark.start)], (text_of(mark), new)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.sweep
def test_moving_and_rewrapping_paragraphs_changes_nothing(recheck, name):
    clean = recheck(f"{name}.md")
    prose = [
        region.text
        for region in clean.lesson.regions
        if region.kind == "prose" and not region.text.startswith("- ")
    ]
    swaps = dict(zip(prose, random.Random(1).sample(prose, len(prose))))
    moved = recheck(f"{name}.md", lambda text: "\n".join(swaps.get(line, line) for line in text.split("\n")))
    assert (errors(moved), moved.counts()) == ([], clean.counts())

    long = {region.text for region in recheck(f"{name}.txt").lesson.prose}
    for width in (40, 72):
        wrapped = recheck(
            f"{name}.txt",
            lambda text, width=width: "\n".join(
                textwrap.fill(line, width) if line in long and len(line) > 72 else line
                for line in text.split("\n")
            ),
        )
        assert (errors(wrapped), wrapped.counts()) == ([], clean.counts())


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "pattern", "new", "rule"),
    [
        ("naive-bayes", r"kesimler\(EGT", "kesimler(VERI", "DO10"),
        ("naive-bayes", r"degerlendir\(E2, S2", "degerlendir(E2 + D2, S2", "DO10"),
        ("naive-bayes", r"\+ 90000", "+ 90001", "DO9"),
        ("naive-bayes", r"o > 0\.5", "o >= 0.5", "DO12"),
        ("naive-bayes", r"IZGARA\[a\]\[0\], -a", "IZGARA[a][1], -a", "DO14"),
        ("ensembles", r"in EGT\}", "in K}", "DO46"),
        ("ensembles", r"b\) > 0\.5", "b) > 0.4", "DO47"),
        ("ensembles", r"ikinci_katman\(1\)", "ikinci_katman(2)", "DO48"),
        ("ensembles", r"756:1008\], K\[1008", "756:1000], K[1000", "DO45"),
    ],
)
def test_a_broken_rule_is_named(cli, lessons, tmp_path, name, pattern, new, rule):
    text, count = re.subn(pattern, new, (lessons / f"{name}.txt").read_text(encoding="utf-8"))
    (tmp_path / "copy.txt").write_text(text, encoding="utf-8")
    assert count and cli("check", "copy.txt", "--fix", "--json", "out.json").status == 1
    findings = json.loads((tmp_path / "out.json").read_bytes())["lessons"][0]["findings"]
    assert {finding["rule"] for finding in findings if finding["severity"] == "error"} - {None} == {rule}


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "rule"), [("naive-bayes", "DO9"), ("ensembles", "DO45")])
def test_a_new_seed_breaks_one_rule_and_a_review_makes_the_prose_true(checker, lessons, tmp_path, name, rule):
    source = lessons / f"{name}.md"
    title = source.read_text("utf-8").partition("\n")[0]
    _, untrue, errors = keys.measure_lesson(checker.runner, source, tmp_path, title)
    # The lesson's statement of the rule follows the spec, and keeps its seed.
    assert errors == [rule] and [text for text, _ in untrue] == ["20260218"]
