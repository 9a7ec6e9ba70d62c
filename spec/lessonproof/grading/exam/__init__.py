"""From checks to a grade."""
