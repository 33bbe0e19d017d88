"""What a caption's words get right and wrong. These are functions of texts alone, and need no model."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ..data.naming import PORTRAITS, Named
from ..vocab import tokenize
from .kinds import CLAIMED_BY, COMPOUNDS, FEMALE, MALE, OTHER_THINGS, VOUCHED_BY

_PLURALS = ("", "s", "es")
_KIND_OF = {name: kind for kind, names in CLAIMED_BY.items() for name in names} | COMPOUNDS
_THING = re.compile(rf"\b({'|'.join(sorted([*_KIND_OF, *OTHER_THINGS], key=len, reverse=True))})(?:e?s)?\b")
_LINKS = {"a", "an", "the", "and", "or", "of", "in", "on", "with", "to", "at", "by", "next", "near", "beside", "top"}
_IDIOM = re.compile(r"\b(side by|face to|back to|hand in|arm in|one on) (?=(side|face|back|hand|arm|one)\b)")
_SYNONYMS = {
    "sofa": "couch", "bike": "bicycle", "motorbike": "motorcycle", "grey": "gray", "tv": "television",
    "plane": "airplane", "doughnut": "donut", "fridge": "refrigerator", "racquet": "racket",
    "cellphone": "phone", "kid": "child", "children": "child", "men": "man", "women": "woman", "lady": "woman",
    "guy": "man", "people": "person", "mug": "cup", "road": "street", "sea": "ocean", "stone": "rock",
}  # fmt: skip
_COUPLE = re.compile(r"\b(?:man and (?:a )?woman|woman and (?:a )?man)\b")
AGREEING_REFERENCES = 3


def says(caption: str, names: Iterable[str]) -> bool:
    """Whether the caption has one of the names as whole words, with or without a plural s or es."""
    words = f" {' '.join(tokenize(caption))} "
    return any(f" {name}{plural} " in words for name in names for plural in _PLURALS)


def names_all(caption: str, subjects: Iterable[Iterable[str]]) -> bool:
    return all(says(caption, names) for names in subjects)


def naming_word(words: Sequence[str], names: Sequence[str]) -> int | None:
    """The number of the word with which a caption first completes one of the names."""
    return next((t for t in range(len(words)) if says(" ".join(words[: t + 1]), names)), None)


def invented_objects(caption: str, references: Sequence[str]) -> set[str]:
    """The kinds of object that the caption names and no reference does, after CHAIR (Rohrbach et al., 2018)."""
    claimed = {_KIND_OF[name] for name in _THING.findall(" ".join(tokenize(caption))) if name in _KIND_OF}
    return {kind for kind in claimed if not any(says(reference, VOUCHED_BY[kind]) for reference in references)}


def doubles(caption: str) -> bool:
    """Whether it says one thing twice running: "yellow and yellow", "a dog with dogs", "a couch and a sofa", "a a".

    The search's rule is another: it lets the last three through, and forbids "a black dog and a brown dog".
    """
    words = _IDIOM.sub("", " ".join(tokenize(caption))).split()
    things = [_SYNONYMS.get(word, _SYNONYMS.get(word.removesuffix("s"), word)) for word in words if word not in _LINKS]
    return _repeats(words) or _repeats([re.sub("e?s$|e$", "", thing) for thing in things])


def _repeats(words: Sequence[str]) -> bool:
    return any(words[t : t + n] == words[t + n : t + 2 * n] for n in (1, 2, 3) for t in range(len(words) - n))


def gender_errors(captions: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, dict[str, int]]:
    """Of the photos whose references agree on one gender, those whose caption has words of the other alone."""
    counts = {}
    for group, own, other in (("women", FEMALE, MALE), ("men", MALE, FEMALE)):
        mine = [
            caption
            for caption, texts in zip(captions, references, strict=True)
            if sum(says(text, own) for text in texts) >= AGREEING_REFERENCES and not _any_says(texts, other)
        ]
        counts[group] = {"wrong": sum(says(c, other) and not says(c, own) for c in mine), "photos": len(mine)}
    return counts


def couples(captions: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, int]:
    """How many captions say "a man and a woman", and for how many of them the references lack one of the two."""
    said = [texts for caption, texts in zip(captions, references, strict=True) if _COUPLE.search(caption)]
    supported = sum(_any_says(texts, FEMALE) and _any_says(texts, MALE) for texts in said)
    return {"said": len(said), "unsupported": len(said) - supported}


def _any_says(texts: Iterable[str], names: Sequence[str]) -> bool:
    return any(says(text, names) for text in texts)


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
