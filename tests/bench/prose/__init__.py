"""Measures the prose check on lessons that know the truth of their own numbers."""
