"""`CaptionTrace`: one caption and all that the decoder did to write it. It needs no torch."""

import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from typing import Any

import numpy as np
from PIL import Image

from ..catalog import ModelInfo
from ..errors import SatError
from ..photos import Photo, PhotoSource, display_copy, full_size, open_photo
from ..storage.migrations import up_to_date
from ..vocab import join_words
from . import external
from .decoding import END_WORD, MAX_BEAM, MAX_NAME_LENGTH, MAX_WORDS, Decoding, Steering, require_whole_number
from .documents import (
    OURS_ALONE,
    TRACE_FORMAT,
    TRACE_VERSION,
    fields_of,
    jpeg_from_url,
    jpeg_url,
    rounded,
    to_document,
)
from .external import MAX_GRID_SIDE
from .tokens import MAX_TOKENS, bare, words_of

__all__ = [
    "END_WORD",
    "MAX_BEAM",
    "MAX_GRID_SIDE",
    "MAX_NAME_LENGTH",
    "MAX_TOKENS",
    "MAX_WORDS",
    "TRACE_VERSION",
    "CaptionTrace",
    "Decoding",
    "Steering",
    "entropy",
    "excess_penalty",
    "jpeg_from_url",
    "jpeg_url",
    "require_whole_number",
    "rounded",
]

Ranking = tuple[tuple[str, float], ...]  # (word, probability), likeliest first


