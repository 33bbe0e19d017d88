"""The fast paths, and the checks that admit them. `model.py` stays the one definition."""
