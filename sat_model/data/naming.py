"""Photos with the words that count as naming what is in them. They are for scoring only."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..errors import DataError
from ..photos import open_photo
from ..vocab import tokenize
from .rows import read_text, split_named

PORTRAITS = {"portrait of a woman": "women", "portrait of a man": "men"}
_HALF = (112, 224)  # width and height


class Named(NamedTuple):
    photo: Path
    group: str  # "objects", "women" or "men"
    names: tuple[str, ...]


class Subjects(NamedTuple):
    photo: Path
    subjects: tuple[tuple[str, ...], ...]  # for each subject, its names


def read_names(folder: Path, split: str) -> list[Named]:
    """One split of `names.csv`, whose words are joined by |."""
    rows = _rows(folder / "names.csv", ("image", "label", "words"), split)
    return [Named(folder / image, PORTRAITS.get(label, "objects"), _names(words)) for image, label, words in rows]


def read_subjects(folder: Path, split: str) -> list[Subjects]:
    """One split of `subjects.csv`, where ; parts the subjects and | the words for one."""
    rows = _rows(folder / "subjects.csv", ("image", "subjects"), split)
    return [Subjects(folder / image, tuple(filter(None, map(_names, cell.split(";"))))) for image, cell in rows]


def side_by_side(photos: Sequence[Named], folder: Path) -> list[Subjects]:
    """Write pictures of two objects that share no name, each squeezed into one half. No photo is used twice."""
    objects = [photo for photo in photos if photo.group == "objects"]
    waiting = [objects[number] for number in np.random.default_rng(0).permutation(len(objects))]
    pictures: list[Subjects] = []
    while waiting:
        left = waiting.pop()
        if right := next((photo for photo in waiting if not set(photo.names) & set(left.names)), None):
            waiting.remove(right)
            halves = [np.asarray(open_photo(named.photo).decode().resize(_HALF)) for named in (left, right)]
            pictures.append(Subjects(folder / f"{len(pictures)}.png", (left.names, right.names)))
            Image.fromarray(np.hstack(halves)).save(pictures[-1].photo, compress_level=1)
    return pictures


def _rows(table: Path, columns: Sequence[str], split: str) -> list[list[str]]:
    try:
        rows = list(csv.DictReader(io.StringIO(read_text(table)), restval=""))
        return [[row[name] for name in columns] for row in rows if split_named(row["split"], str(table)) == split]
    except (KeyError, csv.Error) as error:
        raise DataError(f"{table} must be CSV with the columns {', '.join(columns)} and split.") from error


def _names(cell: str) -> tuple[str, ...]:
    return tuple(" ".join(words) for name in cell.split("|") if (words := tokenize(name)))
