"""What every layout of captions is read into, and the names that people give to its parts."""

import ast
import codecs
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import DataError
from ..vocab import tokenize

SPLITS = ("train", "val", "test")
_SPLIT_NAMES = {
    "training": "train",
    "restval": "train",
    "dev": "val",
    "valid": "val",
    "validation": "val",
    "testing": "test",
}
# A whole word, such as "val", "minival" or "trainset", and never the end of "festival" or "latest".
_SPLIT_WORD = re.compile(
    rf"(?:mini|my|sub|pre|coco|captions?)?({'|'.join([*_SPLIT_NAMES, *SPLITS])})"
    r"(?:set|data|split|images|captions?|val|dev|minus.*)?"
)
_IMAGE_NAMES = ("image", "imagename", "filename", "file", "photo", "imagepath", "imagefile", "path", "img", "imageid")
_CAPTION_NAMES = ("caption", "captions", "comment", "text", "sentence", "description")
_SPLIT_COLUMN_NAMES = ("split", "set", "subset")
_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\"""")
_LIST = re.compile(rf"[\[(]\s*(?:(?:{_STRING.pattern})[\s,]*)+[\])]")  # NumPy prints a list without commas.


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


def split_in(name: str) -> str | None:
    """The split that a word in a file's or folder's name stands for."""
    words = (word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name.replace("test-dev", "test")))
    found = {_SPLIT_NAMES.get(match[1], match[1]) for word in words if (match := _SPLIT_WORD.fullmatch(word))}
    return next((split for split in SPLITS if split in found), None)


def find_columns(header: Sequence[str]) -> Columns:
    """Captions may fill several columns of one name, such as caption, caption_2 and caption_3."""
    names = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    unnumbered = [name.rstrip("0123456789") for name in names]
    caption = next((name for known in (names, unnumbered) for name in _CAPTION_NAMES if name in known), None)
    image, split = (
        next((names.index(name) for name in accepted if name in names), None)
        for accepted in (_IMAGE_NAMES, _SPLIT_COLUMN_NAMES)
    )
    return Columns(image, tuple(number for number, name in enumerate(unnumbered) if name == caption), split)


def captions_in(cell: str) -> list[str]:
    """A cell's caption, or its several if it holds a list as Python, NumPy or JSON prints one."""
    if not _LIST.fullmatch(cell):
        return [cell]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about JSON's escapes that Python lacks, such as \/
            return captions_in_list([ast.literal_eval(string) for string in _STRING.findall(cell)])
    except (SyntaxError, ValueError):
        return [string[1:-1] for string in _STRING.findall(cell)]


def captions_in_list(texts: list[str]) -> list[str]:
    """A list of single words is one caption that was already split into tokens."""
    return [" ".join(texts)] if all(len(tokenize(text)) <= 1 or _is_token(text) for text in texts) else texts


def _is_token(text: str) -> bool:
    return text.isascii() and " " not in text
