"""Finding the photo that a caption names, though the path was written on another machine."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath, PurePosixPath
from urllib.parse import quote, unquote

from ..errors import DataError
from ..machine.terminal import printable, well_formed
from .rows import in_full, split_in

Folder = tuple[str, ...]  # the names in a path, innermost first
Wanted = tuple[str, str | None]  # a photo as the captions name it, and its split

_LOCAL_FILE = re.compile(r"^.*\?d=")  # Label Studio's address for a file
_ADDED_TO_A_NAME = re.compile(r"\?.*|(?<=/)[0-9a-f]{8}-(?=[^/]*$)")  # a query, or Label Studio's mark on an upload


def as_written(path: str) -> str:
    """A path as a table holds it. One with a line break, or with bytes that are not UTF-8, becomes a file: URI."""
    return path if printable(path) == path and not path.startswith("file:") else f"file:{quote(os.fsencode(path))}"


def as_read(name: str) -> str:
    return unquote(name.removeprefix("file:"), errors="surrogateescape") if name.startswith("file:") else name


def find_photos(wanted: Collection[Wanted], root: Path, photos: list[Path]) -> dict[Wanted, Path | None]:
    """Each photo is at the path given, or is the file of that name, or of that stem, whose path ends most like it."""
    by_name: dict[str, list[Path]] = defaultdict(list)
    taken = {root / name for name, _ in wanted}  # A deleted photo's caption must not pass to one of these.
    for photo in (photo for photo in photos if photo not in taken):
        by_name[plain_name(photo.name)].append(photo)
        by_name[plain_name(photo.stem)].append(photo)
    paths = {key: _as_path(key[0], root, by_name) for key in wanted}
    on_disk = {folder: _folder(in_full(folder)) for folder in {photo.parent for photo in photos}}
    named = {folder: _folder(folder) for folder in {path.parent for path in paths.values()}}
    disk_ends, named_ends = _ends(on_disk.values()), _ends(named.values())

    def fits(given: Folder, real: Folder) -> bool:
        """day2/ is not day1/ if there is a day2/ on disk, or if other captions name day1/."""
        more = len(os.path.commonprefix([given, real])) + 1
        return more > len(given) or (given[:more] not in disk_ends and real[:more] not in named_ends)

    found: dict[Wanted, Path | None] = {}
    claims: dict[Path, PurePosixPath] = {}
    for (name, split), path in paths.items():
        given, matches = named[path.parent], [root / path]
        if not matches[0].is_file():
            matches = [photo for photo in by_name.get(plain_name(path.name), []) if fits(given, on_disk[photo.parent])]
        found[name, split] = match = _the_one(matches, name, split, root)
        if match and given:
            other = claims.setdefault(match, path)
            if any(a != b for a, b in zip(given, named[other.parent], strict=False)):
                raise DataError(f"{other} and {path} could both be {match}. Give each path as it is on this disk.")
    return found


def _as_path(name: str, root: Path, by_name: dict[str, list[Path]]) -> PurePosixPath:
    if os.path.isfile(root / name):  # noqa: PTH113 (Path.is_file raises for an address that is too long to be a name)
        return PurePosixPath(name)
    name = _LOCAL_FILE.sub("", name.replace("\\", "/"))
    spellings = (PurePosixPath(text) for text in (name, unquote(name), unquote(_ADDED_TO_A_NAME.sub("", name))))
    return next((path for path in spellings if plain_name(path.name) in by_name), None) or PurePosixPath(name)


def _the_one(matches: list[Path], name: str, split: str | None, root: Path) -> Path | None:
    # Kaggle's Flickr30k holds every photo twice, so copies are no ambiguity.
    if len(matches) > 1 and len({photo.read_bytes() for photo in matches}) > 1:
        in_split = [
            photo for photo in matches if split and split in map(split_in, photo.parent.relative_to(root).parts)
        ]
        if len(in_split) != 1:
            raise DataError(f"{name} could be {matches[0]} or {matches[1]}. Give its path as it is on this disk.")
        return in_split[0]
    return matches[0] if matches else None


def plain_name(name: str) -> str:
    return unicodedata.normalize("NFC", well_formed(name)).casefold()


def _folder(path: PurePath) -> Folder:
    return tuple(plain_name(part) for part in reversed(path.parts) if part != "..")


def _ends(folders: Iterable[Folder]) -> set[Folder]:
    return {folder[: length + 1] for folder in folders for length in range(len(folder))}
