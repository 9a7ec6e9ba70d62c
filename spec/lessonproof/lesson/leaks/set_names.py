"""What a variable's name says of its set, in English or Turkish."""

import re
from functools import cache

WORDS = {
    "train": r"tr|trn|train\w*|seen|past|e[gğ]t|e[gğ]itim\w*|ge[cç]mi[sş]",
    "validation": r"va|val|valid|validation|dev|do[gğ]|do[gğ]rulama\w*",
    "test": r"te|tst|test\w*|hold(out)?|held(out)?|unseen|future|s[iı]n|s[iı]nama\w*|gelecek",
}


@cache
def role_in(name: str) -> str | None:
    """`X_test`, `Xtest` and `testRows` all name the test set. `X_trainval` names no one set."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\b[Xxy](?=t[er]|va)|train(?=val)", r"\g<0> ", name)
    words = re.findall(r"[^\W\d_]+", spaced.replace("İ", "i").lower())
    roles = [role for role, pattern in WORDS.items() if any(re.fullmatch(pattern, word) for word in words)]
    return roles[0] if len(roles) == 1 else None
