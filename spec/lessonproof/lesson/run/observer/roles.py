"""What a variable's name says of its set, in English or Turkish."""

import re

WORDS = {
    "train": r"tr|trn|train\w*|e[gğ]t|e[gğ]itim\w*",
    "validation": r"va|val|valid|validation|dev|do[gğ]|do[gğ]rulama\w*",
    "test": r"te|tst|test\w*|holdout|held|s[iı]n|s[iı]nama\w*",
}


def role_in(name: str) -> str | None:
    """`X_test`, `Xtest` and `testRows` all name the test set."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\b[Xxy](?=t[er]|va)", r"\g<0> ", name)
    words = re.findall(r"[^\W\d_]+", spaced.replace("İ", "i").lower())
    for role, pattern in WORDS.items():
        if any(re.fullmatch(pattern, word) for word in words):
            return role
    return None
