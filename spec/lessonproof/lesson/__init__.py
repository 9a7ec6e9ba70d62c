"""Checking a lesson: read, run, compare the output, bind the prose, observe the rules."""
