"""Frozen encoders: a photo in, a 14×14 grid of feature vectors out."""

from ..grid import GRID
from .networks import (
    ENCODERS,
    FOLDER_VARIABLE,
    WEIGHTS_FILE,
    Encoder,
    EncoderSpec,
    PatchTokens,
    encoder_spec,
    find_weights,
)

__all__ = [
    "ENCODERS",
    "FOLDER_VARIABLE",
    "GRID",
    "WEIGHTS_FILE",
    "Encoder",
    "EncoderSpec",
    "PatchTokens",
    "encoder_spec",
    "find_weights",
]
