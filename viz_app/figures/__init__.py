"""Traces as files: matplotlib figures, GIFs, JSON and HTML."""
