"""Scores for captions and for attention."""
