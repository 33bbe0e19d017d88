"""Finding a data set's captions in its folder, and the split that each file of them belongs to."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from ..errors import DataError
from ..photos import SUFFIXES, is_hidden
from .documents import read_json
from .finding import as_read
from .rows import Row, in_full, read_text, split_in, words_in
from .sidecars import find_sidecars, read_sidecar
from .tables import WORKBOOKS, read_table

_FLICKR8K_LISTS = {
    "train": "Flickr_8k.trainImages.txt",
    "val": "Flickr_8k.devImages.txt",
    "test": "Flickr_8k.testImages.txt",
}
# What a folder is searched for, in order. A text file beside each photo comes between the two.
_PATTERNS = (
    "flickr8k.token.txt",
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
_SIDECARS = (".caption", ".txt")  # Where there are both, the .txt files hold tags.


def read_rows(
    path: Path, root: Path, photos: Sequence[Path], note: Callable[[str], None], divide_train: bool = False
) -> Iterator[Row]:
    """The captions in the file or folder `path`. `note` is told what its owner might not expect."""
    files = [path] if path.is_file() else _caption_files(path, _PATTERNS)
    searched = [] if path.is_file() or files else photos
    beside = [(suffix, found) for suffix in _SIDECARS if (found := find_sidecars(searched, suffix))]
    if beside:
        (suffix, sidecars), *others = beside
        if len(sidecars) < len(photos):
            note(f"photos without a {suffix} file left out: {len(photos) - len(sidecars)}")
        if others:
            note(f"read the {suffix} files, and not the {others[0][0]} files")
        yield from _sidecar_rows(sidecars, root, note, divide_train)
        return
    for suffix in _SIDECARS if files and path.is_dir() else ():
        if any(find_sidecars([photo], suffix) for photo in photos[:100]):
            note(f"read {files[0].name}, and not the {suffix} files beside the photos")
    files = files or _caption_files(path, _LAST_PATTERNS)
    if not files:
        raise DataError(
            f"{path} holds no captions. Expected a table such as captions.csv with the columns 'image' and 'caption', "
            "a JSON file, or a .txt file beside each photo."
        )
    splits = _splits_by_name(files, root, divide_train)
    for file in files:
        folder = file.parent.relative_to(root)
        of_a_split = len(files) > 1 and split_in(folder.name)  # Each split's folder may have a 0.jpg of its own.
        for image, caption, split in read_file(file):
            near = of_a_split or (folder.name and (file.parent / image).is_file())
            yield Row((folder / image).as_posix() if near else image, caption, split or splits[file])


def _caption_files(folder: Path, patterns: Sequence[str]) -> list[Path]:
    listed = [*folder.glob("[!.~]*"), *folder.glob("*/[!.~]*")]  # Excel's lock file starts with ~.
    listed = [file for file in listed if file.parent == folder or not is_hidden(file.parent.name)]
    listed = [file for file in listed if file.suffix.lower() not in SUFFIXES]
    for pattern in patterns:
        files = sorted(file for file in listed if fnmatchcase(file.name.lower(), pattern))
        splits = [split for file in files if (split := split_in(file.stem) or split_in(file.parent.name))]
        if len(files) > 1 and pattern != "captions_*.json" and len(set(splits)) < len(files):
            names = ", ".join(str(file.relative_to(folder)) for file in files[:8])
            raise DataError(f"{folder} holds several caption files ({names}). Name one.")
        if files:
            return files
    return []


def _splits_by_name(files: Sequence[Path], root: Path, divide_train: bool) -> dict[Path, str | None]:
    """A name counts when there is another split to tell it from: a folder called "test" may be anybody's first try."""
    root = in_full(root)
    named = {file: _named_part(in_full(file), root) for file in files}
    inside = {file: split_in(part.stem) if part and part != root else None for file, part in named.items()}
    if len(set(inside.values()) - {None}) > 1:
        return inside
    splits = {file: _split_beside_another(part) if part else None for file, part in named.items()}
    return {file: None if divide_train and split == "train" else split for file, split in splits.items()}


def _named_part(file: Path, root: Path) -> Path | None:
    """The file, its folder or `root`: the first whose name is a split's."""
    return next((part for part in (file, file.parent, root) if split_in(part.stem)), None)


def _split_beside_another(part: Path) -> str | None:
    """As dogs_train/ beside dogs_test/: one is for training, one is held out, and their other words agree."""
    with suppress(OSError):
        splits = {split_in(other.stem) for other in part.parent.iterdir() if _other_words(other) == _other_words(part)}
        if "train" in splits and splits & {"val", "test"}:
            return split_in(part.stem)
    return None


def _other_words(path: Path) -> list[str]:
    return [word for word in words_in(path.name) if not split_in(word)]


def read_file(file: Path) -> Iterator[Row]:
    return (row._replace(image=as_read(row.image)) for row in _read(file))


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


def _sidecar_rows(
    sidecars: dict[Path, Path], root: Path, note: Callable[[str], None], divide_train: bool
) -> Iterator[Row]:
    captions = {photo: read_sidecar(file) for photo, file in sidecars.items()}
    if not any(character.isalpha() for texts in captions.values() for character in "".join(texts)):
        first = next(iter(sidecars.values())).name
        raise DataError(f"The text files in {root}, such as {first}, hold no words. Are they box labels?")
    if several := [sidecars[photo].name for photo, texts in captions.items() if len(texts) > 1]:
        note(f"files with several lines, each read as one caption: {len(several)} (first: {several[0]})")
    # Only the top folder can name a split: a photo may well be called test_tube.jpg.
    tops = {photo: root.joinpath(*photo.relative_to(root).parts[:-1][:1], "captions") for photo in sidecars}
    splits = _splits_by_name(sorted(set(tops.values())), root, divide_train)
    for photo, texts in captions.items():
        yield from (Row(photo.relative_to(root).as_posix(), text, splits[tops[photo]]) for text in texts)
