"""Whether model.py still computes a checkpoint's step, answered without torch for as long as that file is unchanged."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ..catalog import describe, is_shipped, read_header
from ..comparisons import ModelInfo
from ..errors import CheckpointError
from .files import model_source

# A later model.py that computes the same steps for the shipped models. If this is stale, the page only starts slower.
SAME_AS_SHIPPED = ""


def current_info(path: Path) -> ModelInfo:
    """`describe`, with `edited` found out."""
    info, record, source = describe(path), read_header(path)["step_record"], model_source()
    if record is None or source == record["source"] or (source == SAME_AS_SHIPPED and is_shipped(path)):
        return info
    return _as_loaded(path, info, source)


@lru_cache(maxsize=64)
def _as_loaded(path: Path, info: ModelInfo, source: str) -> ModelInfo:
    """`info` and `source` say for which weights and code the answer holds."""
    import torch

    from .checkpoint import load_checkpoint

    try:
        return load_checkpoint(path, torch.device("cpu")).info
    except CheckpointError:  # The edit may have added a weight. Whoever loads the model will say so.
        return replace(info, edited=True)
