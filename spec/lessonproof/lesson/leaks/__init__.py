"""The course's rules, held against a lesson: its sets, and what may learn from them."""
