"""Files that a command writes. Each may replace an earlier one of its kind, and nothing else."""

import io
import json
import re
import struct
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from sat_model import SatError
from sat_model.catalog import SCORES_FORMAT
from sat_model.photos.headers import UNREADABLE
from sat_model.trace import TRACE_FORMAT

_MARK = b"A figure by Show, Attend and Tell"
_PNG_NOTE = b"tEXtComment\0" + _MARK
_PNG_MARK = struct.pack(">I", len(_PNG_NOTE) - 4) + _PNG_NOTE + struct.pack(">I", zlib.crc32(_PNG_NOTE))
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
    """Whether this is a figure that `sat caption` wrote."""
    suffix = path.suffix.lower().lstrip(".")
    with suppress(*UNREADABLE, zlib.error, Image.DecompressionBombError):
        data = path.read_bytes()
        if suffix == "json":
            return all(_has_format(line, TRACE_FORMAT) for line in data.splitlines())
        return _ENDINGS[suffix][0] in data[-128:] or _looks_like_an_unmarked_figure(data, suffix)
    return False


def require_place_for_figure(path: Path) -> None:
    _require_place(path, is_figure, "a figure that this command wrote")


def require_place_for_scores(path: Path) -> None:
    """Call this before the work starts, so that a wrong name costs no time."""
    _require_place(path, lambda path: _has_format(path.read_bytes(), SCORES_FORMAT), "a file of scores")


def _require_place(path: Path, is_ours: Callable[[Path], bool], kind: str) -> None:
    if path.is_dir():
        raise SatError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or is_ours(path))):
        raise SatError(f"{path} exists and is not {kind}, so it is left alone. Choose another name, or delete it.")
    if blocker := next((parent for parent in path.parents if parent.is_file()), None):
        raise SatError(f"{path} cannot be written, because {blocker} is not a folder.")


def _has_format(document: bytes, name: str) -> bool:
    with suppress(ValueError, LookupError, TypeError):
        return bool(json.loads(document)["format"] == name)
    return False


def _looks_like_an_unmarked_figure(data: bytes, suffix: str) -> bool:
    """Version 1.0 left no mark, but all of its figures have the same legend."""
    if suffix == "html":
        return b'<script id="sat-data" type="application/json">{"defaultModel":' in data and b',"scene":{' in data
    if suffix == "svg":
        return b"<dc:title>Matplotlib" in data and ">attention, × uniform<".encode() in data and b"inkscape" not in data
    if suffix == "pdf":
        stream = data.partition(b"stream\n")[2]
        page = zlib.decompressobj().decompress(stream, 2**22)
        return b"(Matplotlib pdf backend" in data and b"attention, \xd7 uniform" in b"".join(
            re.findall(rb"\((.*?)\)", page)
        )
    image = Image.open(io.BytesIO(data), formats=[suffix])
    if suffix == "gif":
        made_so = (image.width, image.info.get("duration"), image.info.get("loop")) == (560, 750, 0)
    else:
        made_so = "Matplotlib" in image.info.get("Software", "") and round(image.info["dpi"][0]) == 130
    return made_so and _has_grey_scale_at_its_foot(image)


def _has_grey_scale_at_its_foot(image: Image.Image) -> bool:
    foot = np.asarray(image.crop((0, max(0, image.height - 160), image.width, image.height)).convert("RGB"), dtype=int)
    for row in foot:  # A GIF's greys are stepped and a little tinted.
        grey = np.where(np.ptp(row, axis=1) <= 40, row.mean(1), -255)
        steps = np.diff(grey)
        ramps = np.split(grey, np.flatnonzero((steps < -12) | (steps > 64)) + 1)
        if any(len(ramp) > 200 and ramp[0] < 150 and ramp[len(ramp) // 4] < 220 < ramp[-1] for ramp in ramps):
            return True
    return False
