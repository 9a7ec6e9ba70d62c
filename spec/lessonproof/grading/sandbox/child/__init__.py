"""What runs inside the confined child. Standard library only: these files are copied there."""
