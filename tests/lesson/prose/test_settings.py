"""A confirmed number is written unasked only in the setting in which it was confirmed."""

import random
import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from authoring import Author, Replaying
from bench.prose.templates import execute
from lessonproof.commands.review import apply_choices
from lessonproof.lesson.check import Options
from lessonproof.lesson.fix import saving
from lessonproof.lesson.prose.figures.code_digests import code_digests
from lessonproof.lesson.run.runner import Runner
from lessonproof.lesson.run.runs import Result
from lessonproof.system.ipynb import Output

NUMBER = re.compile(r"\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Design:
    """A lesson whose every number is known, for any edit of it."""

    seed: int = 1
    depth: int = 3
    sections: tuple[str, ...] = ("tree",)
    is_renamed: bool = False  # The tree's labels then name it, and another section's may have its old ones.
    metric: str = "accuracy"  # What is printed as the tree's accuracy.
    rows: tuple[str, ...] = ("ridge", "lasso", "stump")
    columns: tuple[str, ...] = ("train", "test")
    headers: tuple[str, ...] = ("train", "test")  # Of the table in the prose.
    classes: tuple[str, ...] = ("ham", "spam", "promo")
    digits: int = 4

    def score(self, *names):
        return random.Random(f"{self.seed} {self.depth} {names}").uniform(0.5, 0.95)

    def parts(self):
        """Code, and prose as a template with the true value and the source of each number."""
        yield (
            f"import random\nSEED, DEPTH = {self.seed}, {self.depth}\n"
            "def score(*names):\n    return random.Random(f'{SEED} {DEPTH} {names}').uniform(0.5, 0.95)"
        )
        for model in self.sections:
            label = "tree " * (self.is_renamed and model == "tree")
            metric = self.metric if model == "tree" else "accuracy"
            yield f"## The {model}", []
            yield (
                f"print(f\"{label}accuracy {{score('{model}', '{metric}'):.{self.digits}f}}\")\n"
                f"print('{label}errors', int(900 * score('{model}', 'errors')))"
            )
            if model == "tree":
                yield "It has an accuracy of {}.", [(self.score(model, "accuracy"), 'printed("accuracy")')]
                yield "It makes {} errors.", [(int(900 * self.score(model, "errors")), 'printed("errors")')]
        yield "## More models", []
        yield (
            f"print('model   ' + '   '.join({self.columns}))\nfor row in {self.rows}:\n"
            f"    print(f'{{row:6}}', *[f'{{score(row, part):7.{self.digits}f}}' for part in {self.columns}])"
        )
        ranked = sorted(self.rows, key=lambda row: -self.score(row, "test"))
        for words, row in (
            ("The best has", ranked[0]),
            ("The runner-up has", ranked[1]),
            ("At the end is", ranked[-1]),
        ):
            yield f"{words} a test score of {{}}.", [(self.score(row, "test"), f'printed("{row} test")')]
        gap = self.score("ridge", "train") + self.score("lasso", "train")
        yield (
            "Ridge and lasso add up to {} in training.",
            [(gap, 'printed("ridge train") + printed("lasso train")')],
        )
        cells = [(self.score("ridge", part), f'printed("ridge {part}")') for part in self.headers]
        yield f"| model | {' | '.join(self.headers)} |\n| --- | --- | --- |\n| ridge | {{}} | {{}} |", cells
        yield f"CLASSES = {list(self.classes)}"
        yield "print('classes', CLASSES)\nprint('counts', [int(900 * score(name)) for name in CLASSES])"
        yield "There are {} spam messages.", [(int(900 * self.score("spam")), 'printed("counts", item=1)')]

    def truths(self):
        return [number for part in self.parts() if not isinstance(part, str) for number in part[1]]

    def text(self, numbers, outputs):
        """With these numbers in its prose, and these stored outputs."""
        texts, numbers, outputs = [], iter(numbers), iter(outputs)
        for part in self.parts():
            if isinstance(part, str):
                shown = next(outputs)
                texts.append(f"```python\n{part}\n```" + (f"\n\n```text\n{shown}```" if shown else ""))
            else:
                texts.append(part[0].format(*(next(numbers) for _ in part[1])))
        return "\n\n".join(texts) + "\n"

    def outputs(self):
        namespace = {}
        return [execute(part, namespace).printed for part in self.parts() if isinstance(part, str)]


EDITS = {
    "a seed": lambda one: replace(one, seed=one.seed + 1),
    "a setting": lambda one: replace(one, depth=one.depth + 1),
    "a renamed label": lambda one: replace(one, is_renamed=not one.is_renamed),
    "a new section": lambda one: replace(one, sections=tuple(dict.fromkeys([*one.sections, "forest"]))),
    "swapped sections": lambda one: replace(one, sections=one.sections[::-1]),
    "another metric": lambda one: replace(one, metric="recall"),
    "a sorted list": lambda one: replace(one, classes=tuple(sorted(one.classes))),
    "a new row": lambda one: replace(one, rows=tuple(dict.fromkeys([*one.rows, "bayes"]))),
    "swapped columns": lambda one: replace(one, columns=one.columns[::-1]),
    "swapped headers": lambda one: replace(one, headers=one.headers[::-1]),
    "another format": lambda one: replace(one, digits=7 - one.digits),
}


class InProcess(Replaying):
    def results(self, lesson):
        namespace = {}
        for block in lesson.blocks:
            ran = execute(block.code.text, namespace)
            yield Result(
                (Output("stream", name="stdout", text=ran.printed),), None, ran.unrounded, ran.variables
            )


def fixed(path):
    report = InProcess(Runner(), Options()).check(str(path))
    saving.LessonFiles(report, report.lesson).save(report.outcomes)
    return InProcess(Runner(), Options()).check(str(path))


def numbers_in(path):
    return NUMBER.findall(re.sub(r"(?s)```.*?```", "", path.read_text()))


def is_true(text, value):
    return abs(float(text) - value) <= 0.5001 * 10 ** -len(text.partition(".")[2])


def reviewed(path, design):
    """The author gives each number its source."""
    path.with_suffix(".ledger.toml").unlink(missing_ok=True)
    numbers = [f"{value:.4f}" if isinstance(value, float) else value for value, _ in design.truths()]
    path.write_text(design.text(numbers, design.outputs()))
    report = InProcess(Runner(), Options()).check(str(path))
    pairs = zip(report.questions, design.truths(), strict=True)
    assert apply_choices(report, {one: one.choice_for(source) for one, (_, source) in pairs}) == []


@pytest.mark.sweep
@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.integers(1, 50),
    st.lists(st.lists(st.sampled_from(sorted(EDITS)), min_size=1, max_size=4), min_size=1, max_size=2),
)
def test_after_any_edits_no_wrong_number_is_written_and_no_stale_one_passes(tmp_path, seed, rounds):
    path, design = tmp_path / "lesson.md", Design(seed)
    reviewed(path, design)
    for edits in rounds:
        old, before = design, numbers_in(path)
        for edit in edits:
            design = EDITS[edit](design)
        # A new block comes with its output. The others keep their old one.
        stored = old.outputs() if old.sections == design.sections else design.outputs()
        path.write_text(design.text(before, stored))
        report = fixed(path)
        asked = [outcome.entry.ask for outcome in report.outcomes]
        for was, now, (truth, _), is_asked in zip(
            before, numbers_in(path), design.truths(), asked, strict=True
        ):
            assert is_true(now, truth) or (now == was and is_asked and not report.ok), (was, now, truth)


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_a_new_seed_alone_is_followed_wherever_the_sentence_names_its_figure(tmp_path, seed):
    reviewed(path := tmp_path / "lesson.md", Design())
    design = Design(seed)
    path.write_text(design.text(numbers_in(path), Design().outputs()))
    fixed(path)
    followed = [is_true(now, truth) for now, (truth, _) in zip(numbers_in(path), design.truths())]
    assert followed[0] and followed[1] and followed[5]


