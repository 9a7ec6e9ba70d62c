"""Watches a lesson from inside its process: its variables, its sets of rows, and what it fits."""
