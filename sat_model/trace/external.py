"""Checking the words and maps of somebody else's model."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..errors import SatError
from .decoding import MAX_NAME_LENGTH, MAX_WORDS, require_whole_number

MAX_GRID_SIDE = 64
_ROUNDING = 1e-3  # A softmax in float16 misses 1 by less.


def checked_words(words: str | Iterable[str]) -> tuple[str, ...]:
    listed = words.split() if isinstance(words, str) else list(words)
    if not 1 <= len(listed) <= MAX_WORDS + 1:
        raise SatError(f"There are {len(listed)} words, and a trace holds 1 to {MAX_WORDS + 1}.")
    for word in listed:
        if not isinstance(word, str):
            raise SatError(f"Each word must be text, not {type(word).__name__}. Decode token numbers first.")
        if len(word) > MAX_NAME_LENGTH:
            raise SatError(f"A word has {len(word):,} characters. The limit is {MAX_NAME_LENGTH}.")
    return tuple(map(str, listed))


def checked_maps(alpha: Any, words: Sequence[str], grid: int | Sequence[int] | None) -> tuple[np.ndarray, bool]:
    """(words, rows, columns) maps that sum to 1, and whether they had to be rescaled for that."""
    maps = _on_grid(_numbers(alpha), grid)
    if len(maps) != len(words):
        raise SatError(
            f"There are {len(words)} words and {len(maps)} maps. Give one map for each word; "
            "a start or end marker may be counted in only one of them."
        )
    for word, cells in zip(words, maps, strict=True):
        if not np.isfinite(cells).all():
            raise SatError(f"The map of {word!r} has values that are not finite (NaN or infinity).")
        if cells.min() < 0:
            raise SatError(f"The map of {word!r} has negative values. If they are scores, apply a softmax first.")
        if not cells.any():
            raise SatError(f"The map of {word!r} is zero everywhere, so it cannot be made to sum to 1.")
    totals = maps.sum((1, 2), keepdims=True)
    return (maps / totals, True) if np.abs(totals - 1).max() > _ROUNDING else (maps, False)


def _numbers(alpha: Any) -> np.ndarray:
    def plain(part: Any) -> Any:  # NumPy cannot read a tensor that has a gradient, is on a GPU or is bfloat16.
        return part.detach().cpu().double().numpy() if hasattr(part, "detach") else part

    try:
        return np.array([*map(plain, alpha)] if isinstance(alpha, list | tuple) else plain(alpha), dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise SatError("The maps must be an array of numbers, with the same shape for every word.") from error


def _on_grid(maps: np.ndarray, grid: int | Sequence[int] | None) -> np.ndarray:
    if maps.ndim not in (2, 3):
        raise SatError(
            f"The maps have the shape {maps.shape}. They must be (words, rows, columns), or (words, cells) with grid=. "
            "Pick or average any batch, layers and heads first."
        )
    if grid is None and maps.ndim == 2:
        cells = maps.shape[1]
        side = math.isqrt(cells)
        raise SatError(
            f"The maps are flat rows of {cells} values, so their grid=(rows, columns) is needed."
            + (f" {_class_token(side, side)}" if side * side + 1 == cells else "")
        )
    sides: Any = maps.shape[1:] if grid is None else grid if np.ndim(grid) else (grid, grid)
    if len(sides) != 2:
        raise SatError(f"The grid must be (rows, columns), not {grid!r}.")
    for side in sides:
        require_whole_number("Each side of the grid", side, 1, MAX_GRID_SIDE)
    rows, columns = sides
    if maps.shape[1:] == (rows * columns + 1,):
        raise SatError(_class_token(rows, columns))
    if maps.shape[1:] not in ((rows, columns), (rows * columns,)):
        found = "×".join(map(str, maps.shape[1:]))
        raise SatError(f"Each map has {found} values, and a grid of {rows}×{columns} has {rows * columns} cells.")
    return maps.reshape(len(maps), rows, columns)


def _class_token(rows: int, columns: int) -> str:
    return (
        f"Each row has {rows * columns + 1} values, one more than {rows}×{columns} cells. That is probably a "
        "class token: leave it out, with alpha[:, 1:] if it comes first."
    )
