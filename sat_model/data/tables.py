"""Tables of image and caption, as editors and spreadsheets save them."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePath
from typing import NamedTuple

from ..errors import DataError
from ..photos import SUFFIXES

SPLITS = ("train", "val", "test")
_SPLIT_NAMES = {
    "training": "train",
    "restval": "train",
    "dev": "val",
    "valid": "val",
    "validation": "val",
    "testing": "test",
}
_COLUMN_NAMES = {
    "image": ("image", "imagename", "filename", "file", "photo", "imagepath", "imagefile", "path", "img", "imageid"),
    "caption": ("caption", "captions", "comment", "text", "sentence", "description"),
    "split": ("split", "set", "subset"),
}
_SEPARATORS = "\t|;,"
_LINES_SEARCHED = 50


class Row(NamedTuple):
    image: str
    caption: str
    split: str | None


class _Layout(NamedTuple):
    separator: str
    first_line: int
    columns: dict[str, int]
    width: int


def read_text(file: Path) -> str:
    try:
        data = file.read_bytes()
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except OSError as error:
        raise DataError(f"{file} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DataError(f"{file}, line {line}: not UTF-8 text. Save the file as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def split_named(name: str, where: str) -> str:
    split = _SPLIT_NAMES.get(name.lower(), name.lower())
    if split not in SPLITS:
        raise DataError(f"{where}: the split is {name!r}, not train, val or test.")
    return split


def read_table(file: Path) -> Iterator[Row]:
    lines = io.StringIO(read_text(file)).readlines()
    layout = _find_layout(lines, file)
    columns = layout.columns
    for number, cells in _records(lines, layout, file):
        where = f"{file}, line {number}"
        while len(cells) > layout.width and not cells[-1]:
            cells.pop()
        if not any(cells) or _header_columns(cells) == columns:
            continue
        if len(cells) > layout.width:
            if columns["caption"] != layout.width - 1:
                raise DataError(f"{where}: {len(cells)} columns, not {layout.width}. Put the caption in quotes.")
            cells[layout.width - 1 :] = [" ".join(cells[layout.width - 1 :])]  # separators in a bare caption
        elif layout.separator == "|" and len(cells) == 2 and (match := re.match(r"(\d) +(.*)", cells[1])):
            cells[1:] = match.groups()  # One line of Flickr30k's results.csv lacks its second bar.
        if len(cells) <= max(columns.values()) or not cells[columns["image"]]:
            raise DataError(f"{where}: expected {', '.join(columns)}, separated by {layout.separator!r}.")
        split = split_named(cells[columns["split"]], where) if "split" in columns else None
        yield Row(_image_name(cells[columns["image"]]), cells[columns["caption"]], split)


def _records(lines: list[str], layout: _Layout, file: Path) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number and cells. A quoted caption may span lines, but not swallow a row."""
    number = layout.first_line
    while number < len(lines):
        try:
            following = (lines[index] for index in range(number, len(lines)))
            reader = csv.reader(following, delimiter=layout.separator, skipinitialspace=True)
            cells, used = next(reader), reader.line_num
        except csv.Error as error:
            raise DataError(f"{file}, line {number + 1}: a quote is never closed ({error}).") from error
        if any(_is_photo(cell) for line in lines[number + 1 : number + used] for cell in line.split(layout.separator)):
            if layout.separator in ",;":
                raise DataError(f"{file}, line {number + 1}: a quote is never closed.")
            cells, used = lines[number].split(layout.separator), 1  # Flickr's files have bare quotes.
        yield number + 1, [cell.strip() for cell in cells]
        number += used


def _find_layout(lines: list[str], file: Path) -> _Layout:
    """Go past titles and blank rows to the header, or to the first row that names a photo."""
    for number, line in enumerate(islice(lines, _LINES_SEARCHED)):
        for separator in _SEPARATORS:
            try:
                cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
            except csv.Error:
                continue
            while cells and not cells[-1]:
                cells.pop()
            columns = _header_columns(cells)
            if "image" in columns and "caption" in columns:
                return _Layout(separator, number + 1, columns, len(cells))
            if "image" in columns and len(cells) > 1 and not any(map(_is_photo, cells)):
                raise DataError(f"{file}, line {number + 1}: none of the columns ({', '.join(cells)}) is 'caption'.")
            if len(cells) >= 2 and _is_photo(cells[0]):
                if len(cells) > 2 and (cells[1].isdecimal() or cells[-1].lower() in SPLITS):
                    raise DataError(f"{file}, line {number + 1}: add a header that names these {len(cells)} columns.")
                return _Layout(separator, number, {"image": 0, "caption": 1}, 2)
    raise DataError(
        f"{file}, line 1: expected a header with 'image' and 'caption', or rows of a photo and its caption."
    )


def _header_columns(cells: list[str]) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
    columns = {}
    for role, accepted in _COLUMN_NAMES.items():
        if name := next((name for name in accepted if name in names), None):
            columns[role] = names.index(name)
    return columns


def _image_name(cell: str) -> str:
    return re.sub(r"#\d+$", "", cell)  # Flickr numbers its captions: photo.jpg#0


def _is_photo(cell: str) -> bool:
    return PurePath(_image_name(cell.strip().strip('"'))).suffix.lower() in SUFFIXES