FIRST = (
    "import helper\nSEED = 7  # Any will do.\nrows = load('a.csv', SEED)[:9]\nhits = rows[0] / 400\nother = 1"
)


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("SEED = 7", "SEED = -12", True),
        ("Any will do", "A comment", True),
        ("a.csv", "data/b.csv", True),
        ("other = 1", "other = len(rows)\nprint(rows)", True),
        (":.4f", ":.1%", True),
        ("rows[0]", "rows[1]", False),
        ("/ 400", "* 400", False),
        ("rows[0]", "-rows[0]", False),
        ("[:9]", "[:5]", True),
        ("[:9]", "[9:]", False),
        ("a.csv", "test.csv", False),
        ("other = 1", "smooth(hits)", False),
        ("score {", "recall {", False),
    ],
)
def test_what_changes_the_code_behind_a_figure(old, new, is_same):
    blocks = [FIRST, "print(f'score {hits:.4f}')"]
    digests = [
        code_digests(own, Path(), False)[1] for own in (blocks, [one.replace(old, new) for one in blocks])
    ]
    assert (digests[0] == digests[1]) == is_same


@pytest.mark.parametrize(
    ("code", "is_a_setting"),
    [
        ("np.percentile(ages, {})", False),
        ("ages.quantile(q=[0.{}])", False),
        ("recall_score(truth, guess, pos_label={})", False),
        ("sum(label == {} for label in labels)", False),
        ("table.mean(axis={})", False),
        ("sum(score > 0.{} for score in scores)", True),
        ("Tree(max_depth={}).fit(rows)", True),
    ],
)
def test_a_number_that_says_what_is_measured_is_no_setting(code, is_a_setting):
    one, other = (code_digests([f"print({code.format(number)})"], Path(), False) for number in (1, 2))
    assert (one == other) == is_a_setting


