"""Frozen encoders: a photo in, a 14×14 grid of feature vectors out. The default is written out in `dinov2.py`."""

from .networks import Encoder

__all__ = ["Encoder"]
