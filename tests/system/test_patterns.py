"""`include` and `exclude` claim git's patterns, so git is the oracle."""

import itertools
import subprocess

from hypothesis import example, given, settings
from hypothesis import strategies as st

from lessonproof.system.patterns import Patterns

FILES = ["keep.md", "[1] intro.md", "1 intro.md", "!x.md"]
NAMES = [
    folder + file for folder, file in itertools.product(["", "drafts/", "a/drafts/", "drafts/a/"], FILES)
]
PARTS = st.sampled_from(
    ["drafts", "a", "*", "**", "*.md", "keep.md", "k??p.*", r"\[1\] intro.md", "[1] *", r"\!x.md"]
)
PATTERNS = st.tuples(
    st.sampled_from(["", "!", "/", "!/"]),
    st.lists(PARTS, min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "", "/"]),
).map("".join)


def test_a_file_is_matched_if_git_would_ignore_it(tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    for name in NAMES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()

    @settings(max_examples=300, derandomize=True, deadline=None, database=None)
    @given(st.lists(PATTERNS, min_size=1, max_size=3))
    @example(["drafts/", "!drafts/keep.md"])
    @example(["drafts/**", "!drafts/keep.md"])
    def agrees(patterns):
        (tmp_path / ".git/info/exclude").write_text("\n".join(patterns))
        command = ["git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard"]
        ignored = subprocess.check_output(command, cwd=tmp_path, text=True).split("\0")[:-1]
        assert sorted(filter(Patterns(patterns).match, NAMES)) == sorted(ignored)

    agrees()


def test_a_path_may_be_typed_as_on_windows():
    assert all(Patterns([one]).match("week1/a.md") for one in (r"week1\a.md", r".\week1\*.md"))
