"""Finds the numbers that a ledger lists, and writes answers into it."""
