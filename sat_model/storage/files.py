"""Where the shipped files are, and small helpers for files that must never be seen half written."""

import hashlib
import os
import uuid
from functools import cache
from pathlib import Path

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
