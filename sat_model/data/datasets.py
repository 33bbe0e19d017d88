"""Reading captioned photos from the layouts that people have on disk."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import regex

from ..errors import DataError
from ..machine.terminal import printable
from ..photos import photos_in
from ..vocab import spell, tokenize
from .layouts import read_rows
from .rows import SPLITS, Row, split_in

# Other captioners' data comes with their special words already in it.
_MARKERS = regex.compile(
    r"</?(?:start|end|s|sos|bos|eos|pad)>|\[(?:start|end|cls|sep|pad)\]|\b(?:start|end)seq\b", regex.I
)
_HTML = re.compile(r"</[a-z]+>|<br ?/?>|&(?:[a-z]+|#\d+);")
_UNSPACED = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hiragana}\p{Katakana}ー]{8}")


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
    notes: list[str] = field(default_factory=list)  # what else its owner might not expect

    def summary(self) -> str:
        lines = [f"{self.name}: " + ", ".join(f"{len(self.splits[split])} {split}" for split in SPLITS) + " photos"]
        if self.missing:
            lines.append(f"missing photos: {len(self.missing)} (first: {self.missing[0]})")
        if self.wordless:
            lines.append(f"empty captions left out: {self.wordless}")
        return printable("; ".join(lines + self.notes))


def load_dataset(path: Path) -> Dataset:
    """Read a data set's folder, or its caption file. Photos are looked for at or below the same folder."""
    if not path.exists():
        raise DataError(f"{path} does not exist.")
    root = path.parent if path.is_file() else path
    photos = photos_in(root)
    if not photos and root.resolve().name.lower() in ("annotations", "flickr8k_text"):
        path, root = root.resolve() / path.name if path.is_file() else root.resolve(), root.resolve().parent
        photos = photos_in(root)
    dataset = Dataset(root.resolve().name, {split: [] for split in SPLITS})
    _fill(dataset, read_rows(path, root, photos, dataset.notes.append), _PhotoIndex(root, photos), path)
    return dataset


def load_datasets(paths: Iterable[Path], by_rank: bool = False) -> list[Dataset]:
    datasets = [load_dataset(path) for path in paths]
    names = [dataset.name for dataset in datasets]
    for number, dataset in enumerate(datasets):
        if names.count(dataset.name) > 1:
            dataset.name += f"-{number + 1}"
    return datasets


class _PhotoIndex:
    """Finds a photo by the end of its path, or by its name without the extension."""

    def __init__(self, root: Path, photos: list[Path]) -> None:
        self.root = root
        self.by_name: dict[str, list[Path]] = defaultdict(list)
        for photo in photos:
            self.by_name[_plain(photo.name)].append(photo)
            self.by_name[_plain(photo.stem)].append(photo)

    def find(self, name: str, split: str | None) -> Path | None:
        wanted = PurePosixPath(name.replace("\\", "/"))
        if (self.root / wanted).is_file():
            return self.root / wanted
        matches = self.by_name.get(_plain(wanted.name), [])
        if len(wanted.parts) > 1 and len(matches) > 1:
            matches = [photo for photo in matches if _plain(photo.parent.name) == _plain(wanted.parent.name)]
        # Kaggle's Flickr30k holds every photo twice, so copies are no ambiguity.
        if len(matches) > 1 and len({photo.read_bytes() for photo in matches}) > 1:
            in_split = [photo for photo in matches if split and split_in(photo.parent.name) == split]
            if len(in_split) != 1:
                raise DataError(f"{name} could be {matches[0]} or {matches[1]}. Give its folder too.")
            return in_split[0]
        return matches[0] if matches else None


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _fill(dataset: Dataset, rows: Iterable[Row], index: _PhotoIndex, source: Path) -> None:
    located: dict[tuple[str, str | None], Path | None] = {}
    captions: dict[Path, list[str]] = defaultdict(list)
    split_of: dict[Path, str | None] = {}
    for row in rows:
        if (row.image, row.split) not in located:
            located[row.image, row.split] = index.find(row.image, row.split)
        if (photo := located[row.image, row.split]) is None:
            continue
        if split_of.setdefault(photo, row.split) != row.split:
            raise DataError(f"{source}: {row.image} is in two splits, {split_of[photo]} and {row.split}.")
        if tokenize(caption := _without_markers(row.caption)):
            captions[photo].append(caption)
        else:
            dataset.wordless += 1
    dataset.missing = [image for (image, _), photo in located.items() if photo is None]
    if not captions:
        example = (
            f" None of its photos, such as {dataset.missing[0]}, is under {index.root}." if dataset.missing else ""
        )
        raise DataError(f"{source} has no captioned photos.{example}")

    if unspaced := sum(_lacks_spaces(caption) for texts in captions.values() for caption in texts):
        dataset.notes.append(
            f"warning: {unspaced} captions have no spaces between their words, so a whole phrase counts as one word. "
            "Put spaces between the words"
        )
    if html := [caption for texts in captions.values() for caption in texts if _HTML.search(caption)]:
        dataset.notes.append(f"warning: {len(html)} captions hold HTML, which is read as words (first: {html[0]!r})")

    drawn = _seeded_split([photo for photo in captions if split_of[photo] is None])
    for photo in sorted(captions):
        dataset.splits[split_of[photo] or drawn[photo]].append(Example.of(photo, captions[photo]))


def _without_markers(caption: str) -> str:
    suspect = "<" in caption or "[" in caption or "seq" in caption  # The search is slow, and markers are rare.
    return _MARKERS.sub(" ", caption) if suspect else caption


def _lacks_spaces(caption: str) -> bool:
    return not caption.isascii() and len(caption.split()) < 3 and _UNSPACED.search(caption) is not None


def _seeded_split(photos: list[Path]) -> dict[Path, str]:
    """A tenth each for val and test. It depends on the photos' names alone, so every command agrees on it."""
    shuffled = sorted(photos, key=lambda photo: (hashlib.sha256(_plain(photo.name).encode()).digest(), photo))
    held = max(1, len(photos) // 10) if len(photos) >= 3 else 0
    splits = ["val"] * held + ["test"] * held + ["train"] * (len(photos) - 2 * held)
    return dict(zip(shuffled, splits, strict=True))
