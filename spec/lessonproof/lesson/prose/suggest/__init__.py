"""Guesses what a number means. A guess is shown to the author, and never written."""
