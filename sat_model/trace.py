"""`CaptionTrace`: one caption and all that the decoder did to write it. NumPy only."""

import base64
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.metadata import entry_points
from typing import Any

import numpy as np

from .catalog import ModelInfo
from .errors import SatError
from .files import check_format
from .vocab import join_words

TRACE_FORMAT, TRACE_VERSION = "sat-trace", 1
END_WORD = "<end>"
MAX_WORDS = 60
MAX_BEAM = 20
_JPEG_URL = "data:image/jpeg;base64,"
_VARIANT = ("score", "family")  # Stored beside "model", where every reader of version 1 passes over them.


@dataclass(frozen=True)
class Steering:
    """From `step` on, attention was zero outside these row-major `cells`."""

    step: int
    cells: tuple[int, ...]


@dataclass(frozen=True)
class Decoding:
    beam: int = 3
    max_words: int = 30
    length_penalty: float = 0.5  # Beams are ranked by log p / length ** this.
    block_repeats: bool = True  # No run of three words is said twice.
    seed: int | None = None  # Hard attention samples with it; without, it reads the most attended cell.
    sentence: str | None = None  # The text as given, if the model followed it and did not choose its words.
    steering: tuple[Steering, ...] = ()

    def __post_init__(self) -> None:
        require_whole_number("The beam width", self.beam, 1, MAX_BEAM)
        require_whole_number("max_words", self.max_words, 1, MAX_WORDS + 1)
        if self.seed is not None:
            require_whole_number("The seed", self.seed, 0, 2**32 - 1)
            object.__setattr__(self, "seed", int(self.seed))
        object.__setattr__(self, "beam", int(self.beam))


def require_whole_number(what: str, value: Any, least: int, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= value <= most:
        raise SatError(f"{what} must be a whole number from {least} to {most}, not {value!r}.")


@dataclass(frozen=True, eq=False)
class CaptionTrace:
    words: tuple[str, ...]  # C words, ending with <end> unless the caption was cut short
    alpha: np.ndarray = field(repr=False)  # (C, 14, 14): alpha[t] produced words[t], and sums to 1
    location: np.ndarray | None = field(repr=False)  # (C,) the row-major cell that hard attention read
    beta: np.ndarray = field(repr=False)  # (C,) the context gate
    log_prob: np.ndarray = field(repr=False)  # (C,) for a word outside the vocabulary, that of <unk>
    unknown: np.ndarray = field(repr=False)  # (C,) true for words outside the vocabulary
    alternatives: tuple[tuple[tuple[str, float], ...], ...] = field(repr=False)  # likeliest (word, p) per step
    model: ModelInfo
    decoding: Decoding
    image: str = "photo"  # the photo's name
    photo: bytes | None = field(default=None, repr=False)  # a screen-sized JPEG

    def __post_init__(self) -> None:
        kinds = {"alpha": "f4", "location": "i8", "beta": "f4", "log_prob": "f4", "unknown": "?"}
        for name, kind in kinds.items():
            if name == "location" and self.location is None:
                continue
            array = np.array(getattr(self, name), dtype=kind)
            if array.ndim != (3 if name == "alpha" else 1) or len(array) != len(self.words):
                raise ValueError(f"{name} does not have one entry per word")
            if not np.isfinite(array).all():
                raise ValueError(f"{name} is not finite")
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        if len(self.alternatives) != len(self.words) or not all(isinstance(word, str) for word in self.words):
            raise ValueError("words and alternatives do not match")
        if self.alpha.min() < 0 or not np.allclose(self.alpha.sum((1, 2)), 1, atol=1e-2):
            raise ValueError("an attention map does not sum to 1")
        if self.location is not None and not np.isin(self.location, np.arange(self.alpha[0].size)).all():
            raise ValueError("a location is outside the grid")

    @property
    def truncated(self) -> bool:
        """True if the caption reached its length limit before it ended."""
        return self.words[-1] != END_WORD

    @property
    def text(self) -> str:
        return join_words(word for word in self.words if word != END_WORD)

    @property
    def entropy(self) -> np.ndarray:
        """(C,) in nats. A uniform map has ln 196 = 5.28."""
        return entropy(self.alpha.reshape(len(self.words), -1))

    @property
    def excess_penalty(self) -> float:
        """The doubly stochastic penalty above its floor."""
        return excess_penalty(self.alpha.reshape(len(self.words), -1))

    def to_dict(self, photo: bool = False, digits: int = 9) -> dict[str, Any]:
        """The JSON form. Nine significant digits keep every float32 exactly."""
        document = {
            "format": TRACE_FORMAT,
            "version": TRACE_VERSION,
            "image": self.image,
            "text": self.text,
            "truncated": self.truncated,
            "words": list(self.words),
            "alpha": rounded(self.alpha, digits),
            "location": None if self.location is None else self.location.tolist(),
            "beta": rounded(self.beta, digits),
            "log_prob": rounded(self.log_prob, digits),
            "unknown": self.unknown.tolist(),
            "alternatives": [[list(pair) for pair in step] for step in self.alternatives],
            "model": {name: value for name, value in asdict(self.model).items() if name not in _VARIANT},
            "variant": {name: getattr(self.model, name) for name in _VARIANT},
            "decoding": json.loads(json.dumps(asdict(self.decoding))),
        }
        if photo and self.photo:
            document["photo"] = jpeg_url(self.photo)
        return document

    def to_json(self, photo: bool = False) -> str:
        return json.dumps(self.to_dict(photo))

    @classmethod
    def from_dict(cls, document: Mapping[str, Any], source: str = "This") -> "CaptionTrace":
        check_format(document, TRACE_FORMAT, TRACE_VERSION, source)
        try:
            decoding = dict(document["decoding"])
            steering = tuple(Steering(item["step"], tuple(item["cells"])) for item in decoding.pop("steering"))
            photo = document.get("photo")
            return cls(
                words=tuple(document["words"]),
                **{name: document[name] for name in ("alpha", "location", "beta", "log_prob", "unknown")},
                alternatives=tuple(
                    tuple((str(word), float(p)) for word, p in step) for step in document["alternatives"]
                ),
                model=ModelInfo(**document["model"], **document.get("variant", {})),
                decoding=Decoding(**decoding, steering=steering),
                image=str(document["image"]),
                photo=jpeg_from_url(photo) if photo else None,
            )
        except KeyError as error:
            raise SatError(f"{source} is a damaged trace: it lacks {error}.") from error
        except (TypeError, ValueError, AttributeError) as error:
            raise SatError(f"{source} is a damaged trace: {error}") from error

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "This") -> "CaptionTrace":
        try:
            document = json.loads(text)
        except ValueError as error:
            raise SatError(f"{source} is not valid JSON: {error}.") from error
        return cls.from_dict(document, source)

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


def rounded(values: np.ndarray, digits: int) -> list[Any]:
    """Nested lists of floats that print with at most `digits` significant digits."""
    exact = np.asarray(values, dtype=np.float64)
    magnitude = np.floor(np.log10(np.maximum(np.abs(exact), 1e-50)))
    scale = 10.0 ** (digits - 1 - magnitude)
    return (np.round(exact * scale) / scale).tolist()


def jpeg_url(jpeg: bytes) -> str:
    return _JPEG_URL + base64.b64encode(jpeg).decode()


def jpeg_from_url(url: str) -> bytes:
    return base64.b64decode(url.removeprefix(_JPEG_URL), validate=True)
