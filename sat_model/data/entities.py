"""Flickr30k Entities: sentences whose phrases are linked to boxes."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from ..errors import DataError
from ..grid import GRID
from ..vocab import tokenize
from .rows import read_text

_PHRASE = re.compile(r"\[/EN#(\d+)\S* ([^\]]*)\]")
_SAMPLES_PER_CELL = 16
_WHOLE_PHOTO = 0.98  # Boxes drawn round a whole photo miss its edges by a few pixels.


class Phrase(NamedTuple):
    words: slice
    inside: np.ndarray  # (L,) the share of each cell that lies in the phrase's boxes


class Sentence(NamedTuple):
    words: list[str]
    phrases: list[Phrase]


def read_sentences(folder: Path, photo: Path) -> list[Sentence]:
    """The photo's sentences that have a boxed phrase; none if the folder does not know the photo."""
    identifier = photo.stem.split("_")[0]
    text_file = folder / "Sentences" / f"{identifier}.txt"
    if not text_file.is_file():
        return []
    regions = _read_regions(folder / "Annotations" / f"{identifier}.xml")
    sentences = []
    for line in read_text(text_file).splitlines():
        before, *rest = _PHRASE.split(line)
        sentence = Sentence(tokenize(before), [])
        for entity, text, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            start, words = len(sentence.words), tokenize(text)
            if words and entity in regions:
                sentence.phrases.append(Phrase(slice(start, start + len(words)), regions[entity]))
            sentence.words.extend(words + tokenize(after))
        if sentence.phrases:
            sentences.append(sentence)
    return sentences


def _read_regions(file: Path) -> dict[str, np.ndarray]:
    side = GRID * _SAMPLES_PER_CELL
    unions: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((side, side), dtype=bool))
    try:
        root = ElementTree.parse(file).getroot()
        x_scale, y_scale = (side / float(root.findtext(f"size/{name}", "")) for name in ("width", "height"))
        for thing in root.iterfind("object[bndbox]"):
            left, top, right, bottom = (
                float(thing.findtext(f"bndbox/{edge}", "")) for edge in ("xmin", "ymin", "xmax", "ymax")
            )
            rows = slice(round(max(top - 1, 0) * y_scale), round(bottom * y_scale))  # Pixels count from 1.
            columns = slice(round(max(left - 1, 0) * x_scale), round(right * x_scale))
            for name in thing.iterfind("name"):
                unions[name.text or ""][rows, columns] = True
    except (OSError, ElementTree.ParseError, ValueError, ZeroDivisionError) as error:
        raise DataError(f"{file} is not a readable Entities annotation ({error}).") from error
    return {
        entity: union.reshape(GRID, _SAMPLES_PER_CELL, GRID, _SAMPLES_PER_CELL).mean((1, 3)).ravel()
        for entity, union in unions.items()
        if union.mean() < _WHOLE_PHOTO
    }
