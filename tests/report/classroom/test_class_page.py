"""The class page counts what students got wrong, and its attention list is the run's only one."""

import json
import re

from markupsafe import Markup

from lessonproof.grading.exam.results import Grade, Outcome

RIGHT = "def decide(p):\n    return int(p > 0.5)\n"


def test_the_rules_broken_and_the_attention_list(cli, tmp_path):
    cli("start", "class/starter", "--part", "data")
    works = {
        "right": RIGHT,
        "scored_zero": RIGHT.replace(">", ">="),
        "crashed": "def decide(p):\n    return q\n",
        "unparsed": RIGHT.replace(":", ""),
    }
    for name, source in works.items():
        (tmp_path / f"class/{name}.py").write_text(source)
    printed = cli("grade", "--class", "class", "--part", "data", "--jobs", 2).out
    page = (tmp_path / "grades/index.html").read_text("utf-8")
    counted = [
        Markup(one).striptags() for one in re.findall('<details class="rule.*?</details>', page, re.DOTALL)
    ]
    assert len(counted) == 2 and re.fullmatch("DO12: .* 1 scored_zero", counted[0])
    assert counted[1] == "Code that crashed or hung 1 crashed" and "Of the 3 whose code ran" in page

    attention = json.loads((tmp_path / "grades/results.json").read_bytes())["attention"]
    assert [(one["kind"], one["student"]) for one in attention] == [
        ("not_run", "unparsed"),
        ("not_started", "starter"),
    ]
    messages = [one["message"] for one in attention]
    assert [Markup(one).striptags() for one in re.findall('<li class="callout.*', page)] == messages
    assert [line.strip() for line in printed.splitlines()[1:-1]] == messages


def test_a_failure_that_follows_from_another_breaks_no_rule():
    first = Outcome("a", "R1", "p", "failed", "", "f", 0, 1)
    second = Outcome("b", "R2", "p", "failed", "", "g", 0, 1, follows="a")
    assert Grade("x", 0, 2, [first, second]).broken_rules == ["R1"]
