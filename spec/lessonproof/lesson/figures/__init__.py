"""The figures that a lesson prints and holds, then and now: pure functions of text and values."""
