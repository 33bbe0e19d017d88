"""The folder that visitors' photos land in, and how long they stay."""

import os
import secrets
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from sat_model import SatError

KEEP_MINUTES = 60
MAX_FILES = 800  # more than the queue holds, so a waiting photo is not removed
MAX_TOTAL_BYTES = 4 * 2**30
_PREFIX, _LOCK = "sat-uploads-", "server.lock"
_NOT_HELD = (
    "Only uploaded photos can be used, not other files or URLs. If this one was uploaded, it has expired: uploads are "
    f"deleted when the server restarts, {KEEP_MINUTES} minutes after their last use, or sooner on a busy server. "
    "Please upload it again."
)


class Uploads:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._senders: dict[Path, Hashable] = {}

    def store(self, content: BinaryIO, sender: Hashable) -> Path:
        """Keep a file under a name that nobody can guess."""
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
        """The file that a caller names, if `store` returned that path. No other path is even looked for on disk."""
        if isinstance(path, str) and (file := Path(path)) in self._senders:
            with suppress(OSError):
                os.utime(file)  # A photo in use is kept.
                return file
        raise SatError(_NOT_HELD)

    def sweep(self) -> None:
        """Deletes expired uploads. Past the limits, the sender with the most files loses its least recently used."""
        statuses = {}
        for file in self.folder.glob("*/*"):
            with suppress(OSError):
                statuses[file] = file.stat()
        sent: Counter[Hashable] = Counter()
        ranks = {}  # 1 for each sender's latest file, 2 for the one before, and so on
        for file in sorted(statuses, key=lambda file: -statuses[file].st_mtime):
            sent[sender := self._senders.get(file)] += 1
            ranks[file] = sent[sender]
        total = 0
        for count, file in enumerate(sorted(ranks, key=ranks.__getitem__), 1):
            total += statuses[file].st_size
            expired = time.time() - statuses[file].st_mtime > KEEP_MINUTES * 60
            if expired or count > MAX_FILES or total > MAX_TOTAL_BYTES:
                self._delete(file)

    def _delete(self, file: Path) -> None:
        self._senders.pop(file, None)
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
