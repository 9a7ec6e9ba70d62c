"""A Moodle worksheet or a Canvas gradebook, and which of its cells get a grade."""
