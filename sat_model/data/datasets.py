"""Reading captioned photos from the layouts that people have on disk."""

import hashlib
import html
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import regex

from ..errors import DataError
from ..machine.terminal import printable
from ..photos import photos_in
from ..vocab import spell, tokenize, without_markers
from .finding import find_photos, plain_name
from .layouts import read_rows
from .rows import SPLITS, Row

_HTML = re.compile(r"</[a-z]+>|<br ?/?>|<img [^<>]*>|&(?:[a-z]+|#x?[\da-f]+);", re.I)
_TAG = re.compile(r"</?[a-z][^<>]*>", re.I)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # from captions that were printed to a terminal
_NO_CAPTION = ("nan", "null", "none", "na", "n/a", "#n/a")  # what pandas, R and spreadsheets put in an empty cell
_UNSPACED = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hiragana}\p{Katakana}ー]{8,}")
_LONGEST_WORD = 24  # in letters and marks


@dataclass(frozen=True, slots=True)
class Example:
    photo: Path
    captions: tuple[str, ...]  # tokens joined by spaces, as they are scored
    spelled: tuple[str, ...] = field(default=(), compare=False)  # the same captions in the words that a model learns
    texts: tuple[str, ...] = field(default=(), compare=False, repr=False)  # as they were written

    @classmethod
    def of(cls, photo: Path, texts: Sequence[str]) -> "Example":
        plain = [_without_markup(text) for text in texts]
        captions, spelled = (tuple(" ".join(split(text)) for text in plain) for split in (tokenize, spell))
        return cls(photo, captions, spelled, tuple(texts))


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


@dataclass
class Listing:
    """A data set as it is on disk, before the photos that have no split are given one."""

    dataset: Dataset  # with its splits still empty
    captions: dict[Path, list[str]]
    split_of: dict[Path, str]

    @property
    def unsplit(self) -> list[Path]:
        return sorted(self.captions.keys() - self.split_of.keys(), key=lambda photo: (_draw(photo), photo))

    def split(self, val_end: int, test_end: int) -> Dataset:
        """The first of `unsplit` go to val, the next to test, and the rest to train."""
        unsplit = self.unsplit
        held_out = ["val"] * val_end + ["test"] * (test_end - val_end) if len(unsplit) >= len(SPLITS) else []
        split_of = self.split_of | dict(zip(unsplit, held_out, strict=False))
        for photo in sorted(self.captions):
            self.dataset.splits[split_of.get(photo, "train")].append(Example.of(photo, self.captions[photo]))
        return self.dataset


def load_dataset(path: Path) -> Dataset:
    """Read a data set's folder, or its caption file. Photos are looked for at or below the same folder.

    A hash of its name puts a photo without a split in val (the lowest tenth of hashes), test (the next tenth) or train.
    In a small set, the next photos in that order fill a split that would be empty. More photos can only push such a
    one back into train, so no training photo is held out later.
    """
    listing = read_listing(path)
    listing.captions = _with_spaces(listing.captions, path, listing.dataset.notes.append)
    draws = list(map(_draw, listing.unsplit))
    val_end, test_end = (sum(draw < tenths * 2**256 // 10 for draw in draws) for tenths in (1, 2))
    val_end = min(max(val_end, 1), len(draws) - 2)
    return listing.split(val_end, min(max(test_end, val_end + 1), len(draws) - 1))


def load_datasets(paths: Iterable[Path]) -> list[Dataset]:
    return with_distinct_names(list(map(load_dataset, paths)))


def with_distinct_names(datasets: list[Dataset]) -> list[Dataset]:
    names = [dataset.name for dataset in datasets]
    for number, dataset in enumerate(datasets):
        if names.count(dataset.name) > 1:
            dataset.name += f"-{number + 1}"
    return datasets


def read_listing(path: Path, divide_train: bool = False) -> Listing:
    if not path.exists():
        raise DataError(f"{path} does not exist.")
    root = path.parent if path.is_file() else path
    photos = photos_in(root)
    if not photos and root.resolve().name.lower() in ("annotations", "flickr8k_text"):
        path, root = root.resolve() / path.name if path.is_file() else root.resolve(), root.resolve().parent
        photos = photos_in(root)
    dataset = Dataset(root.resolve().name, {split: [] for split in SPLITS})
    rows = list(read_rows(path, root, photos, dataset.notes.append, divide_train))
    return Listing(dataset, *_gather(dataset, rows, root, photos, path))


def _gather(
    dataset: Dataset, rows: list[Row], root: Path, photos: list[Path], source: Path
) -> tuple[dict[Path, list[str]], dict[Path, str]]:
    """Each photo's captions, and the splits that were given. What is left out is counted in `dataset`."""
    located = find_photos(dict.fromkeys((row.image, row.split) for row in rows), root, photos)
    captions: dict[Path, list[str]] = defaultdict(list)
    split_of: dict[Path, str | None] = {}
    for row in rows:
        if (photo := located[row.image, row.split]) is None:
            continue
        if split_of.setdefault(photo, row.split) != row.split:
            raise DataError(f"{source}: {row.image} is in two splits, {split_of[photo]} and {row.split}.")
        caption = without_markers(row.caption)
        if tokenize(_without_markup(caption)) and caption.lower() not in _NO_CAPTION:
            captions[photo].append(caption)
        else:
            dataset.wordless += 1
    dataset.missing = [image for (image, _), photo in located.items() if photo is None]
    if not captions:
        reason = "It has no rows, or every caption is empty"
        if dataset.missing:
            reason = f"None of its photos, such as {dataset.missing[0]}, is under {root}"
        raise DataError(f"{source} has no captioned photos. {reason}.")
    return captions, {photo: split for photo, split in split_of.items() if split}


def _without_markup(caption: str) -> str:
    caption = _COLOUR_CODE.sub("", caption)
    return html.unescape(_TAG.sub(" ", caption)) if _HTML.search(caption) else caption


def _with_spaces(captions: dict[Path, list[str]], source: Path, note: Callable[[str], None]) -> dict[Path, list[str]]:
    """Without spaces a whole phrase would be one word. A few such captions are left out, and many are refused."""
    unspaced = [photo.name for photo, texts in captions.items() for text in texts if _lacks_spaces(text)]
    if len(unspaced) > sum(map(len, captions.values())) / 10:
        raise DataError(
            f"{source}: {len(unspaced)} captions have no spaces between their words, such as that of "
            f"{unspaced[0]}. Put spaces between the words, with a word segmenter for the language."
        )
    if unspaced:
        note(f"captions without spaces between their words left out: {len(unspaced)} (first: {unspaced[0]})")
    spaced = {photo: [text for text in texts if not _lacks_spaces(text)] for photo, texts in captions.items()}
    return {photo: texts for photo, texts in spaced.items() if texts}


def _lacks_spaces(caption: str) -> bool:
    runs = [] if caption.isascii() else _UNSPACED.findall(caption)
    return any(len(run) > _LONGEST_WORD or len(caption.split()) < 3 for run in runs)


def _draw(photo: Path) -> int:
    return int.from_bytes(hashlib.sha256(plain_name(photo.name).encode()).digest(), "big")
