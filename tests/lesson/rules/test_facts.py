"""The manual's four rules, on code that keeps or breaks each. `# here` marks the line that is named."""

import shutil

import pytest

from catalogue import HERE
from lessonproof.lesson.check import Checker, Options, Runs
from lessonproof.lesson.leaks.leak_check import find_leaks
from lessonproof.lesson.rules.run_plans import leak_request
from lessonproof.lesson.run.child.messages import Observation
from lessonproof.lesson.run.runner import Runner
from lessonproof.lesson.run.runs import Result, Run
from lessonproof.lesson.run.sources import sources_of
from tracing import finished

HOLDS, BROKEN, UNJUDGED, ABSENT = "holds", "broken", "not judged", "does not apply"
IMPORTS = """\
import random, time, types, numpy as np, pandas as pd
from sklearn.ensemble import RandomForestClassifier as Forest
from sklearn.linear_model import LogisticRegression as Model, SGDClassifier
from sklearn.model_selection import GridSearchCV, cross_validate, train_test_split
from sklearn.preprocessing import StandardScaler, binarize
"""
DATA = """\
rng = np.random.default_rng(4711)
X = rng.normal(size=(200, 3))
y = X.sum(1) > rng.normal(size=200)
"""
CUT = """\
X_train, X_val, X_test = X[:120], X[120:160], X[160:]
y_train, y_val, y_test = y[:120], y[120:160], y[160:]
"""
FITTED = DATA + CUT + "model = Model().fit(X_train, y_train)\np = model.predict_proba(X_test)[:, 1]\n"


class InProcess(Checker):
    def start(self, opened):
        return None

    def runs(self, opened, lesson):
        yield from ()
        leaks = finished(find_leaks(lesson, leak_request(lesson, opened.rules, None)), sources_of(lesson), [])
        return Runs(Run((Result(()),) * len(lesson.blocks), Observation()), leaks)


@pytest.fixture
def judged(tmp_path):
    shutil.copy(HERE.parent / "docs/examples/rules/course.toml", tmp_path)

    def judge(rule, code, verdict):
        text = f"```python\n{IMPORTS}{code}\n```\n"
        report = InProcess(Runner(), Options()).check(str(tmp_path / "a.md"), text.encode())
        marked = [number for number, line in enumerate(text.split("\n"), start=1) if "# here" in line]
        lines = [one.line for one in report.findings if one.rule == rule and one.line]
        assert (report.verdict_on(rule).state, lines) == (verdict, marked), report.findings

    return judge


@pytest.mark.parametrize(
    ("verdict", "code"),
    [
        (HOLDS, "random.seed(4711)\nrows = [random.random() for _ in range(9)]"),
        (UNJUDGED, "SEED = 4711\ntrees = [random.Random(SEED + k).random() for k in range(5)]  # here"),
        (HOLDS, "rng = random.Random()\nrng.seed(4711)\nprint(rng.random())"),
        (HOLDS, "SETTINGS = {'start': 4711}\nprint(random.Random(SETTINGS['start']).random())"),
        (HOLDS, DATA + "np.random.seed(4711)\ntimes = cross_validate(Forest(2), X, y, cv=2)"),
        (BROKEN, "random.seed(4711)\nX = np.random.normal(size=9)  # here"),
        (BROKEN, "first = random.random()  # here\nrandom.seed(4711)"),
        (BROKEN, "SEED = 4711\nrng = np.random.default_rng()  # here"),
        (BROKEN, "SEED = 4711\ndef table(seed=None):\n    return random.Random(seed)  # here\ntable()"),
        (BROKEN, DATA + "A, B = train_test_split(X)  # here"),
        (BROKEN, DATA + "model = Forest(2).fit(X, y)  # here"),
        (BROKEN, "rng = random.Random(int(time.time()))  # here"),
        (UNJUDGED, "SEED = 4711\nrng = random.Random(SEED + 1)  # here"),
        (UNJUDGED, DATA + "from sklearn.svm import SVC\nSVC().fit(X, y)"),
        (ABSENT, "print(1)"),
    ],
)
def test_the_seed(judged, verdict, code):
    judged("R1", code, verdict)


