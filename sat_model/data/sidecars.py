"""Captions in a text file beside each photo, and which file belongs to which photo."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import DataError
from .finding import plain_name
from .rows import captions_in, read_text

_TABLES = ("captions", "flickr8k.token")  # With .txt, these name a whole data set's captions.
_HEADING = re.compile(r"#+ .*|\*\*[^*]*\*\*|.*:")


def find_sidecars(photos: Sequence[Path], suffix: str = ".txt") -> dict[Path, Path]:
    """The photos that have a sidecar: dog.jpg.txt, or else dog.txt or dog.TXT."""
    named, owners = set(photos), dict[Path, Path]()
    for photo in photos:
        files = [Path(f"{photo}{suffix}")]
        if photo.with_suffix("") not in named and plain_name(photo.stem) not in _TABLES:  # as b.jpg.png beside b.jpg
            files += [photo.with_suffix(suffix), photo.with_suffix(suffix.upper())]
        if (file := next(filter(os.path.isfile, files), None)) and owners.setdefault(file, photo) != photo:
            first = owners[file].name
            raise DataError(f"{file} could be the caption of {first} or {photo.name}. Name it like {first}{suffix}.")
    return {photo: file for file, photo in owners.items()}


def name_sidecars(photos: Sequence[Path]) -> dict[Path, Path]:
    """Where to write each photo's caption: dog.txt, or dog.jpg.txt if that could be taken for another file's."""
    uses = Counter((photo.parent, plain_name(name)) for photo in photos for name in (photo.stem, photo.name))
    shared = {p for p in photos if uses[p.parent, plain_name(p.stem)] > 1 or plain_name(p.stem) in _TABLES}
    return {photo: Path(f"{photo}.txt") if photo in shared else photo.with_suffix(".txt") for photo in photos}


def read_sidecar(file: Path) -> list[str]:
    """One caption from each line."""
    lines = [line.strip() for line in read_text(file).split("\n") if line.strip()]
    if heading := next(filter(_HEADING.fullmatch, lines[:-1]), None):
        raise DataError(f"{file}: each line is read as one caption, but {heading!r} is a heading. Take headings out.")
    return [caption for line in lines or [""] for caption in captions_in(line, str(file))]