@pytest.mark.parametrize(
    ("code", "is_a_setting"),
    [
        ("np.percentile(ages, N)", False),
        ("recall_score(truth, guess, pos_label=N)", False),
        ("sum(label == N for label in labels)", False),
        ("np.percentile(draw(seed=N), 50)", True),
        ("Tree(max_depth=N).fit(rows)", True),
    ],
)
def test_nor_is_it_one_under_a_name(code, is_a_setting):
    one, other = (code_digests([f"N = {number}", f"print({code})"], Path(), False)[1] for number in (1, 2))
    assert (one == other) == is_a_setting


@pytest.mark.parametrize(
    ("prose", "new", "written"),
    [
        ("The accuracy is above 91%.", "0.926", None),
        ("The accuracy is above 91%.", "0.932", "The accuracy is above 93%."),
        ("Bu modelin doğruluğu %91’in üzerindedir.", "0.926", None),
        ("Bu modelin doğruluğu %91’in üzerindedir.", "0.932", "Bu modelin doğruluğu %93’ün üzerindedir."),
        ("The accuracy is 91%.", "0.926", "The accuracy is 93%."),
    ],
)
def test_a_bound_is_not_rounded_past_its_figure(tmp_path, prose, new, written):
    author = Author(tmp_path, "accuracy 0.912", prose)
    assert author.answers('100 * printed("accuracy")') == []
    assert len(author.prints(f"accuracy {new}").asked()) == (written is None)
    assert author.prose == (written or prose)


def test_a_percent_sign_that_is_added_by_hand_is_asked_about(tmp_path):
    author = Author(tmp_path, "accuracy 0.52", "The accuracy is 0.52.").accepts()
    assert [written for written, _ in author.writes("The accuracy is 0.52%.").asked()] == ["0.52"]
    assert author.answers('100 * printed("accuracy")') == []
    assert author.prose == "The accuracy is 52.00%." and author.check().ok


def test_the_digest_is_the_same_on_every_python():
    code = "class A:\n    def f(self, *a, k=1):\n        return [x async for x in a if not x]\n"
    code += "print(f'{A!r:>{3}} é')"
    assert code_digests([FIRST, code], Path(), False)[1][:8] == "c45a9637"


def test_a_helper_module_is_part_of_the_code_and_a_list_orders_the_output(tmp_path):
    def digest(helper, sizes="1, 5", keeps_lists=False):
        (tmp_path / "helper.py").write_text("from metrics import score\n")
        (tmp_path / "metrics.py").write_text(f"def score(k):\n    return {helper}\n")
        return code_digests(
            [f"import helper\nprint([helper.score(k) for k in ({sizes})])"], tmp_path, keeps_lists
        )

    assert digest("k / 2") == digest("k / 3") == digest("k / 2", "5, 1") != digest("1 - k")
    assert digest("k / 2", "1, 5", True) != digest("k / 2", "5, 1", True)