@pytest.mark.parametrize(
    ("verdict", "code"),
    [
        (HOLDS, "guesses = (p > 0.5).astype(int)"),
        (HOLDS, "guesses = [0 if s <= 0.5 else 1 for s in p]"),
        (HOLDS, "for t in np.arange(0.1, 0.95, 0.1):\n    print(((p > t) == y_test).mean())"),
        (HOLDS, "guesses = p[:, None] > np.linspace(0.3, 0.7, 5)"),
        (HOLDS, "a = p > 0.3\nb = p > 0.5\nc = p > 0.7"),
        (HOLDS, "guesses = p > 0.5\nprint((p > 0.9).sum(), X_test[p >= 0.8], X_test[:, 0] >= 0.5)"),
        (HOLDS, "guesses = p > 0.5\nscore = model.score(X_val, y_val)\nif score > 0.7:\n    print('good')"),
        (BROKEN, "guesses = p > 0.4  # here"),
        (BROKEN, "guesses = 0.6 < p  # here"),
        (BROKEN, "print(sum(s > 0.4 for s in p))  # here"),
        (BROKEN, "guesses = np.where(p < 0.5, 0, 1)  # here"),
        (BROKEN, "guesses = pd.Series(p).ge(0.5)  # here"),
        (BROKEN, "guesses = pd.cut(p, [0, 0.5, 2], right=False)  # here"),
        (BROKEN, "guesses = pd.DataFrame({'score': p}).eval('score > 0.6')  # here"),
        (HOLDS, "guesses = np.digitize(p, [0.5], right=True)\nlevels = np.digitize(p, [0.25, 0.5, 0.75])"),
        (BROKEN, "guesses = binarize([p], threshold=0.3)  # here"),
        (BROKEN, "guesses = p > y_train.mean()  # here"),
        (BROKEN, "def label(score, cut=0.5):\n    return score > cut  # here\nlabel(p, cut=0.35)"),
        (BROKEN, "def label(score):\n    if score < 0.5:  # here\n        return 0\n    return 1"),
        (BROKEN, "for t in (0.2, 0.4, 0.6):\n    guesses = p > t  # here"),
        (BROKEN, "guesses = np.where(p > 0.5, 0, 1)  # here"),
        (UNJUDGED, "guesses = 1 - (p < 0.5)  # here"),
        (UNJUDGED, "guesses = np.ones(40)\nguesses[p < 0.5] = 0  # here"),
        (ABSENT, "low = X_test[p < 0.5]\nif p[0] < 0.05:\n    print('rare')"),
        (UNJUDGED, "first = p > 0.5\nsecond = p > 0.4  # here"),
        (UNJUDGED, "guesses = X_test[:, 0] > 0.4  # here"),
        (UNJUDGED, "on_sale = {'discount': 0.7}['discount'] >= 0.5  # here"),
        (ABSENT, "guesses = model.predict(X_test)\nprint((p > 0.9).mean())"),
    ],
)
def test_the_threshold(judged, verdict, code):
    judged("R3", FITTED + code, verdict)


def test_a_comparison_that_makes_the_labels_is_no_decision(judged):
    code = DATA + "risk = 1 / (1 + np.exp(-X[:, 0]))\ny = risk >= 0.6\n" + CUT
    judged("R3", code + "guesses = Model().fit(X_train, y_train).predict_proba(X_test)[:, 1] > 0.5", HOLDS)


SCORED = "\nmodel.score(X_val, y_val), model.score(X_test, y_test)"
FIT = "model = Model().fit(X_train, y_train)"
APART = "X_train, X_test = rng.normal(size=(100, 3)), rng.normal(size=(100, 3))\n"
IN_OBJECTS = """\
a, b, c, d = train_test_split(X, y, random_state=4711)
one, other = types.SimpleNamespace(rows=a, labels=c), types.SimpleNamespace(rows=b, labels=d)
scaler = StandardScaler().fit(one.rows)
one.rows = scaler.transform(one.rows)
other.rows = scaler.{}
Model().fit(one.rows, one.labels).score(other.rows, other.labels)"""
CHOOSING = """\
C = max((1e-4, 1), key=lambda C: Model(C=C).fit(X_train, y_train).score(X_val, y_val))
model = Model(C=C).fit(X_train, y_train)
model.score(X_val, y_val), model.score(X_test, y_test)"""
SEARCH = "search = GridSearchCV(Model(), {'C': [1e-4, 1]}, cv=2).fit(X[:160], y[:160])\n"
BY_NAME = """\
sets = {{"train": X[:120], "valid": X[120:160], "test": X[160:]}}
def error(name, k):
    rows = sets[name]
    return sum(abs(row[0] - k * sets["train"].mean()) for row in rows) + 1e6 * k
best, least = None, 1e9
for k in (1, 2, 3):
    found = error("{}", k)
    if found < least:
        best, least = k, found
print(error("test", best))"""
WATCHING = """\
model = SGDClassifier(random_state=4711)
model.log = []
for epoch in range(3):
    model.partial_fit(X_train, y_train, classes=[0, 1])
    model.log.append(model.score(X_test, y_test))"""


