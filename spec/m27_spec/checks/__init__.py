"""Checks of an `implementation`: the reference, or a student's. Each is listed under one rule."""
