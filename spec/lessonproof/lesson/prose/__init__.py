"""The numbers of the prose against the figures of the code."""
