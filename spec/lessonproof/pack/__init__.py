"""The schema of a course pack, its loader and lint, and the expressions of its ledgers."""
