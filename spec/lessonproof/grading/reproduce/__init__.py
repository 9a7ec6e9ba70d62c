"""From the calls of a failed check to a few lines that a student can rerun."""
