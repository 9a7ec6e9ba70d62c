"""Checking a lesson. `check.py` has the steps, and each step has a folder."""
