"""Packs import `read_toml` from here."""

from ..course.toml import read_toml

__all__ = ["read_toml"]
