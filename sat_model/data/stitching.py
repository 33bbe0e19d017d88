"""Pictures of two subjects, stitched from photos of one, and captioned from left to right.

Given them in any order, a model reads the same subject twice. A fixed order teaches it to move on.
"""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from tqdm import tqdm

from ..errors import DataError
from ..photos import open_photo
from .datasets import Example

PICTURES = 10_000
SIDE = 224
_SEAM = (0.33, 0.67)  # Where it lies varies, so that halving the picture is no answer.
_BLEND = (1, 28)  # pixels on each side of the seam
_LINKS = ("and", "and", "next to")

# The first subject of an English caption is what comes before one of these, or before a word in -ing.
_AFTER_SUBJECT = frozenset(
    """about above across against along among around at behind below beside between by covered cut displayed filled
    for from full held in inside is laid lined lit made mounted near next on outside over parked perched piled placed
    seen set spread stacked that through to topped under up with""".split()
)
_NOUNS_IN_ING = frozenset("bowling building dining drawing fishing frying painting ring sewing smiling washing".split())
_NOT_ONE_THING = frozenset(
    """a background bathroom beach bedroom chart city diagram field forest hand hands head kitchen logo map of office
    page photo road room scene sky store street sun the view water""".split()
)
_TWO_SUBJECTS = frozenset("carrying holding playing riding using".split())
_LONGEST_PHRASE = 5


class _Subject(NamedTuple):
    photo: Path
    noun: str
    phrases: list[str]


def write_stitched(examples: Sequence[Example], folder: Path, count: int = PICTURES, seed: int = 0) -> int:
    """Write `count` training pictures and their captions.csv. Returns how many of the photos could be used."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DataError(f"{folder} already exists and is not an empty folder. Choose a new one.")
    if count < 1 or seed < 0:
        raise DataError("The number of pictures must be at least 1, and the seed at least 0.")
    subjects = [subject for example in examples if (subject := _subject_of(example))]
    if len({subject.noun for subject in subjects}) < 2:
        raise DataError(
            'Stitching needs training photos of two kinds of thing, with captions such as "a dog on a bed".'
        )
    (folder / "images").mkdir(parents=True)
    random, rows = np.random.default_rng(seed), [("image", "caption", "split")]
    for number in tqdm(range(count), "Stitching", unit="picture", delay=2, mininterval=1):
        left = right = subjects[random.integers(len(subjects))]
        while right.noun == left.noun:
            right = subjects[random.integers(len(subjects))]
        name = f"images/{number:05}.jpg"
        _stitch(left.photo, right.photo, random).save(folder / name, quality=92)
        for first, second in zip(left.phrases, right.phrases, strict=False):
            rows.append((name, f"{first} {random.choice(_LINKS)} {second}", "train"))
    with (folder / "captions.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows(rows)
    return len(subjects)


def subject_phrase(caption: str) -> str | None:
    """The caption's first noun phrase, if it seems to be all that the photo shows."""
    words = caption.removeprefix("a close up of ").split()
    ends = (word in _AFTER_SUBJECT or (word.endswith("ing") and word not in _NOUNS_IN_ING) for word in words)
    phrase = words[: next((place for place, end in enumerate(ends) if end), len(words))]
    is_one_thing = _NOT_ONE_THING.isdisjoint(phrase[1:]) and _TWO_SUBJECTS.isdisjoint(words)
    return (
        " ".join(phrase) if 2 <= len(phrase) <= _LONGEST_PHRASE and phrase[0] in ("a", "an") and is_one_thing else None
    )


def _subject_of(example: Example) -> _Subject | None:
    """A photo serves if all of its captions begin with the same noun."""
    phrases = [phrase for caption in example.captions if (phrase := subject_phrase(caption))]
    nouns = {phrase.split()[-1] for phrase in phrases}
    return (
        _Subject(example.photo, min(nouns), phrases)
        if len(phrases) == len(example.captions) and len(nouns) == 1
        else None
    )


def _stitch(left: Path, right: Path, random: np.random.Generator) -> Image.Image:
    seam, blend = round(SIDE * random.uniform(*_SEAM)), int(random.integers(*_BLEND))
    first = np.pad(_panel(left, seam + blend, random), ((0, 0), (0, SIDE - seam - blend), (0, 0)))
    second = np.pad(_panel(right, SIDE - seam + blend, random), ((0, 0), (seam - blend, 0), (0, 0)))
    share = np.clip((np.arange(SIDE) + 0.5 - seam + blend) / (2 * blend), 0, 1)[:, None]
    return Image.fromarray(((1 - share) * first + share * second).round().astype(np.uint8))


def _panel(path: Path, width: int, random: np.random.Generator) -> np.ndarray:
    """The photo, trimmed a little at the sides. Half of the time it is less than full height, at any level."""
    photo = open_photo(path).decode()
    height = SIDE if random.random() < 0.5 else round(SIDE * random.uniform(0.55, 0.9))
    start, end = random.uniform(0, 0.12, 2) * photo.width
    pixels = np.asarray(photo.resize((width, height), box=(start, 0, photo.width - end, photo.height)))
    above = int(random.integers(SIDE - height + 1))
    return np.pad(pixels, ((above, SIDE - height - above), (0, 0), (0, 0)), "mean", stat_length=16)
