"""Which files are lessons, and which ledger belongs to each."""
