"""A released import path. The code is in `course`."""