@dataclass(frozen=True, eq=False)
class CaptionTrace:
    """An external trace, which `from_maps` makes, has None for `location` to `alternatives`, and for `decoding`."""

    words: tuple[str, ...]  # C words. Our models end with <end>, unless the caption was cut short.
    alpha: np.ndarray = field(repr=False)  # (C, rows, columns): alpha[t] produced words[t], and sums to 1
    location: np.ndarray | None = field(repr=False)  # (C,) the row-major cell that hard attention read
    beta: np.ndarray | None = field(repr=False)  # (C,) the context gate
    log_prob: np.ndarray | None = field(repr=False)  # (C,) for a word outside the vocabulary, that of <unk>
    unknown: np.ndarray | None = field(repr=False)  # (C,) true for words outside the vocabulary
    alternatives: tuple[Ranking, ...] | None = field(repr=False)  # the likeliest words at each step
    model: ModelInfo
    decoding: Decoding | None
    image: str = "photo"  # the photo's name
    photo: bytes | None = field(default=None, repr=False)  # a screen-sized JPEG
    photo_size: tuple[int, int] | None = None  # the upright original's width and height
    normalised: bool = False  # The maps were rescaled to sum to 1.
    label: str = ""  # what this result is, such as "Control: a random region"
    credit: str = ""  # the photo's
    screen: Mapping[str, str] | None = field(default=None, repr=False)  # what the page showed when it saved this
    share: np.ndarray | None = field(default=None, repr=False)  # (C,) of another model's attention, on the image
    note: str = ""  # what another model's maps are, such as which heads

    def __post_init__(self) -> None:
        if any((getattr(self, name) is None) != self.external for name in OURS_ALONE):
            raise ValueError(f"{', '.join(OURS_ALONE)} must be null in an external trace, and in no other")
        kinds = {"alpha": "f4", "location": "i8", "beta": "f4", "log_prob": "f4", "unknown": "?", "share": "f4"}
        for name, kind in kinds.items():
            if name != "alpha" and getattr(self, name) is None:
                continue
            array = np.array(getattr(self, name), dtype=kind)
            if array.ndim != (3 if name == "alpha" else 1) or len(array) != len(self.words):
                raise ValueError(f"{name} does not have one entry per word")
            if not np.isfinite(array).all():
                raise ValueError(f"{name} is not finite")
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        if self.alternatives is not None and len(self.alternatives) != len(self.words):
            raise ValueError("words and alternatives do not match")
        if self.alpha.min() < 0 or not np.allclose(self.alpha.sum((1, 2)), 1, atol=1e-2):
            raise ValueError("an attention map does not sum to 1")
        if self.share is not None and not ((self.share >= 0) & (self.share <= 1)).all():
            raise ValueError("a share is not from 0 to 1")
        if self.location is not None and not np.isin(self.location, np.arange(self.alpha[0].size)).all():
            raise ValueError("a location is outside the grid")

    @classmethod
    def from_maps(
        cls,
        photo: PhotoSource | Photo,
        words: str | Iterable[str],
        alpha: Any,
        grid: Any = None,
        model: str = "your model",
        box: Sequence[float] | None = None,
        share: Any = None,
    ) -> "CaptionTrace":
        """Any model's attention, as an array or tensor of (words, rows, columns), or of (words, cells) with `grid`.

        The grid covers `box`, or else the whole photo, row by row from the top left. Sub-word tokens are joined into
        words, and each map is rescaled to sum to 1. `share` is each word's share of attention on the image.
        """
        if not isinstance(model, str) or not 1 <= len(model) <= MAX_NAME_LENGTH:
            raise SatError(f"`model` is the model's name: text of 1 to {MAX_NAME_LENGTH} characters.")
        tokens = words if isinstance(words, str) else list(words)
        spans, count = words_of(tokens), len(tokens.split() if isinstance(tokens, str) else tokens)
        opened = open_photo(photo)
        pixels, turn = opened.decode(), external.stored_turn(photo, opened)
        size = photo.size if turn is not None and isinstance(photo, Image.Image) else full_size(pixels)
        left, top, right, bottom = edges = external.checked_box(box, size)
        maps = external.checked_maps(alpha, count, grid, size[0] * (right - left) / (size[1] * (bottom - top)))
        for word, places in spans:
            external.require_weights(word, maps[places])
        maps = external.over_photo(np.array([maps[places].mean(0) for _, places in spans]), edges)
        totals = maps.sum((1, 2), keepdims=True)
        if not totals.any():
            raise SatError("Every map is zero everywhere on the photo, so there is nothing to draw.")
        normalised = bool(np.abs(totals - 1).max() > external.ROUNDING)
        if normalised:  # An empty map becomes an even one, which has no peak.
            maps = np.divide(maps, totals, out=np.full_like(maps, 1 / maps[0].size), where=totals > 0)
        if share is not None:
            share = external.numbers(share, "`share`")
            if share.shape != (count,) or not ((share >= 0) & (share <= 1)).all():
                raise SatError("`share` must have one number from 0 to 1 for each word.")
            share = np.array([share[places].mean() for _, places in spans])
        return cls(
            tuple(word for word, _ in spans),
            external.turned(maps, turn),
            **dict.fromkeys(("location", *OURS_ALONE)),  # type: ignore[arg-type]
            model=ModelInfo(model, "external", 0.0, "", ""),
            image=opened.name,
            photo=display_copy(pixels),
            photo_size=full_size(pixels),
            normalised=normalised,
            share=share,
            note="it saw only part of the photo" * (max(left, top) > 0 or min(right, bottom) < 1),
        )

    @property
    def external(self) -> bool:
        return self.model.attention == "external"

    @property
    def grid(self) -> tuple[int, int]:
        """Rows and columns."""
        return self.alpha.shape[1], self.alpha.shape[2]

    @property
    def truncated(self) -> bool:
        """True if the caption reached its length limit before it ended."""
        return not self.external and self.words[-1] != END_WORD

    @property
    def text(self) -> str:
        return join_words(word for word in self.words if word != END_WORD)

    @property
    def score(self) -> float | None:
        """What beam search ranks captions by: log p / length ** length_penalty."""
        if self.log_prob is None or self.decoding is None:
            return None
        return float(self.log_prob.sum() / len(self.words) ** self.decoding.length_penalty)

    @property
    def excess_penalty(self) -> float:
        """The doubly stochastic penalty above its floor."""
        return excess_penalty(self.alpha.reshape(len(self.words), -1))

    def step_of(self, word: int | str) -> int:
        """The place of a word, given as its number or its text. Text means the first time that it is said."""
        if not isinstance(word, str):
            require_whole_number("A word's number", word, -len(self.words), len(self.words) - 1)
            return int(word) % len(self.words)
        loosely = [bare(said).casefold() for said in self.words]
        for wanted, words in ((word, self.words), (bare(word).casefold(), loosely)):
            if wanted in words:
                return words.index(wanted)
        raise SatError(f"{word!r} is not among this caption's words: {', '.join(self.words)}.")

    def upsampled(self, word: int | str) -> np.ndarray:
        """A word's map at the photo's own height and width: α, interpolated linearly between the cells' centres."""
        size = self.photo_size or (Image.open(io.BytesIO(self.photo)).size if self.photo else None)
        if not size:
            raise SatError("This trace holds neither its photo nor the photo's size.")
        return np.array(Image.fromarray(self.alpha[self.step_of(word)]).resize(size, Image.Resampling.BILINEAR))

    def to_dict(self, photo: bool = False, digits: int = 9) -> dict[str, Any]:
        """The JSON form. Nine significant digits keep every float32 exactly."""
        return to_document(self, photo, digits)

    def to_json(self, photo: bool = False) -> str:
        return json.dumps(self.to_dict(photo))

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> "CaptionTrace":
        document = up_to_date(document, TRACE_FORMAT, TRACE_VERSION, "This")
        try:
            return cls(**fields_of(document))
        except KeyError as error:
            raise SatError(f"This is a damaged trace: it lacks {error}.") from error
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise SatError(f"This is a damaged trace: {error}") from error

    @classmethod
    def from_json(cls, text: str | bytes) -> "CaptionTrace":
        try:
            document = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise SatError(f"This is not valid JSON: {error}.") from error
        return cls.from_dict(document)

    def _repr_html_(self) -> str | None:
        # The viewer announces itself through an entry point, so the model never depends on the display.
        for viewer in entry_points(group="sat_model.viewer"):
            return viewer.load()(self) if self.photo else None
        return None


def entropy(alpha: np.ndarray) -> np.ndarray:
    return -(alpha * np.log(np.maximum(alpha, 1e-30))).sum(-1)


def excess_penalty(alpha: np.ndarray) -> float:
    """Σ_i (Σ_t α_ti − C/L)² for α (C, L): the penalty less its constant part, (L − C)² / L."""
    words, cells = alpha.shape
    return float(np.square(alpha.sum(0) - words / cells).sum())
