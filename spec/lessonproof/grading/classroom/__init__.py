"""LMS downloads, stored grades, and many submissions at once."""
