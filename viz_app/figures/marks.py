"""The comment by which a figure is known as ours, so that a command may replace it."""

import os
import struct
import zlib
from contextlib import suppress
from pathlib import Path

_MARK = b"A figure by Show, Attend and Tell"
_PNG_NOTE = b"tEXtComment\0" + _MARK
_PNG_MARK = struct.pack(">I", len(_PNG_NOTE) - 4) + _PNG_NOTE + struct.pack(">I", zlib.crc32(_PNG_NOTE))
_LAST_BYTES = 128
# A comment, and the last bytes of the format, which must follow it. A file that was edited no longer ends this way.
_ENDINGS = {
    "png": (_PNG_MARK, b"\0\0\0\0IEND\xaeB`\x82"),
    "gif": (b"!\xfe" + bytes([len(_MARK)]) + _MARK + b"\0", b";"),
    "pdf": (b"% " + _MARK + b"\n", b"%%EOF\n"),
    "svg": (b"<!-- " + _MARK + b" -->\n", b""),
    "html": (b"\n<!-- " + _MARK + b" -->\n", b""),
}


def marked(figure: bytes, suffix: str) -> bytes:
    """The figure with a comment by which it is known later. A trace's JSON already says what it is."""
    if suffix not in _ENDINGS:
        return figure
    mark, end = _ENDINGS[suffix]
    if suffix == "pdf":  # Readers look for the index's position on the line before the last.
        before, word, after = figure.rpartition(b"startxref")
        return before + mark + word + after
    return figure.removesuffix(end) + mark + end


def is_figure(path: Path) -> bool:
    with suppress(OSError, KeyError):
        mark = _ENDINGS[path.suffix.lower().lstrip(".")][0]
        with path.open("rb") as file:
            file.seek(-_LAST_BYTES, os.SEEK_END)
            return mark in file.read()
    return False
