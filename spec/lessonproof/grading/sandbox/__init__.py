"""Confinement, the child that holds a submission, and the wire to it."""
