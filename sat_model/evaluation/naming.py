"""Does a caption name what is in the photo, and does it stutter?"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ..data.naming import PORTRAITS, Named
from ..vocab import tokenize

_STUTTER = re.compile(r"\b(\w+) (?:and|with|on|in|of|near|next to|on top of) (?:a|an|the) \1\b")


def says(caption: str, names: Iterable[str]) -> bool:
    """Whether the caption has one of the names as whole words, with or without a plural s or es."""
    words = f" {' '.join(tokenize(caption))} "
    return any(f" {name}{plural} " in words for name in names for plural in ("", "s", "es"))


def stutters(caption: str) -> bool:
    """As in "a tie and a tie" or "a large bed with a bed"."""
    return bool(_STUTTER.search(caption))


def named_objects(captions: Sequence[str], photos: Sequence[Named]) -> np.ndarray:
    pairs = zip(captions, photos, strict=True)
    return np.array([says(caption, photo.names) for caption, photo in pairs if photo.group == "objects"], dtype=float)


def portrait_counts(captions: Sequence[str], photos: Sequence[Named]) -> dict[str, dict[str, int]]:
    """For women and for men apart. A caption is wrong if it has a word of the other group, and may be neither."""
    counts = {}
    for group in PORTRAITS.values():
        others = {name for photo in photos if photo.group not in (group, "objects") for name in photo.names}
        mine = [(caption, photo) for caption, photo in zip(captions, photos, strict=True) if photo.group == group]
        if mine:
            counts[group] = {
                "wrong": sum(says(caption, others) for caption, _ in mine),
                "right": sum(says(caption, photo.names) and not says(caption, others) for caption, photo in mine),
                "photos": len(mine),
            }
    return counts
