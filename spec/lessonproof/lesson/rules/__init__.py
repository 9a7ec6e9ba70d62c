"""The rules of a course, held against each lesson: what its code does, and what its prose says they are."""
