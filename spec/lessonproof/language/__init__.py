"""Numerals, number words and messages: pure functions of text."""
