"""What the steps of a check hand each other: a lesson, its sentences and its findings."""
