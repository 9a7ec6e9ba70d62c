"""Running a lesson's code."""
