"""Writing a fix into a lesson and its ledger."""
