"""From a student's files to one program."""
