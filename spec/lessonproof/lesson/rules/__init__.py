"""The course's rules and the seed, held against a lesson."""
