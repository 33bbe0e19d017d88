"""Finding a data set's captions in its folder, and the split that each file of them belongs to."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import DataError
from .documents import read_json
from .rows import Row, read_text, split_in
from .tables import WORKBOOKS, read_table

_FLICKR8K_LISTS = {
    "train": "Flickr_8k.trainImages.txt",
    "val": "Flickr_8k.devImages.txt",
    "test": "Flickr_8k.testImages.txt",
}
# What a folder is searched for, in order. A text file beside each photo comes between the two.
_PATTERNS = (
    "Flickr8k.token.txt",
    "dataset_*.json",
    "captions_*.json",
    "captions.txt",
    "results.csv",
    "*.token",
    "*.[ct]sv",
    "*.jsonl",
    "captions.json",
    *(f"*{suffix}" for suffix in WORKBOOKS),
)
_LAST_PATTERNS = ("*.json", "*.txt")


def read_rows(path: Path, root: Path, photos: Sequence[Path], note: Callable[[str], None]) -> Iterator[Row]:
    """The captions in the file or folder `path`. `note` is told what its owner might not expect."""
    files = [path] if path.is_file() else _caption_files(path, _PATTERNS)
    if not files and (beside := [photo for photo in photos if photo.with_suffix(".txt").is_file()]):
        if len(beside) < len(photos):
            note(f"photos without a .txt file left out: {len(photos) - len(beside)}")
        yield from _sidecar_rows(beside, root)
        return
    files = files or _caption_files(path, _LAST_PATTERNS)
    if not files:
        raise DataError(
            f"{path} holds no captions. Expected a table such as captions.csv with the columns 'image' and 'caption', "
            "a JSON file, or a .txt file beside each photo."
        )
    splits = _splits_by_name(files, root)
    for file in files:
        folder = file.parent.relative_to(root) if len(files) > 1 else Path()
        for row in _read(file):
            # Each split's folder may have a 0.jpg of its own.
            near = folder.name and split_in(folder.name) and (file.parent / row.image).is_file()
            yield Row(f"{folder}/{row.image}" if near else row.image, row.caption, row.split or splits[file])


def _caption_files(folder: Path, patterns: Sequence[str]) -> list[Path]:
    for pattern in patterns:
        files = sorted([*folder.glob(pattern), *folder.glob(f"*/{pattern}")])
        files = [file for file in files if not file.name.startswith((".", "~$"))]  # Excel's lock file starts with ~$.
        splits = [split for file in files if (split := split_in(file.stem) or split_in(file.parent.name))]
        if len(files) > 1 and pattern != "captions_*.json" and len(set(splits)) < len(files):
            names = ", ".join(str(file.relative_to(folder)) for file in files[:8])
            raise DataError(f"{folder} holds several caption files ({names}). Name one.")
        if files:
            return files
    return []


def _splits_by_name(files: Sequence[Path], root: Path) -> dict[Path, str | None]:
    """A name counts when there is another split to tell it from: a folder called "test" may be anybody's first try."""
    named = {file: _named_part(file, root) for file in files}
    splits = {file: split_in(part.stem) if part else None for file, part in named.items()}
    inside = {file: None if named[file] == root.resolve() else split for file, split in splits.items()}
    if len(set(inside.values()) - {None}) > 1:
        return inside
    # Training photos alone are divided, so that there is something to validate on.
    return {file: _held_out(part) if part else None for file, part in named.items()}


def _named_part(file: Path, root: Path) -> Path | None:
    """The file, its folder or `root`: the first whose name is a split's."""
    file = file.parent.resolve() / file.name
    return next((part for part in (file, file.parent, root.resolve()) if split_in(part.stem)), None)


def _held_out(part: Path) -> str | None:
    split = split_in(part.stem)
    if split == "train":
        return None
    with suppress(OSError):
        alike = (other for other in part.parent.iterdir() if other.is_dir() == part.is_dir())
        if any(other.suffix == part.suffix and split_in(other.stem) == "train" for other in alike):
            return split
    return None


def _read(file: Path) -> Iterator[Row]:
    if file.suffix.lower() in (".json", ".jsonl"):
        return read_json(file)
    if file.suffix.lower() in (".parquet", ".arrow", ".numbers", ".docx", ".pkl", ".zip"):
        raise DataError(f"{file}: captions cannot be read from a {file.suffix} file. Save them as CSV.")
    lists = {split: file.with_name(name) for split, name in _FLICKR8K_LISTS.items()}
    if not all(path.is_file() for path in lists.values()):
        return read_table(file)
    split_of = {name: split for split, path in lists.items() for name in read_text(path).split()}
    # Flickr8k has captions for 92 photos that are in none of its splits.
    return (row._replace(split=split_of[row.image]) for row in read_table(file) if row.image in split_of)


def _sidecar_rows(photos: Sequence[Path], root: Path) -> Iterator[Row]:
    texts = {photo: read_text(photo.with_suffix(".txt")).strip() for photo in photos}
    if not any(character.isalpha() for text in texts.values() for character in text):
        raise DataError(f"The text files in {root}, such as {photos[0].stem}.txt, hold no words. Are they box labels?")
    # Only the top folder can name a split: a photo may well be called test_tube.jpg.
    tops = {photo: root.joinpath(*photo.relative_to(root).parts[:-1][:1], "captions") for photo in photos}
    splits = _splits_by_name(sorted(set(tops.values())), root)
    for photo, text in texts.items():
        for line in [line for line in text.split("\n") if line.strip()] or [""]:
            yield Row(photo.relative_to(root).as_posix(), line, splits[tops[photo]])
