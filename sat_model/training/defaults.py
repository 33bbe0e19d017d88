"""The options that are fitted to the data, where the user has not given them."""

import math
from collections.abc import Sequence
from typing import Any

from ..trace import MAX_WORDS
from ..vocab import Vocabulary
from .recipe import Recipe

COMMON_ENOUGH = 10_000  # A word that is one in this many joins the vocabulary, so that a few photos can teach it.
FEW_PHOTOS = 1000
_LEAST_PHOTOS_SEEN = 200  # in a whole fine-tune, counting each time that one comes up
_REHEARSED_PER_PHOTO, _MOST_REHEARSED = 9, 400


def fitted_to_captions(captions: Sequence[Sequence[str]]) -> dict[str, Any]:
    return {
        "min_count": min(Recipe.min_count, sum(map(len, captions)) // COMMON_ENOUGH + 1),
        "max_words": min(max(Recipe.max_words, *map(len, captions)), MAX_WORDS),
    }


def fitted_to_a_fine_tune(photos: int, captions: Sequence[Sequence[str]], known: Vocabulary) -> dict[str, Any]:
    options: dict[str, Any] = {"learning_rate": 5e-4}
    if photos < FEW_PHOTOS:
        # A handful of validation photos would choose the epoch by chance.
        options |= {"epochs": max(Recipe.epochs, math.ceil(_LEAST_PHOTOS_SEEN / photos)), "keep": "last"}
        words = [word for caption in captions for word in caption]
        if sum(word in known for word in words) >= len(words) / 4:  # Otherwise it is to learn another language.
            options["rehearse"] = min(_REHEARSED_PER_PHOTO * photos, _MOST_REHEARSED)
    return options
