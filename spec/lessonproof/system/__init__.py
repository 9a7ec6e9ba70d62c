"""Plumbing: errors, safe reads and writes, child processes."""
