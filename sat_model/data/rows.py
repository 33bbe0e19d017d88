"""What every layout of captions is read into, and the names that people give to its parts."""

import ast
import json
import os
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from ..errors import DataError
from ..photos import SUFFIXES
from ..vocab import tokenize

SPLITS = ("train", "val", "test")
SPLIT_NAMES = {
    **dict.fromkeys(("training", "restval", "train"), "train"),
    **dict.fromkeys(("dev", "valid", "validation", "val"), "val"),
    **dict.fromkeys(("testing", "test"), "test"),
}
# A whole word, such as "val", "minival" or "trainset", and never the end of "festival" or "latest".
_SPLIT_WORD = re.compile(
    rf"(?:mini|my|sub|pre|coco|captions?)?({'|'.join(SPLIT_NAMES)})"
    r"(?:set|data|split|images|captions?|val|dev|minus.*)?"
)
_IMAGE_NAMES = ("image", "imagename", "filename", "file", "photo", "imagepath", "imagefile", "path", "img", "imageid")
_CAPTION_NAMES = ("caption", "captions", "comment", "text", "sentence", "description")
_SPLIT_COLUMN_NAMES = ("split", "set", "subset", "partition", "datasplit", "splitname")
_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\"""")
_LIST = re.compile(rf"[\[(]\s*(?:(?:{_STRING.pattern})[\s,]*)+[\])]")  # NumPy prints a list without commas.
_NESTED = re.compile(r"""\{\s*["']|\[\s*[\[{]\s*["']""")


class Row(NamedTuple):
    image: str
    caption: str
    split: str | None


class Columns(NamedTuple):
    image: int | None
    captions: tuple[int, ...]
    split: int | None


def read_text(file: Path) -> str:
    try:
        text, _ = webencodings.decode(file.read_bytes(), "utf-8", errors="strict")  # UTF-16 too, by its mark
    except OSError as error:
        raise DataError(f"{file} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(f'{file}, line {line}: not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in Excel).') from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def in_full(path: Path) -> Path:
    """Unlike `resolve`, this keeps the name of a link, such as train/ → ../store."""
    return Path(os.path.normpath(path.absolute()))


def split_named(name: str, where: str) -> str:
    if name.lower() not in SPLIT_NAMES:
        raise DataError(f"{where}: the split is {name!r}, not train, val or test.")
    return SPLIT_NAMES[name.lower()]


def words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name.replace("test-dev", "test"))]


def split_in(name: str) -> str | None:
    """The split that a word in a file's or folder's name stands for."""
    found = {SPLIT_NAMES[match[1]] for word in words_in(name) if (match := _SPLIT_WORD.fullmatch(word))}
    return next((split for split in SPLITS if split in found), None)


def names_a_photo(cell: str) -> bool:
    stem, _, suffix = image_name(cell.strip().strip('"')).rpartition(".")
    return bool(stem) and f".{suffix.lower()}" in SUFFIXES


def image_name(cell: str) -> str:
    return re.sub(r"#\d+$", "", cell)  # Flickr numbers its captions: photo.jpg#0


@lru_cache
def find_columns(header: tuple[str, ...], with_photos: tuple[int, ...] = ()) -> Columns:
    """Captions may fill several columns of one name, such as caption, caption_2 and caption_3.

    If no column has a usual name for photos, it is the one column `with_photos` in it.
    """
    names = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    unnumbered = [name.rstrip("0123456789") for name in names]
    known = _CAPTION_NAMES + ("title",) * (len(names) == 2)  # OpenCLIP's name; among more columns it may be a title
    caption = next((name for name in known if name in unnumbered), None)
    image, split = (
        next((names.index(name) for name in accepted if name in names), None)
        for accepted in (_IMAGE_NAMES, _SPLIT_COLUMN_NAMES)
    )
    if image is None and len(with_photos) == 1:
        image = with_photos[0]
    return Columns(image, tuple(n for n, name in enumerate(unnumbered) if name == caption and n != image), split)


def photo_cells(cells: Sequence[Any]) -> tuple[int, ...]:
    return tuple(number for number, cell in enumerate(cells) if isinstance(cell, str) and names_a_photo(cell))


def captions_in(value: Any, where: str) -> list[str]:
    """The captions in a cell or a JSON value: a text, a list, a record such as {"text": […]}, or these as printed."""
    if isinstance(value, str) and (_LIST.fullmatch(value) or _NESTED.match(value)):
        value = _parsed(value, where)
    if value is None or isinstance(value, str):
        return [value or ""]
    if isinstance(value, dict) and (columns := find_columns(tuple(map(str, value))).captions):
        return [text for column in columns for text in captions_in(list(value.values())[column], where)]
    if not isinstance(value, list):
        raise DataError(f"{where}: a caption must be text, or a list of texts, not {str(value)[:60]}.")
    if all(isinstance(text, str) and _is_token(text) for text in value):
        return [" ".join(value)]  # one caption that was already split into words
    return [text for part in value for text in captions_in(part, where)]


def _parsed(cell: str, where: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about escapes that Python lacks
            if _LIST.fullmatch(cell):
                return [ast.literal_eval(string) for string in _STRING.findall(cell)]
            return ast.literal_eval(cell)
    except (SyntaxError, ValueError, TypeError) as error:
        raise DataError(f"{where}: {cell[:60]} is neither a caption nor a whole list of them.") from error


def _is_token(text: str) -> bool:
    return len(tokenize(text)) <= 1 or (text.isascii() and " " not in text)
