"""The folder that visitors' photos land in, and how long they stay."""

import os
import secrets
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from sat_model import SatError

KEEP_MINUTES = 60
# Captioned photos and the other files have separate room, so that a flood of junk pushes out nobody's photo and a
# full folder still takes a new one. Each of the two kinds gets MAX_FILES, and half of MAX_TOTAL_BYTES.
MAX_FILES = 400  # more than the queue holds, so a waiting photo is not removed
MAX_TOTAL_BYTES = 4 * 2**30
_PREFIX, _LOCK = "sat-uploads-", "server.lock"
_EXPIRED = (
    f"This photo has expired: uploads are deleted when the server restarts, {KEEP_MINUTES} minutes after their last "
    "use, or sooner on a busy server. Please upload it again."
)
_NOT_AN_UPLOAD = "Only uploaded photos can be used, not other files or URLs."


@dataclass(frozen=True)
class _Stored:
    file: Path
    used: float
    size: int


class Uploads:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._senders: dict[Path, str] = {}
        self._captioned: set[Path] = set()

    def store(self, content: BinaryIO, sender: str) -> Path:
        """Keep a file under a name that nobody can guess. `sender` is the address that it came from."""
        file = self.folder / secrets.token_hex(16) / "photo"
        try:
            file.parent.mkdir()
            with file.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        except OSError:
            self._delete(file)
            raise
        self._senders[file] = sender
        return file

    def find(self, path: object) -> Path:
        """The uploaded file that a caller names. Any other file, or a URL, is refused."""
        if not isinstance(path, str) or "\0" in path:
            raise SatError(_NOT_AN_UPLOAD)
        # First as text: on Windows, merely resolving \\host\share would connect to that host.
        named = Path(os.path.normpath(path))
        if self.folder not in named.parents:
            from_another_run = named.parent.parent.name.startswith(_PREFIX)
            raise SatError(_EXPIRED if from_another_run else _NOT_AN_UPLOAD)
        try:
            file = Path(os.path.realpath(path))
            if self.folder not in file.parents:
                raise SatError(_NOT_AN_UPLOAD)
            os.utime(file)  # A photo in use is kept.
        except (OSError, UnicodeError):
            raise SatError(_EXPIRED) from None
        return file

    def mark_captioned(self, path: object) -> None:
        with suppress(SatError):  # It may have been deleted meanwhile.
            self._captioned.add(self.find(path))

    def sweep(self) -> None:
        """Delete expired uploads, and those beyond the limits."""
        kinds: dict[bool, list[_Stored]] = {True: [], False: []}
        for file in self.folder.glob("*/*"):
            with suppress(OSError):
                status = file.stat()
                if time.time() - status.st_mtime > KEEP_MINUTES * 60:
                    self._delete(file)
                else:
                    kinds[file in self._captioned].append(_Stored(file, status.st_mtime, status.st_size))
        for files in kinds.values():
            total = 0
            for count, stored in enumerate(self._most_deserving_first(files), 1):
                total += stored.size
                if count > MAX_FILES or total > MAX_TOTAL_BYTES // 2:
                    self._delete(stored.file)

    def _most_deserving_first(self, files: list[_Stored]) -> list[_Stored]:
        """Every sender's latest file, then every sender's second latest, and so on."""
        seen: Counter[str | None] = Counter()
        places = {}
        for stored in sorted(files, key=lambda stored: -stored.used):
            sender = self._senders.get(stored.file)
            seen[sender] += 1
            places[stored] = seen[sender]
        return sorted(places, key=places.__getitem__)

    def _delete(self, file: Path) -> None:
        self._senders.pop(file, None)
        self._captioned.discard(file)
        with suppress(OSError):
            file.unlink(missing_ok=True)
            file.parent.rmdir()


@contextmanager
def temporary_uploads() -> Iterator[Uploads]:
    """A private folder that lasts as long as the server. What a killed server left behind is deleted first."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # A running server's lock raises a kind of OSError too.
            _delete_if_abandoned(folder)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name, FileLock(Path(name, _LOCK)):
        yield Uploads(Path(name))


def _delete_if_abandoned(folder: Path) -> None:
    if folder.is_symlink() or (os.name != "nt" and folder.stat().st_uid != os.getuid()):
        return
    if (folder / _LOCK).exists():  # A server that is starting has not made it yet.
        with FileLock(folder / _LOCK, timeout=0):  # The system frees a lock when its process dies.
            pass
        shutil.rmtree(folder)
