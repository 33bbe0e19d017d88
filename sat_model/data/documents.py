"""Captions in JSON: COCO's, Karpathy's, one record for each photo, or a map from photos to their captions."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import DataError
from .rows import (
    SPLIT_NAMES,
    Row,
    captions_in,
    find_columns,
    names_a_photo,
    photo_cells,
    read_text,
    split_in,
    split_named,
)

_EXPECTED = (
    'Expected COCO\'s or Karpathy\'s captions, records like {"image": "dog.jpg", "caption": "a dog"}, '
    'or a map like {"dog.jpg": ["a dog"]}.'
)
_NOT_SPACE = re.compile(r"\S")


def read_json(file: Path) -> Iterator[Row]:
    documents = list(_parse(file))
    try:
        yield from _rows(documents[0] if len(documents) == 1 else documents, file)
    except KeyError as error:
        raise DataError(f"{file} has an entry without {error}. {_EXPECTED}") from error
    except (TypeError, AttributeError) as error:
        raise DataError(f"{file} is not laid out as captions. {_EXPECTED}") from error


def _parse(file: Path) -> Iterator[Any]:
    """The file's one document, or that on each of its lines."""
    text, end, decoder = read_text(file), 0, json.JSONDecoder()
    try:
        while next_one := _NOT_SPACE.search(text, end):
            document, end = decoder.raw_decode(text, next_one.start())
            yield document
    except json.JSONDecodeError as error:
        line = text.rstrip().count("\n", 0, error.pos) + 1
        raise DataError(f"{file}, line {line}: not valid JSON ({error.msg}).") from error


def _rows(document: Any, file: Path) -> Iterator[Row]:
    if isinstance(document, list):
        for number, record in enumerate(document, 1):
            yield from _record_rows(record, f"{file}, record {number}")
        return
    parts = {key: part for key, part in document.items() if isinstance(part, list | dict)}
    splits = [key for key in parts if key.lower() in SPLIT_NAMES]
    if "annotations" in document:
        yield from _coco_rows(document, file)
    elif "images" in document:
        yield from _karpathy_rows(document, file)
    elif len(splits) > len(parts) / 2:  # A map may well hold one photo called train.
        for key, part in parts.items():
            split = split_named(key, str(file))
            yield from (row._replace(split=split) for row in _rows(part, file))
    elif any(map(names_a_photo, document)) or len(parts) == len(document):
        for name, texts in document.items():
            yield from (Row(name, text, None) for text in captions_in(texts, f"{file}, {name}"))
    else:
        yield from _record_rows(document, str(file))


def _coco_rows(document: Any, file: Path) -> Iterator[Row]:
    split = split_in(file.stem)
    names = {image["id"]: image["file_name"] for image in document["images"]}
    for note in document["annotations"]:
        if not (note.get("is_rejected") or note.get("is_precanned")):  # VizWiz's spam, and its "too blurry to tell"
            name = names.get(note["image_id"], f"image {note['image_id']}")
            yield Row(name, (note["caption"] or "").strip(), split)


def _karpathy_rows(document: Any, file: Path) -> Iterator[Row]:
    for image in document["images"]:
        name = "/".join(filter(None, (image.get("filepath"), image["filename"])))
        for sentence in image["sentences"]:
            text = sentence.get("raw") or " ".join(sentence["tokens"])
            yield Row(name, text, split_named(image["split"], f"{file}, {name}"))


def _record_rows(record: Any, where: str) -> Iterator[Row]:
    values = list(record.values())
    columns = find_columns(tuple(record), photo_cells(values))
    if columns.image is None or not columns.captions or not isinstance(values[columns.image], str | int):
        raise DataError(f"{where}: its fields ({', '.join(record)}) do not give a photo and a caption. {_EXPECTED}")
    split = None if columns.split is None else split_named(str(values[columns.split]), where)
    texts = [text for column in columns.captions for text in captions_in(values[column], where) if text]
    return (Row(str(values[columns.image]), text, split) for text in texts or [""])
