"""Where the shipped files are, and small helpers for files that must never be seen half written."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path

# A wheel carries the assets inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parents[1]
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def write_atomically(path: Path, data: bytes) -> None:
    """Replace the contents of `path` with `data`, or leave it as it was. Its permissions and links to it are kept."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    with naming_errors(path):
        try:
            with partial.open("wb") as file:
                with suppress(OSError):  # The target may be new, or on a drive without permissions.
                    shutil.copymode(target, partial)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    _remove_abandoned(target.parent, target.stat().st_mtime // 60)


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """The error from a full disk names no file, and others may name a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


@lru_cache  # A cache folder holds many thousands of files, so it is searched only once a minute.
def _remove_abandoned(folder: Path, minute: float) -> None:
    """Delete what killed processes were writing. A write that is under way has touched its file in the last minute."""
    for partial in folder.glob(f".{'[0-9a-f]' * 32}.partial"):
        with suppress(OSError):
            if partial.stat().st_mtime // 60 < minute - 1:
                partial.unlink()


def sha256_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@cache
def model_source() -> str:
    """A hash of model.py, as this process first found it."""
    return hashlib.sha256((_PACKAGE / "model.py").read_text(encoding="utf-8").encode()).hexdigest()[:16]
