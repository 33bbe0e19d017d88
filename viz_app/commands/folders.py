"""A folder's captions as files that `sat train` reads: one table, or a text file beside each photo.

People correct such files, even while the command runs. So without --force they only gain the captions that they lack.
"""

import csv
import io
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from sat_model import SatError
from sat_model.data.finding import as_written, find_photos
from sat_model.data.layouts import read_file
from sat_model.data.sidecars import find_sidecars, name_sidecars
from sat_model.data.tables import NEW_TABLE, table_layout
from sat_model.photos import SUFFIXES
from sat_model.storage.files import naming_errors, write_atomically

from .outputs import require_place, write_output

SAVE_EVERY_SECONDS = 5
_FORMULA = ("=", "+", "-", "@")  # A spreadsheet computes a cell that begins with one of these.


class Sidecars:
    name = "The .txt files"

    def __init__(self, photos: Sequence[Path], force: bool) -> None:
        # A sidecar's name depends on the other photos in its folder, whether or not they are being captioned.
        beside = (file for folder in {photo.parent for photo in photos} for file in folder.glob("[!.]*"))
        everything = sorted({*photos, *(file for file in beside if file.suffix.lower() in SUFFIXES)})
        existing = find_sidecars(everything)
        self._files, self._force = name_sidecars(everything) | existing, force
        captioned = set() if force else {*existing, *find_sidecars(everything, ".caption")}
        self.kept, self.added = captioned.intersection(photos), 0

    def add(self, photo: Path, caption: str) -> None:
        try:
            write_output(self._files[photo], f"{caption}\n".encode(), self._force)
            self.added += 1
        except FileExistsError:  # The user or another run came first.
            self.kept.add(photo)

    def save(self) -> None:
        """Each caption was saved as it came."""


class Table:
    def __init__(self, file: Path, photos: Sequence[Path], force: bool) -> None:
        require_place(file, force=True)
        self.name, self._file, self._replace = str(file), file, force
        self._names = {photo: _path_from(file.parent, photo) for photo in photos}
        self._is_csv, self._layout = file.suffix.lower() == ".csv", NEW_TABLE
        self._unsaved: dict[Path, str] = {}
        self._content, self._due = b"", 0.0  # the file as it was last read or written
        self._captioned: set[Path] = set()
        self._read()
        self.kept, self.added = set(self._captioned), 0

    def add(self, photo: Path, caption: str) -> None:
        self._unsaved[photo] = caption
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        """Append the rows that the table still lacks. The lock keeps two runs from adding the same photo."""
        unsaved, self._unsaved = self._unsaved, {}
        if not unsaved:
            return
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with naming_errors(self._file), FileLock(self._file.with_name(f".{self._file.name}.lock")):
            self._read()
            new = {photo: caption for photo, caption in unsaved.items() if photo not in self._captioned}
            data = self._encoded(new) if new else b""
            (write_atomically if self._replace else _append)(self._file, data)
        self._content, self._replace, self._due = self._content + data, False, time.monotonic() + SAVE_EVERY_SECONDS
        self.kept |= unsaved.keys() - new.keys()
        self.added += len(new)

    def _read(self) -> None:
        """Find the photos that have a row, as `sat train` would, if anyone else has changed the file."""
        content = self._file.read_bytes() if self._file.exists() and not self._replace else b""
        if content == self._content:
            return
        if b"\0" in content:
            raise SatError(f"Rows cannot be added to {self._file}, because it is not UTF-8. Save it as UTF-8.")
        self._content, folder = content, self._file.parent
        self._layout = table_layout(self._file) if content and self._is_csv else NEW_TABLE
        if self._layout.separator == " ":
            raise SatError(f"Rows cannot be added to {self._file}, because only spaces separate its columns.")
        wanted = {(row.image, row.split) for row in read_file(self._file)} if content else ()
        found = {_path_from(folder, photo) for photo in find_photos(wanted, folder, [*self._names]).values() if photo}
        self._captioned = {photo for photo, name in self._names.items() if name in found}

    def _encoded(self, captions: dict[Path, str]) -> bytes:
        """Rows in the table's own columns, separator and line ending."""
        text, ending = io.StringIO(), "\r\n" if b"\r\n" in self._content else "\n"
        separator, _, columns, header = self._layout
        writer = csv.writer(text, delimiter=separator, lineterminator=ending)
        if self._content and not self._content.endswith(b"\n"):
            text.write(ending)
        if self._is_csv and not self._content:
            text.write("\ufeff")  # Without this mark, Excel misreads all but English names.
            writer.writerow(header)
        for photo, caption in captions.items():
            name = as_written(self._names[photo])
            name = "./" * (name.startswith(_FORMULA) or name[0].isspace()) + name  # the same path, and no formula
            if self._is_csv:
                caption = "'" * caption.startswith(_FORMULA) + caption
                cells = {columns.image: name, columns.captions[0]: caption, columns.split: "train"}
                writer.writerow(cells.get(column, "") for column in range(len(header)))
            else:
                text.write(json.dumps({"image": name, "caption": caption}) + ending)
        return text.getvalue().encode()


def _path_from(folder: Path, photo: Path) -> str:
    place = photo.parent.resolve() / photo.name
    with suppress(ValueError):  # There is no relative path between Windows' drives.
        place = Path(os.path.relpath(place, folder.resolve()))
    return place.as_posix()


def _append(file: Path, data: bytes) -> None:
    size = file.stat().st_size if file.exists() else 0
    opened = file.open("ab")
    try:
        with opened:
            opened.write(data)
    except OSError:  # Half a row would pass for a whole caption.
        os.truncate(file, size)
        raise
