"""Where the shipped files are, and small helpers for files that must never be seen half written."""

import hashlib
import os
import uuid
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import SatError

# A wheel carries the assets inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parents[1]
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with `data`, or leave it as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sha256_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@cache
def model_source() -> str:
    """A hash of model.py, as this process first found it."""
    return hashlib.sha256((_PACKAGE / "model.py").read_text(encoding="utf-8").encode()).hexdigest()[:16]


def check_format(document: Any, name: str, newest: int, source: object, error: type[SatError] = SatError) -> None:
    """Refuse a stored document of another kind, or one that a later release wrote."""
    if not isinstance(document, Mapping) or document.get("format") != name:
        raise error(f"{source} is not a {name} file.")
    version = document.get("version")
    if not isinstance(version, int) or version < 1:
        raise error(f"{source} is damaged: it has no valid format version.")
    if version > newest:
        raise error(
            f"{source} is in a newer format (version {version}; this release reads up to {newest}). Upgrade to open it."
        )
