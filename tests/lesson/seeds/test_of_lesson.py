"""Any lesson with other seeds."""

import random
import re

import pytest

from lessonproof.lesson.seeds.literals import find_seeds, reseeded

LESSON = """\
```python
import pathlib, random
start = 4
rng = random.Random(int(start))
first, second = rng.random(), rng.random()
pathlib.Path("left.txt").write_text("behind")
print(f"draws 2, alpha {first:.4f}, beta {second:.4f}, padded {first + 2:.4f}")
```

```text
draws 2, alpha 0.2360, beta 0.1032, padded 2.2360
```

The alpha of 0.2360 is higher than the beta of 0.1032. The padded 2.2360 is <b>better</b> than alpha's 0.2360.
"""


@pytest.mark.parametrize(
    ("code", "shifted"),
    [
        ("SEED, N = 7, 100", "SEED, N = 17, 100"),
        ("TOHUM: int = 7", "TOHUM: int = 17"),
        ("ğ = f('ç', random_state=0, k=3); g(seed=1_000)", "ğ = f('ç', random_state=10, k=3); g(seed=1010)"),
        ("%matplotlib inline\nnp.random.seed(7)", "%matplotlib inline\nnp.random.seed(17)"),
        ("def table(n, seed=2): ...\ntable(50, 7)", "def table(n, seed=12): ...\ntable(50, 17)"),
        ("seed = 5\nassert seed < 6", "seed = 15\nassert seed < 6"),
        ("default_rng(4294967295)", "default_rng(9)"),
        ("Random(SEED + 90000)\nseeds = 5\nseedlings = 3", "Random(SEED + 90000)\nseeds = 5\nseedlings = 3"),
    ],
)
def test_only_seeds_are_changed(code, shifted):
    assert reseeded([code], find_seeds([code], []), 10) == [shifted]


def test_a_seed_that_is_not_found_can_be_named(cli, tmp_path):
    (tmp_path / "a.md").write_text(LESSON)
    lost = cli("seeds", "a.md")
    assert lost.status == 2 and "--seed-name NAME" in lost.err
    assert "no whole number to begin" in cli("seeds", "a.md", "--seed-name", "begin").err

    called = cli("seeds", "a.md", "--seed-name", "start", "--count", "4", "--html", "a.html", "--lang", "tr")
    draws = [(rng.random(), rng.random()) for rng in (random.Random(4 + k * 1_000_003) for k in range(1, 5))]
    holds = sum(first > second for first, second in draws)
    assert 0 < holds < 4
    assert re.search(rf"satır 14 +{holds}/4 +tohum +alpha > beta \(burada 0.2360 ve 0.1032\)", called.out)
    assert re.search(r"4/4 +yöntem +padded > alpha", called.out)
    assert re.search(f"alpha +0,2360 +{min(draws)[0]:.4f}".replace(".", ","), called.out)
    assert "aynı kalanlar: draws = 2\n" in called.out
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "better" not in page and page.count("<figure") == 1 and "Savlar" in page
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "a.html",
        "a.md",
        "left.txt",
    ]  # As one run leaves it.


def test_a_run_that_fails_decides_nothing(cli, tmp_path):
    (tmp_path / "a.md").write_text(LESSON.replace("start = 4", "start = 4\nassert start - 4 == 0"))
    out = cli("seeds", "a.md", "--seed-name", "start", "--count", "1").out
    assert re.search(r"0/0 +not known", out) and "did not finish: 1. In the first, the code raised Ass" in out


def test_a_stale_lesson_is_refused_and_the_rest_of_its_folder_surveyed(cli, tmp_path):
    (tmp_path / "a.md").write_text(LESSON.replace("start", "seed"))
    (tmp_path / "b.md").write_text(LESSON.replace("start", "seed").replace("seed = 4", "seed = 5"))
    called = cli("seeds", ".", "--count", "1", "--html", "all.html")
    assert "b.md: the lesson is stale" in (tmp_path / "all.html").read_text("utf-8")
    assert called.status == 2 and "b.md: the lesson is stale" in called.err and "alpha > beta" in called.out


def test_a_claim_is_counted_on_the_lessons_runs_and_never_on_the_reference(cli, tmp_path):
    (tmp_path / "a.md").write_text(
        "```python\nseed = 20260218\nprint('baseline', 0.757937 if seed < 20260219 else 0.1)\n"
        "```\n```\nbaseline 0.757937\n```\n"
    )
    claims = [("printed", "baseline.test > 0.5"), ("unseen", "nb.test > 0.5")]
    (tmp_path / "a.ledger.toml").write_text(
        'output = [{ id = "o", numbers = [{ says = "0.757937", is = "baseline.test" }] }]\n'
        + "".join(
            f'[[claim]]\nid = "{name}"\nholds = "{holds}"\nstatement = {{ en = "{name}", tr = "" }}\n'
            for name, holds in claims
        )
    )
    out = cli("seeds", "a.md", "--count", "2").out
    assert re.search("0/2 +the seed +printed", out) and re.search(
        "0/0 +not known +unseen.*needs `nb.test`", out
    )


def test_a_comparison_is_listed_once_and_a_label_has_no_code_where_its_place_tells_it_apart(cli, tmp_path):
    again = "\nAgain, the alpha of 0.2360 is above the beta of 0.1032.\n\n"
    again += '```python\nprint(f"padded {second + 3:.4f}")\n```\n'
    (tmp_path / "a.md").write_text(LESSON + again + "\n```text\npadded 3.1032\n```\n")
    out = cli("seeds", "a.md", "--seed-name", "start", "--count", "1").out
    assert out.count("alpha > beta") == 1 and "line 14; line 16 " in out
    assert len(re.findall(r"(?m)^padded +\d", out)) == 2


def test_a_ledger_takes_no_answer_away_and_two_figures_are_compared_once(cli, example, tmp_path):
    (tmp_path / "lesson.md").write_text(example, "utf-8")
    out = cli("seeds", "lesson.md", "--count", "1").out
    assert re.search(r"ledger; line 75.* 1/1 +the method +The neighbours beat the baseline", out)
    assert "is the greatest of its column" in out and " > baseline" not in out and "0/0" not in out


def test_a_number_in_a_header_is_no_result_and_its_column_is_followed(cli, tmp_path):
    code = "seed = 7\nprint(f'model  size  top-{seed % 50} hits')\n"
    code += "for name in ('stump', 'bush'):\n    print(f'{name:5}  {len(name):4} {seed % 40 + len(name):12}')"
    (tmp_path / "a.md").write_text(f"```python\n{code}\n```\n\n```text\n```\n")
    cli("check", "a.md", "--fix")
    out = cli("seeds", "a.md", "--count", "2").out
    assert re.findall(r"(?m)^(.*hits) +\d+ .* 0/2", out) == ["stump top-7 hits", "bush top-7 hits"]
