"""Traces a further run from inside its process: each value that it makes, and what from."""
