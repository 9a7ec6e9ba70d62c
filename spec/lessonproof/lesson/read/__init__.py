"""From a file to a lesson, and from edits back to a file."""
