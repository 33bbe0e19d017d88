"""Files that a command writes. Each may replace an earlier one of its kind, and nothing else."""

import json
import struct
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sat_model import SatError
from sat_model.catalog import SCORES_FORMAT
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
    with suppress(OSError):
        data = path.read_bytes()
        if suffix == "json":
            return all(_has_format(line, TRACE_FORMAT) for line in data.splitlines())
        return _ENDINGS[suffix][0] in data[-128:]
    return False


def require_place_for_figure(path: Path) -> None:
    require_place(path, is_figure, "a figure that this command wrote", False)


def require_place_for_scores(path: Path, force: bool = False) -> None:
    require_place(path, lambda path: _has_format(path.read_bytes(), SCORES_FORMAT), "a file of scores", force)


def require_place(path: Path, is_ours: Callable[[Path], bool], kind: str, force: bool) -> None:
    """Call this before the work starts, so that a wrong name costs no time."""
    if path.is_dir():
        raise SatError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not (path.is_file() and (force or path.stat().st_size == 0 or is_ours(path))):
        raise SatError(
            f"{path} exists and is not {kind}, so it is left alone. Choose another name, or pass --force to replace it."
        )
    if blocker := next((parent for parent in path.parents if parent.is_file()), None):
        raise SatError(f"{path} cannot be written, because {blocker} is not a folder.")


def _has_format(document: bytes, name: str) -> bool:
    with suppress(ValueError, LookupError, TypeError):
        return bool(json.loads(document)["format"] == name)
    return False
