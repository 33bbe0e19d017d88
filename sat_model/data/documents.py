"""Captions in JSON: COCO's, Karpathy's, one record for each photo, or a map from photos to their captions."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import DataError
from .rows import Row, captions_in, find_columns, names_a_photo, photo_cells, read_text, split_in, split_named

_EXPECTED = (
    'Expected COCO\'s or Karpathy\'s captions, records like {"image": "dog.jpg", "caption": "a dog"}, '
    'or a map like {"dog.jpg": ["a dog"]}.'
)


def read_json(file: Path) -> Iterator[Row]:
    document = _parse(file)
    try:
        if isinstance(document, list):
            for number, record in enumerate(document, 1):
                yield from _record_rows(record, f"{file}, record {number}")
        elif "annotations" in document:
            yield from _coco_rows(document, file)
        elif "images" in document:
            yield from _karpathy_rows(document, file)
        elif any(map(names_a_photo, document)) or all(isinstance(texts, list | dict) for texts in document.values()):
            for name, texts in document.items():
                yield from (Row(name, text, None) for text in captions_in(texts, f"{file}, {name}"))
        else:
            yield from _record_rows(document, str(file))
    except KeyError as error:
        raise DataError(f"{file} has an entry without {error}. {_EXPECTED}") from error
    except (TypeError, AttributeError) as error:
        raise DataError(f"{file} is not laid out as captions. {_EXPECTED}") from error


def _parse(file: Path) -> Any:
    """One document, or a list of them if there is one on each line."""
    text, line = read_text(file), 0
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
        records = []
        for line, record in enumerate(text.split("\n")):  # noqa: B007 (the error names the line)
            records += [json.loads(record)] if record.strip() else []
        return records
    except json.JSONDecodeError as error:
        raise DataError(f"{file}, line {line + error.lineno}: not valid JSON ({error.msg}).") from error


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