@pytest.mark.parametrize(
    ("prose", "old", "new", "after"),
    [
        ("Seçilen eşik 0,2’dir.", "secilen esik 0.2", "secilen esik 0.25", "Seçilen eşik 0,25’tir."),
        ("Seçilen eşik 0,25’tir.", "secilen esik 0.25", "secilen esik 0.3", "Seçilen eşik 0,3’tür."),
        ("The recall is 81%.", "recall 0.81", "recall 0.835", "The recall is 83.5%."),
        ("The recall is 0.81.", "recall 0.8123", "recall 0.8371", "The recall is 0.84."),
    ],
)
def test_a_number_keeps_all_its_digits_unless_it_was_rounded(tmp_path, prose, old, new, after):
    author = Author(tmp_path, old, prose).accepts()
    assert author.prints(new).asked() == [] and author.prose == after


def without_settings(author):
    """The ledger as the last release wrote it."""
    text = re.sub(
        r', (setting = "[\w-]+"|rank = \[.*?\]|in_full = true)', "", author.ledger.read_text("utf-8")
    )
    author.ledger.write_text(text.replace("format = 3", "format = 2"), "utf-8")
    return author


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_a_threshold_that_gains_a_digit_is_asked_about_where_it_cannot_follow(tmp_path, is_confirmed):
    author = Author(tmp_path, "secilen esik 0.2", "Seçilen eşik 0,2’dir.")
    if is_confirmed:
        without_settings(author.accepts())
    assert author.prints("secilen esik 0.25").check().open_questions[0].choices[0].text == "0,25"


def test_an_older_ledger_asks_until_it_has_seen_its_lesson_true(tmp_path):
    author = without_settings(
        Author(tmp_path, "errors 51, recall 0.712", "It makes 51 errors, at a recall of 0.712.").accepts()
    )
    older = author.ledger.read_text("utf-8")
    (question,) = author.prints("errors 54, recall 0.712").fix().open_questions
    assert question.choices[0].sources == ('printed("errors")',) and "setting" not in author.ledger.read_text(
        "utf-8"
    )
    author.ledger.write_text(older, "utf-8")
    assert author.reruns("errors 51, recall 0.712").fix().ok
    assert author.prints("errors 54, recall 0.805").asked() == [] and "54 errors" in author.prose


def test_a_guess_that_was_taken_on_trust_confirms_no_new_setting(tmp_path):
    author = Author(tmp_path, "score 0.712", "The score is 0.712.").accepts().prints("other 1\nscore 0.805")
    apply_choices(author.check(), {}, trusts=True)
    assert author.fix().ok and author.prints("other 1\nscore 0.655").asked()


def test_a_number_that_is_about_to_change_names_no_row(tmp_path):
    grid = "k  score\n10  0.712\n50  0.843\n90  0.826\n\npicked {}"
    author = Author(tmp_path, grid.format(50), "We take 50, which scores 0.843.")
    assert author.answers('printed("picked")', 'printed("k 50 score")') == []
    assert [written for written, _ in author.prints(grid.format(90).replace("0.843", "0.801")).asked()] == [
        "0.843"
    ]


def test_enter_confirms_one_source_and_what_truly_ties_with_it(tmp_path):
    output = "validation 252, test 252\nhalf 126\nrows 504"
    author = Author(tmp_path, output, "Each of them has 252 rows.").accepts()
    (entry,) = tomllib.loads(author.ledger.read_text("utf-8"))["sentence"][0]["numbers"]
    assert sorted(entry["is"]) == ['printed("test")', 'printed("validation")']


def test_of_sources_that_part_the_one_that_the_sentence_names_comes_first(tmp_path):
    output = "cut found\n0.2 {}\n0.3 {}\ndefault: found {}\nchosen: found 44"
    author = Author(tmp_path, output.format(35, 26, 26), "The default cut has found 26 of them.")
    assert author.answers('printed("cut 0.3 found") or printed("default found")') == []
    assert author.prints(output.format(45, 34, 25)).asked()[0][1][:2] == ["25", "34"]


