"""Watches scikit-learn, for fits that saw held-out rows."""
