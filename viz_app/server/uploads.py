"""The folder that visitors' photos land in, and how long they stay."""

import os
import time
from contextlib import suppress
from pathlib import Path

from sat_model import SatError

KEEP_MINUTES = 60
MAX_FILES = 400  # more than the queue holds, so a waiting photo is not removed
MAX_TOTAL_BYTES = 4 * 2**30


class Uploads:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def find(self, path: object) -> Path:
        """The uploaded file that a caller names. Any other file, or a URL, is refused."""
        is_local = isinstance(path, str) and "\0" not in path and Path(path).is_absolute()
        file = Path(os.path.realpath(str(path))) if is_local else None
        if file is None or self.folder not in file.parents:
            raise SatError("Only uploaded photos can be used, not other files or URLs.")
        try:
            os.utime(file)  # A photo in use is kept.
        except OSError:
            raise SatError(
                f"This photo has expired: uploads are deleted {KEEP_MINUTES} minutes after their last use, "
                "or sooner on a busy server. Please upload it again."
            ) from None
        return file

    def sweep(self) -> None:
        """Delete expired uploads, and the least recently used ones beyond the limits."""
        files = []
        for file in self.folder.glob("*/*"):
            with suppress(OSError):
                status = file.stat()
                files.append((status.st_mtime, status.st_size, file))
        total = 0
        for count, (used, size, file) in enumerate(sorted(files, reverse=True), 1):
            total += size
            if time.time() - used > KEEP_MINUTES * 60 or count > MAX_FILES or total > MAX_TOTAL_BYTES:
                with suppress(OSError):
                    file.unlink()
                    file.parent.rmdir()
