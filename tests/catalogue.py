"""The right solutions and the catalogue of mistakes, for the tests and the benchmarks."""

import contextlib
import io
import tomllib
import zipfile
from functools import cache
from pathlib import Path

from lessonproof.grading.exam.grader import Grader
from lessonproof.grading.exam.terms import Terms
from lessonproof.grading.submission.unpack import Submission
from lessonproof.kit import Cases

HERE = Path(__file__).parent
SOLUTIONS = {path.stem: path for path in sorted(HERE.glob("solutions/*.py"))}
PLAIN = SOLUTIONS["plain"].read_text(encoding="utf-8")
MISTAKES = {
    mistake["id"]: mistake
    for mistake in tomllib.loads((HERE / "mistakes.toml").read_text(encoding="utf-8"))["mistake"]
}
cases_for = cache(Cases)


def edited(text, *edits):
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def with_mistake(name):
    return edited(PLAIN, *MISTAKES[name]["edits"])


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def grader(source, seed=1, **terms):
    submission = Submission("x", {"x.py": source if isinstance(source, bytes) else source.encode()})
    return contextlib.closing(Grader(submission, Terms(seed, **terms), cases_for(seed)))


def caught_by_own_rule(name, seed):
    """The first check of the mistake's own rule that it fails, if any."""
    mistake = MISTAKES[name]
    with grader(with_mistake(name), seed) as examiner:
        own = [check for rule, check in examiner.checks.values() if rule.id == mistake["rule"]]
        own.sort(key=lambda check: check.subject != mistake["name"])
        return next((check.id for check in own if examiner.outcome(check.id).status == "failed"), None)


def raises(source):
    """Whether a file of ours raises when it is run."""
    try:
        with contextlib.redirect_stdout(None):
            exec(source, {"__name__": "pasted"})
    except Exception:
        return True
    return False
