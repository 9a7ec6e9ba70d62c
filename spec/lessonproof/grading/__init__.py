"""Grading an implementation: the checks run here, and the code under test in a confined child."""
