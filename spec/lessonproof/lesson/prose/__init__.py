"""The numbers and claims of the prose."""
