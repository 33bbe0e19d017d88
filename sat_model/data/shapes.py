"""A small made-up data set: coloured shapes, their captions, and boxes in the layout of Flickr30k Entities."""

import csv
import itertools
import shutil
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from ..errors import DataError

PHOTOS = 600
SIDE = 392
COLOURS = {
    "red": (215, 40, 40),
    "yellow": (240, 195, 20),
    "green": (40, 160, 70),
    "blue": (40, 90, 220),
    "purple": (150, 50, 180),
}
# Each outline's number of corners, their distances from the centre in turn, and the first one's angle from the top.
_OUTLINES = {
    "circle": (90, [0.85], 0),
    "square": (4, [1.0], 45),
    "triangle": (3, [1.0], 0),
    "star": (10, [1, 0.45], 0),
}
_RADII = (52, 68)
_LEFT_TO_RIGHT_GAP = 80  # between centres, so that the order of the shapes is never in doubt
_EXAMPLES = 6


class _Shape(NamedTuple):
    phrase: str
    colour: tuple[int, int, int]
    rows: np.ndarray
    columns: np.ndarray


def write_shapes(folder: Path, photos: int = PHOTOS, seed: int = 0) -> None:
    """Fill a new or empty folder. A tenth of the photos are for validation, and a tenth for testing."""
    if photos < 10 or seed < 0:
        raise DataError(f"The shapes need at least 10 photos and a seed of 0 or more, not {photos} and {seed}.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DataError(f"{folder} is not an empty folder. Choose a new one.")
    for part in ("images", "Sentences", "Annotations", "examples"):
        (folder / part).mkdir(parents=True)
    random, held, rows = np.random.default_rng(seed), photos // 10, [("image", "caption", "split")]
    for number, split in enumerate(["test"] * held + ["val"] * held + ["train"] * (photos - 2 * held)):
        name, shapes = f"{number:04}", _arrange(random)
        photo = folder / "images" / f"{name}.png"
        _paint(shapes, random).save(photo)
        if split == "test" and number < _EXAMPLES:
            shutil.copy(photo, folder / "examples")
        rows.append((f"images/{photo.name}", _sentence([shape.phrase for shape in shapes]), split))
        linked = [f"[/EN#{entity}/other {shape.phrase}]" for entity, shape in enumerate(shapes, 1)]
        (folder / "Sentences" / f"{name}.txt").write_text(_sentence(linked) + "\n", encoding="utf-8")
        _boxes(shapes).write(folder / "Annotations" / f"{name}.xml")
    with (folder / "captions.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def _arrange(random: np.random.Generator) -> list[_Shape]:
    """Two or three shapes of different colours that do not touch, from left to right."""
    from skimage import draw  # It is slow to import, and every command imports this module.

    count, margin = int(random.integers(2, 4)), _RADII[1]
    while True:
        centres = random.uniform(margin, SIDE - margin, (count, 2))
        centres = centres[centres[:, 1].argsort()]
        apart = all(np.hypot(*(a - b)) > 2 * margin for a, b in itertools.combinations(centres, 2))
        if apart and np.diff(centres[:, 1]).min() > _LEFT_TO_RIGHT_GAP:
            break
    shapes = []
    for (row, column), colour in zip(centres, random.choice(list(COLOURS), count, replace=False), strict=True):
        kind = random.choice(list(_OUTLINES))
        corners, distances, turn = _OUTLINES[kind]
        angles = np.radians(turn + np.arange(corners) * 360 / corners)
        reach = random.uniform(*_RADII) * np.resize(distances, corners)
        inside = draw.polygon(row - reach * np.cos(angles), column + reach * np.sin(angles), (SIDE, SIDE))
        shapes.append(_Shape(f"a {colour} {kind}", COLOURS[colour], *inside))
    return shapes


def _paint(shapes: list[_Shape], random: np.random.Generator) -> Image.Image:
    pixels = np.full((SIDE, SIDE, 3), random.integers(215, 250), dtype=np.uint8)
    for shape in shapes:
        pixels[shape.rows, shape.columns] = shape.colour
    return Image.fromarray(pixels)


def _sentence(phrases: list[str]) -> str:
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}"


def _boxes(shapes: list[_Shape]) -> ElementTree.ElementTree:
    def add(parent: ElementTree.Element, tag: str, **fields: int) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag)
        for name, value in fields.items():
            ElementTree.SubElement(element, name).text = str(value)
        return element

    root = ElementTree.Element("annotation")
    add(root, "size", width=SIDE, height=SIDE, depth=3)
    for entity, shape in enumerate(shapes, 1):
        x, y = shape.columns + 1, shape.rows + 1  # Entities counts pixels from 1.
        add(add(root, "object", name=entity), "bndbox", xmin=x.min(), ymin=y.min(), xmax=x.max(), ymax=y.max())
    return ElementTree.ElementTree(root)
