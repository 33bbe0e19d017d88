"""Copies of a model taken while it trains, for seeing attention form."""

from pathlib import Path

import numpy as np

from ..catalog import SUFFIX

FOLDER = "snapshots"
_FIRST_SHARE = 1 / 300  # Before this much of a run, the rate is still too low for anything to change.


def snapshot_steps(count: int, total_steps: int) -> set[int]:
    """Step 0, and then steps that are evenly spaced on a log scale up to the last."""
    if count < 1:
        return set()
    return {0, *np.geomspace(total_steps, max(1, total_steps * _FIRST_SHARE), count - 1).round().astype(int).tolist()}


def snapshot_path(out: Path, step: int) -> Path:
    return out / FOLDER / f"step-{step:07}{SUFFIX}"
