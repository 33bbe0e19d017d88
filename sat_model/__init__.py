"""Show, Attend and Tell (Xu et al., 2015): a captioner that records where it looks.

captioner = sat_model.load()
trace = captioner.caption("photo.jpg")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .catalog import ModelInfo, find_checkpoints
from .errors import CheckpointError, DataError, EncoderError, PhotoError, SatError
from .trace import CaptionTrace

if TYPE_CHECKING:
    from .captioner import Captioner
    from .experiments import random_region
    from .huggingface.maps import from_transformers, rank_heads
    from .loading import compare, load

__all__ = [
    "CaptionTrace",
    "Captioner",
    "CheckpointError",
    "DataError",
    "EncoderError",
    "ModelInfo",
    "PhotoError",
    "SatError",
    "compare",
    "find_checkpoints",
    "from_transformers",
    "load",
    "random_region",
    "rank_heads",
]

# These import torch, which takes seconds. The page is up before it needs them.
_ON_FIRST_USE = {
    "Captioner": "captioner",
    "compare": "loading",
    "load": "loading",
    "from_transformers": "huggingface.maps",
    "rank_heads": "huggingface.maps",
    "random_region": "experiments",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_ON_FIRST_USE[name]}", __name__), name)
