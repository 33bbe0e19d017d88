"""Checking the maps of somebody else's model, and laying them over the whole photo."""

import math
import operator
import warnings
from typing import Any

import numpy as np
from PIL import Image

from ..errors import SatError
from ..photos import Photo
from ..photos.headers import open_header
from ..photos.pixels import upright_turn

Box = tuple[float, float, float, float]  # left, top, right and bottom
MAX_GRID_SIDE = 64
ROUNDING = 1e-3  # A softmax in float16 misses 1 by less.
_CALLER = 4  # the stack level of the line that called `from_maps`


def numbers(values: Any, what: str) -> np.ndarray:
    def plain(part: Any) -> Any:  # NumPy cannot read a tensor that has a gradient, is on a GPU or is bfloat16.
        if isinstance(part, list | tuple):
            return [*map(plain, part)]
        return part.detach().cpu().double().numpy() if hasattr(part, "detach") else part

    try:
        return np.array(plain(values), dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise SatError(f"{what} must be an array of numbers, with the same shape in every part.") from error


def checked_box(box: Any, size: tuple[int, int]) -> Box:
    """The box as shares of the photo's width and height. An edge within 0.5% of the photo's is taken to be that."""
    edges = numbers((0, 0, *size) if box is None else box, "`box`")
    if edges.shape == (4,) and np.isfinite(edges).all():
        shares = edges / (*size, *size)
        left, top, right, bottom = np.where(np.abs(shares - (0, 0, 1, 1)) < 0.005, (0, 0, 1, 1), shares).tolist()
        if min((min(right, 1) - max(left, 0)) * size[0], (min(bottom, 1) - max(top, 0)) * size[1]) > 1 or box is None:
            return left, top, right, bottom
    raise SatError(f"`box` is (left, top, right, bottom) in pixels, and must overlap the photo of {size}, not {box!r}.")


def checked_maps(alpha: Any, count: int, grid: Any, aspect: float) -> np.ndarray:
    """(count, rows, columns), for a picture whose width is `aspect` times its height."""
    maps = numbers(alpha, "The maps")
    while maps.ndim > 2 and len(maps) == 1 != count:  # a batch of one
        maps = maps[0]
    if maps.ndim and len(maps) != count:
        raise SatError(
            f"There are {count} words and {len(maps)} maps, in an array of {maps.shape}. Give one map for each word; "
            "a start or end marker may be counted in only one of them."
        )
    shape = tuple(side for side in maps.shape[1:] if side != 1)
    if maps.ndim < 2 or len(shape) > 2 or not maps.size:
        raise SatError(
            f"The maps have the shape {maps.shape}. They must be (words, rows, columns), or (words, cells) with grid=. "
            "Pick or average any batch, layers and heads first."
        )
    rows, columns = _own_grid(maps, shape, aspect) if grid is None else _given_grid(grid, shape, aspect)
    return maps.reshape(count, rows, columns)


def _own_grid(maps: np.ndarray, shape: tuple[int, ...], aspect: float) -> tuple[int, int]:
    """A grid is square or shaped like the picture. Any other pair of axes is more often heads and cells."""
    rows, columns = maps.shape[1:] if maps.ndim == 3 else shape if len(shape) == 2 else (1, math.prod(shape))
    misfit = 1 if rows == columns else _ratio(columns / rows, aspect)
    each_row_is_a_map = rows != columns and np.allclose(maps.reshape(-1, columns).sum(1), 1, atol=10 * ROUNDING)
    if len(shape) < 2 and (maps.ndim != 3 or misfit > 2):
        cells = rows * columns
        side = math.isqrt(cells)
        raise SatError(
            f"The maps are flat rows of {cells} values, so their grid=(rows, columns) is needed."
            + f" {_class_token(side, side)}" * (side * side + 1 == cells)
        )
    doubt = (
        f"Each word has {rows}×{columns} values, which do not look like a grid over this photo. If they are heads × "
        f"cells, pick or average the heads. If rows and columns are swapped, transpose them. If they are right, say "
        f"grid=({rows}, {columns})."
    )
    if misfit > 2 or (each_row_is_a_map and rows > 1):
        raise SatError(doubt)
    square_of_cells = columns - math.isqrt(columns) ** 2 <= 1  # perhaps with a class token
    if misfit > 1.25 and (square_of_cells or _on_its_side(rows, columns, aspect)):
        warnings.warn(doubt, stacklevel=_CALLER)
    return rows, columns


def _given_grid(grid: Any, shape: tuple[int, ...], aspect: float) -> tuple[int, int]:
    try:
        rows, columns = map(operator.index, grid if isinstance(grid, list | tuple) or np.ndim(grid) else (grid, grid))
    except (TypeError, ValueError):
        rows = columns = 0
    if min(rows, columns) < 1:
        raise SatError(f"The grid must be (rows, columns) in whole numbers, not {grid!r}.")
    if shape == (rows * columns + 1,):
        raise SatError(_class_token(rows, columns))
    if math.prod(shape) != rows * columns or (len(shape) == 2 and shape != (rows, columns)):
        raise SatError(
            f"Each map has {'×'.join(map(str, shape))} values, and a grid of {rows}×{columns} has "
            f"{rows * columns} cells."
            + " Pick or average any layers and heads first."
            * (shape[1:] == (rows * columns,))
        )
    if _on_its_side(rows, columns, aspect):
        warnings.warn(
            f"A grid of {rows} rows and {columns} columns has the photo's shape turned on its side, so they "
            "may be swapped. It is grid=(rows, columns), and not (width, height).",
            stacklevel=_CALLER,
        )
    return rows, columns


def _on_its_side(rows: int, columns: int, aspect: float) -> bool:
    return _ratio(rows / columns, aspect) < min(1.15, _ratio(columns / rows, aspect) / 1.15)


def _ratio(one: float, other: float) -> float:
    return max(one / other, other / one)


def _class_token(rows: int, columns: int) -> str:
    return (
        f"Each row has {rows * columns + 1} values, one more than {rows}×{columns} cells. That is probably a "
        "class token: leave it out, with alpha[:, 1:] if it comes first."
    )


def require_weights(word: str, cells: np.ndarray) -> None:
    if not np.isfinite(cells).all():
        raise SatError(f"The map of {word!r} has values that are not finite (NaN or infinity).")
    if cells.min() < 0:
        raise SatError(
            f"The map of {word!r} has negative values. For attributions, give the positive part, alpha.clip(0), or the "
            "absolute value, abs(alpha). For attention scores, apply a softmax first."
        )


def over_photo(maps: np.ndarray, box: Box) -> np.ndarray:
    """The maps on a grid that covers the whole photo and is not too fine. Each cell gets the weight that lies on it."""
    left, top, right, bottom = box
    return _overlaps(maps.shape[1], top, bottom) @ maps @ _overlaps(maps.shape[2], left, right).T


def _overlaps(cells: int, start: float, end: float) -> np.ndarray:
    """(new cells, cells): the share of each cell, from `start` to `end` along the photo, that lies in each new one."""
    fitting = cells / (end - start)
    if max(abs(edge * fitting - round(edge * fitting)) for edge in (start, 1)) > 0.1:
        fitting *= 2  # The model's cells would straddle the new ones, and halves blur them less.
    new, old = np.linspace(0, 1, min(max(round(fitting), 1), MAX_GRID_SIDE) + 1), np.linspace(start, end, cells + 1)
    return (np.minimum(new[1:, None], old[1:]) - np.maximum(new[:-1, None], old[:-1])).clip(0) / np.diff(old)


def stored_turn(source: Any, photo: Photo) -> Image.Transpose | None:
    """The EXIF turn of a PIL image, whose pixels a model is given as they are stored. Of a file, that is not known."""
    if isinstance(photo.content, bytes) and upright_turn(open_header(photo.content, photo.name)) is not None:
        warnings.warn(
            f"{photo.name} is turned by its EXIF orientation, and the maps are taken to lie on the upright photo. If "
            "the model saw it as stored, pass the PIL image that the model was given.",
            stacklevel=_CALLER - 1,
        )
    return upright_turn(source) if isinstance(source, Image.Image) else None


def turned(maps: np.ndarray, turn: Image.Transpose | None) -> np.ndarray:
    if turn is None:
        return maps
    return np.array([Image.fromarray(cells.astype(np.float32)).transpose(turn) for cells in maps])
