"""The kinds of finding. A course sets severities by them, and `docs/ci.md` says what each one means."""

FINDING_KINDS = (
    # Reading a lesson
    "unreadable",
    "fence",
    "include",
    "doctest-flag",
    # Running it
    "not-run",
    "crash",
    "stopped",
    "not-reached",
    "not-repeated",
    "exception-gone",
    "exception-reworded",
    # Its output
    "stale-output",
    "float-digits",
    "library-spelling",
    "reordered",
    "unsteady-output",
    "missing-output",
    "uncompared-output",
    "stale-picture",
    "no-output",
    "nothing-compared",
    # Its prose and its ledger
    "stale-number",
    "question",
    "no-source",
    "direction",
    "suffix",
    "claim",
    "erratum",
    "ledger-figure",
    "spare-entry",
    "orphan-ledger",
    # Its rules
    "broken-rule",
    "misstated-rule",
    "unknown-rule",
    "unjudged-rule",
    "unused-rule",
    "leak",
    "leaks-unchecked",
    "unrecorded",
    "other",
)
