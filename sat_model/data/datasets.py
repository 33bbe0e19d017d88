"""Reading captioned photos from the layouts that people have on disk."""

import hashlib
import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import DataError
from ..photos import photos_in
from ..vocab import spell, tokenize
from .tables import SPLITS, Row, read_table, read_text, split_named

_FLICKR8K_LISTS = {
    "train": "Flickr_8k.trainImages.txt",
    "val": "Flickr_8k.devImages.txt",
    "test": "Flickr_8k.testImages.txt",
}
# What a folder is searched for, in order. All COCO files are read together; otherwise there must be one match.
_PATTERNS = (
    "Flickr8k.token.txt",
    "dataset_*.json",
    "captions_*.json",
    "captions.txt",
    "results.csv",
    "*.token",
    "*.[ct]sv",
)


@dataclass(frozen=True, slots=True)
class Example:
    photo: Path
    captions: tuple[str, ...]  # tokens joined by spaces, as they are scored
    spelled: tuple[str, ...] = field(default=(), compare=False)  # the same captions in the words that a model learns

    @classmethod
    def of(cls, photo: Path, texts: Sequence[str]) -> "Example":
        return cls(photo, *(tuple(" ".join(split(text)) for text in texts) for split in (tokenize, spell)))


@dataclass
class Dataset:
    name: str
    splits: dict[str, list[Example]]
    missing: list[str] = field(default_factory=list)  # photos that have captions but are not on disk
    wordless: int = 0  # captions without a word in them

    def summary(self) -> str:
        lines = [f"{self.name}: " + ", ".join(f"{len(self.splits[split])} {split}" for split in SPLITS) + " photos"]
        if self.missing:
            lines.append(f"missing photos: {len(self.missing)} (first: {self.missing[0]})")
        if self.wordless:
            lines.append(f"empty captions left out: {self.wordless}")
        return "; ".join(lines)


def load_dataset(path: Path) -> Dataset:
    """Read a data set's folder, or its caption file. Photos are looked for at or below the same folder."""
    if not path.exists():
        raise DataError(f"{path} does not exist.")
    files = [path] if path.is_file() else _caption_files(path)
    root = path.parent if path.is_file() else path
    photos = photos_in(root)
    if not photos and root.resolve().name.lower() in ("annotations", "flickr8k_text"):
        root = root.resolve().parent
        photos = photos_in(root)
    rows = (row for file in files for row in _read(file))
    return _assemble(root.resolve().name, rows, _PhotoIndex(root, photos), path)


def load_datasets(paths: Iterable[Path]) -> list[Dataset]:
    datasets = [load_dataset(path) for path in paths]
    names = [dataset.name for dataset in datasets]
    for number, dataset in enumerate(datasets):
        if names.count(dataset.name) > 1:
            dataset.name += f"-{number + 1}"
    return datasets


def _caption_files(folder: Path) -> list[Path]:
    for pattern in _PATTERNS:
        files = sorted([*folder.glob(pattern), *folder.glob(f"*/{pattern}")])
        files = [file for file in files if not file.name.startswith(".")]
        if len(files) > 1 and pattern != "captions_*.json":
            raise DataError(f"{folder} holds several caption files ({', '.join(f.name for f in files)}). Name one.")
        if files:
            return files
    raise DataError(f"{folder} holds no caption file ({', '.join(_PATTERNS)}). Name the file itself.")


def _read(file: Path) -> Iterator[Row]:
    if file.suffix.lower() == ".json":
        return _read_json(file)
    lists = {split: file.with_name(name) for split, name in _FLICKR8K_LISTS.items()}
    if not all(path.is_file() for path in lists.values()):
        return read_table(file)
    split_of = {name: split for split, path in lists.items() for name in read_text(path).split()}
    # Flickr8k has captions for 92 photos that are in none of its splits.
    return (row._replace(split=split_of[row.image]) for row in read_table(file) if row.image in split_of)