def test_an_address_that_fits_two_figures_names_both(tmp_path):
    author = Author(tmp_path, "recall 0.712", "The recall is 0.712.").accepts()
    why = str(author.prints("Tree\nrecall 0.655\nForest\nrecall 0.805").check().open_questions[0].why)
    assert (
        '0.655 (printed("recall", under="Tree"))' in why
        and '0.805 (printed("recall", under="Forest"))' in why
    )


@pytest.mark.parametrize("is_killed", [False, True])
def test_an_interrupted_fix_is_completed_by_the_next(tmp_path, monkeypatch, is_killed):
    author = Author(
        tmp_path, "errors 51, recall 0.712", "It makes 51 errors, at a recall of 0.712."
    ).accepts()
    author.prints("errors 54, recall 0.805")
    lesson, write = author.path.read_bytes(), saving.write_atomically

    def interrupted(path, content):
        if path == author.path:
            raise KeyboardInterrupt
        write(path, content)

    if is_killed:  # The ledger is then new, and the lesson old.
        author.fix()
        author.path.write_bytes(lesson)
    else:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(saving, "write_atomically", interrupted)
            author.fix()
    assert author.fix().ok and author.prose == "It makes 54 errors, at a recall of 0.805."


def test_equal_sentences_that_change_places_are_asked_about(tmp_path):
    one, other = "## Stump\n\nIt has 12 leaves.", "## Bush\n\nIt has 12 leaves."
    author = Author(tmp_path, "stump leaves 12\nbush leaves 12", f"{one}\n\n{other}")
    assert author.answers('printed("stump leaves")', 'printed("bush leaves")') == []
    assert len(author.writes(f"{other}\n\n{one}").asked()) == 2


def test_taking_guesses_on_trust_closes_a_question_about_a_rank(tmp_path):
    grid = "model  score\nridge  0.712\nlasso  0.843\nbayes  0.826"
    author = (
        Author(tmp_path, grid, "The runner-up has 0.826.").accepts().prints(grid.replace("0.826", "0.851"))
    )
    apply_choices(author.check(), {}, trusts=True)
    assert author.fix().ok


@pytest.mark.parametrize(
    ("old", "new", "prose", "source"),
    [
        ("a 0.939, b 0.805, c 0.714", "a 0.733, b 0.911, c 0.890", "The best scores 0.939.", 'printed("a")'),
        (
            "model  score  time\nbush   0.939  48.5\nstump  0.805  31.5",
            "model  score  time\nbush   0.739  52.5\nstump  0.805  31.5",
            "The best model takes 48.5 seconds.",
            'printed("bush time")',
        ),
    ],
    ids=["in one line", "by another column"],
)
def test_the_best_is_asked_about_when_another_is_the_best(tmp_path, old, new, prose, source):
    author = Author(tmp_path, old, prose)
    assert author.answers(source) == [] and author.prints(new).asked() and author.prose == prose


@pytest.mark.parametrize(
    "layout",
    [
        "| model | {} | {} |\n| - | - | - |\n| bush | 0.939 | 0.805 |",
        "## {}\n\n### Result\n\nWe get 0.939 here.\n\n## {}\n\n### Result\n\nIt is 0.805 there.",
    ],
    ids=["headers", "headings"],
)
def test_a_swap_is_asked_about_though_no_value_has_changed_and_a_new_name_is_not(tmp_path, layout):
    author = Author(tmp_path, "train 0.939\ntest 0.805", layout.format("Old rows", "New rows"))
    assert author.answers('printed("train")', 'printed("test")') == []
    assert author.writes(layout.format("Known rows", "New rows")).asked() == []
    assert len(author.writes(layout.format("New rows", "Known rows")).asked()) == 2


def test_a_number_that_only_moves_under_a_new_heading_takes_that_on_in_silence(tmp_path):
    author = Author(tmp_path, "recall 0.712", "## Scores\n\nThe recall is 0.712.").accepts()
    assert author.writes("## Scores\n\nFirst this.\n\n## Recall\n\nThe recall is 0.712.").fix().findings == ()
    assert author.prints("recall 0.805").asked() == [] and "0.805" in author.prose
