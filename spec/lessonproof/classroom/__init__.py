"""Grading a class: who handed in what, marks by hand, and the record of earlier runs."""