def _read_json(file: Path) -> Iterator[Row]:
    try:
        document = json.loads(read_text(file))
        yield from _coco_rows(document, file) if "annotations" in document else _karpathy_rows(document, file)
    except json.JSONDecodeError as error:
        raise DataError(f"{file}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise DataError(f"{file} is neither COCO's nor Karpathy's caption JSON (problem: {error}).") from error


def _coco_rows(document: Any, file: Path) -> Iterator[Row]:
    split = next((split for split in SPLITS if split in file.stem.lower()), None)
    names = {image["id"]: image["file_name"] for image in document["images"]}
    for note in document["annotations"]:
        yield Row(names.get(note["image_id"], f"image {note['image_id']}"), note["caption"].strip(), split)


def _karpathy_rows(document: Any, file: Path) -> Iterator[Row]:
    for image in document["images"]:
        name = str(PurePosixPath(image.get("filepath", ""), image["filename"]))
        for sentence in image["sentences"]:
            text = sentence.get("raw") or " ".join(sentence["tokens"])
            yield Row(name, text, split_named(image["split"], f"{file}, {name}"))


class _PhotoIndex:
    """Finds a photo by the end of its path, or by its name without the extension."""

    def __init__(self, root: Path, photos: list[Path]) -> None:
        self.root = root
        self.by_name: dict[str, list[Path]] = defaultdict(list)
        for photo in photos:
            self.by_name[_plain(photo.name)].append(photo)
            self.by_name[_plain(photo.stem)].append(photo)

    def find(self, name: str) -> Path | None:
        wanted = PurePosixPath(name.replace("\\", "/"))
        if (self.root / wanted).is_file():
            return self.root / wanted
        matches = self.by_name.get(_plain(wanted.name), [])
        if len(wanted.parts) > 1 and len(matches) > 1:
            matches = [photo for photo in matches if _plain(photo.parent.name) == _plain(wanted.parent.name)]
        # Kaggle's Flickr30k holds every photo twice, so copies are no ambiguity.
        if len(matches) > 1 and len({photo.read_bytes() for photo in matches}) > 1:
            raise DataError(f"{name} could be {matches[0]} or {matches[1]}. Give its folder too.")
        return matches[0] if matches else None


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _assemble(name: str, rows: Iterable[Row], index: _PhotoIndex, source: Path) -> Dataset:
    dataset = Dataset(name, {split: [] for split in SPLITS})
    located: dict[str, Path | None] = {}
    captions: dict[Path, list[str]] = defaultdict(list)
    split_of: dict[Path, str | None] = {}
    for row in rows:
        if row.image not in located:
            located[row.image] = index.find(row.image)
        if (photo := located[row.image]) is None:
            continue
        if split_of.setdefault(photo, row.split) != row.split:
            raise DataError(f"{source}: {row.image} is in two splits, {split_of[photo]} and {row.split}.")
        if tokenize(row.caption):
            captions[photo].append(row.caption)
        else:
            dataset.wordless += 1
    dataset.missing = [image for image, photo in located.items() if photo is None]
    if not captions:
        example = (
            f" None of its photos, such as {dataset.missing[0]}, is under {index.root}." if dataset.missing else ""
        )
        raise DataError(f"{source} has no captioned photos.{example}")

    drawn = _seeded_split([photo for photo in captions if split_of[photo] is None])
    for photo in sorted(captions):
        dataset.splits[split_of[photo] or drawn[photo]].append(Example.of(photo, captions[photo]))
    return dataset


def _seeded_split(photos: list[Path]) -> dict[Path, str]:
    """A tenth each for val and test. It depends on the photos' names alone, so every command agrees on it."""
    shuffled = sorted(photos, key=lambda photo: (hashlib.sha256(_plain(photo.name).encode()).digest(), photo))
    held = max(1, len(photos) // 10) if len(photos) >= 3 else 0
    splits = ["val"] * held + ["test"] * held + ["train"] * (len(photos) - 2 * held)
    return dict(zip(shuffled, splits, strict=True))
