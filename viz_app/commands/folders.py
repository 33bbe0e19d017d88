"""A folder's captions as files that `sat train` reads: one table, or a text file beside each photo.

People correct such files, and the formats have no room for a mark. So a hidden file beside them lists what was written.
A file is ours only while it is exactly that, and a later run with the same settings goes on where this one stopped.
"""

import csv
import hashlib
import io
import json
import os
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sat_model import SatError
from sat_model.machine.terminal import well_formed
from sat_model.storage.files import write_atomically

from .outputs import require_place

RECORD_NAME = ".sat-written"
RECORD_FORMAT = {"format": "sat-written", "version": 1}
SAVE_EVERY_SECONDS = 5
COLUMNS = ("image", "caption")
_OURS = "as this command left it"
_FORMULA = ("=", "+", "-", "@")  # A spreadsheet computes a cell that begins with one of these.


class Record:
    """What was written in some folders, and with which settings."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[tuple[str, str], str]] = {}

    def settings_of(self, file: Path) -> str | None:
        """None unless the file is as it was written."""
        if not file.is_file():
            return None
        return self._entries(file.parent).get((file.name, hashlib.sha256(file.read_bytes()).hexdigest()))

    def write(self, file: Path, data: bytes, settings: str) -> None:
        digest = hashlib.sha256(data).hexdigest()
        file.parent.mkdir(parents=True, exist_ok=True)
        with (file.parent / RECORD_NAME).open("a", encoding="ascii") as record:
            print(json.dumps({**RECORD_FORMAT, "file": file.name, "sha256": digest, "settings": settings}), file=record)
        write_atomically(file, data)

    def require_place(self, file: Path, force: bool) -> None:
        require_place(file, lambda file: self.settings_of(file) is not None, _OURS, force)

    def _entries(self, folder: Path) -> dict[tuple[str, str], str]:
        if folder not in self._folders:
            self._folders[folder] = entries = {}
            record = folder / RECORD_NAME
            for line in record.read_bytes().splitlines() if record.is_file() else ():
                with suppress(ValueError, LookupError, TypeError):  # A line that was cut short marks nothing.
                    entry = json.loads(line)
                    entries[entry["file"], entry["sha256"]] = entry["settings"]
        return self._folders[folder]


class Sidecars:
    def __init__(self, photos: Sequence[Path], settings: str, force: bool) -> None:
        self._record, self._settings, self._force = Record(), settings, force
        self._sharing: dict[Path, list[str]] = defaultdict(list)
        for photo in photos:
            self._sharing[photo.with_suffix(".txt")].append(photo.name)

    def lacks(self, photo: Path) -> bool:
        """Whether the photo is still to be captioned. Raises if its caption has nowhere to go."""
        file = photo.with_suffix(".txt")
        if len(self._sharing[file]) > 1:
            raise SatError(f"{' and '.join(self._sharing[file])} would share {file}. Rename one.")
        self._record.require_place(file, self._force)
        return self._force or self._record.settings_of(file) != self._settings or _changed_since(photo, file)

    def add(self, photo: Path, caption: str) -> None:
        self._record.write(photo.with_suffix(".txt"), f"{caption}\n".encode(), self._settings)

    def save(self) -> None:
        """Each caption was saved as it came."""


class Table:
    def __init__(self, file: Path, photos: Sequence[Path], settings: str, force: bool) -> None:
        self._file, self._record, self._settings = file, Record(), settings
        self._is_csv = file.suffix.lower() == ".csv"
        self._rows: dict[str, str] = {}
        self._unsaved, self._due = False, 0.0
        self._record.require_place(file, force)
        if force or (earlier := self._record.settings_of(file)) is None:
            return
        if earlier == settings:
            self._rows = self._read()
        elif lost := self._read().keys() - set(map(self._name, photos)):
            raise SatError(
                f"{file} holds captions of {len(lost)} other photos, made with other settings ({earlier}). "
                "Choose another name, or pass --force to replace it."
            )

    def lacks(self, photo: Path) -> bool:
        """Whether the photo is still to be captioned. Raises if its caption has nowhere to go."""
        name = self._name(photo)
        if well_formed(name) != name:
            raise SatError(f"{photo} cannot be named in a table, because its name is not UTF-8. Rename it.")
        if name in self._rows and _changed_since(photo, self._file):
            del self._rows[name]
        return name not in self._rows

    def add(self, photo: Path, caption: str) -> None:
        self._rows[self._name(photo)] = "'" * (self._is_csv and caption.startswith(_FORMULA)) + caption
        self._unsaved = True
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        if self._unsaved:
            self._record.write(self._file, self._encoded(), self._settings)
        self._unsaved, self._due = False, time.monotonic() + SAVE_EVERY_SECONDS

    def _name(self, photo: Path) -> str:
        """The path from the table's folder. After "./" it is the same path, and no spreadsheet's formula."""
        place = photo.parent.resolve() / photo.name
        with suppress(ValueError):  # There is no relative path between Windows' drives.
            place = Path(os.path.relpath(place, self._file.parent.resolve()))
        name = place.as_posix()
        return "./" * (name.startswith(_FORMULA) or name[0].isspace()) + name

    def _read(self) -> dict[str, str]:
        text = io.StringIO(self._file.read_bytes().decode("utf-8-sig"), newline="")
        rows = csv.DictReader(text) if self._is_csv else map(json.loads, text)
        return {row["image"]: row["caption"] for row in rows}

    def _encoded(self) -> bytes:
        rows = sorted(self._rows.items())
        if not self._is_csv:
            return "".join(json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in rows).encode()
        text = io.StringIO()
        csv.writer(text).writerows([COLUMNS, *rows])
        return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel misreads all but English names.


def _changed_since(photo: Path, file: Path) -> bool:
    """A photo that was moved or unpacked keeps its old time of writing, so the time of its arrival counts too."""
    return not photo.exists() or max(photo.stat().st_mtime, photo.stat().st_ctime) > file.stat().st_mtime
