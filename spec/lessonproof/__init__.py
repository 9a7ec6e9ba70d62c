"""The checker. It knows no course: a pack, found by entry point, supplies one."""
