"""What runs in a lesson's own process. It uses the standard library only, as that may be another Python."""
