"""Packs import `read_toml` from here."""

from ..pack.toml import read_toml

__all__ = ["read_toml"]