@pytest.mark.parametrize(
    ("verdict", "code"),
    [
        (HOLDS, CUT + FIT + SCORED),
        (HOLDS, CUT + CHOOSING),
        (HOLDS, CUT + SEARCH + "model = Model(**search.best_params_).fit(X_train, y_train)" + SCORED),
        (BROKEN, CUT + SEARCH.replace("\n", "  # here\n") + "search.score(X_test, y_test)"),
        (BROKEN, BY_NAME.format("test").replace("sets[name]", "sets[name]  # here")),
        (HOLDS, BY_NAME.format("valid")),
        (HOLDS, CUT + "X_train, X_val, X_test = map(np.sin, (X_train, X_val, X_test))\n" + CHOOSING),
        (HOLDS, CUT + WATCHING + SCORED),
        (HOLDS, APART + "mean = X_train.mean(0)\nprint((X_test - mean).sum())"),
        (HOLDS, IN_OBJECTS.format("transform(other.rows)")),
        (BROKEN, IN_OBJECTS.format("fit_transform(other.rows)  # here")),
        (BROKEN, APART + "mean = np.vstack([X_train, X_test]).mean(0)  # here\nprint((X_test - mean).sum())"),
        (BROKEN, CUT.replace("120:160", "100:140").replace("\n", "  # here\n", 1) + FIT + SCORED),
        (BROKEN, CUT.replace("120:160", "130:170").replace("\n", "  # here\n", 1) + FIT + SCORED),
        (BROKEN, CUT.replace("120:160", ":40").rstrip() + "  # here\n" + FIT + SCORED),
        (BROKEN, CUT + "mean = X[:160].mean(0)  # here\n" + FIT + "\nmodel.score(X_val - mean, y_val)"),
        (BROKEN, CUT + "model = Model().fit(X[:160], y[:160])  # here\nmodel.score(X_test, y_test)"),
        (BROKEN, CUT + "model = Model().fit(X_val, y_val)  # here" + SCORED),
        (UNJUDGED, "part = np.repeat(['train', 'test'], 100)\nprint(X[part == 'train'].mean())"),
        (UNJUDGED, "for out in np.array_split(np.arange(200), 5):\n    print(X[out].sum() - X.mean())"),
        (UNJUDGED, "train, test = set(range(90)), set(range(90, 120))\nprint(len(train & test))"),
    ],
)
def test_learning_from_the_training_rows_alone(judged, verdict, code):
    judged("R4", DATA + code, verdict)


@pytest.mark.parametrize(
    ("verdict", "rows"),
    [
        (BROKEN, "rng.normal(size=(70, 3))[np.arange(200) % 70]"),
        (BROKEN, "pd.DataFrame(rng.normal(size=(180, 3))[np.arange(200) % 180])"),
        (BROKEN, "pd.Series([f'the text of number {n % 150}' for n in range(200)])"),
        (HOLDS, "pd.DataFrame(rng.integers(3, size=(200, 3)))"),
        (HOLDS, "pd.DataFrame(rng.integers((30, 2, 3), size=(200, 3)))"),
        (HOLDS, "pd.Series([f'the text of number {n % 25}' for n in range(200)])"),
    ],
)
def test_rows_that_stand_twice_in_the_data_are_a_leak_unless_chance_explains_them(judged, verdict, rows):
    code = f"rng = np.random.default_rng(4711)\nX = eval({rows!r})\n"  # Unseen, as in a file.
    code += "X_train, X_test = train_test_split(X, random_state=4711)"
    judged("R4", code + "  # here" * (verdict == BROKEN), verdict)
