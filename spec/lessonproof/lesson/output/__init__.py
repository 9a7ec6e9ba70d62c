"""What a lesson shows, against what its code gives."""
