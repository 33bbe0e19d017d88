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
from .grid import CELLS, GRID
from .storage.files import check_format
from .vocab import join_words

TRACE_FORMAT, TRACE_VERSION = "sat-trace", 1
END_WORD = "<end>"
MAX_WORDS = 60
MAX_BEAM = 20
MAX_ALTERNATIVES = 20
MAX_NAME_LENGTH, MAX_TEXT_LENGTH = 500, 10_000
MAX_PHOTO_URL_LENGTH = 4 * 2**20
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
    block_repeats: bool = True  # No pair of words is said twice, unless its second word is an article.
    seed: int | None = None  # Hard attention samples with it; without, it reads the most attended cell.
    sentence: str | None = None  # The text as given, if the model followed it and did not choose its words.
    steering: tuple[Steering, ...] = ()
    hidden: tuple[int, ...] = ()  # Row-major cells that neither the encoder nor the decoder could read.

    def __post_init__(self) -> None:
        require_whole_number("The beam width", self.beam, 1, MAX_BEAM)
        require_whole_number("max_words", self.max_words, 1, MAX_WORDS + 1)
        if self.seed is not None:
            require_whole_number("The seed", self.seed, 0, 2**32 - 1)
            object.__setattr__(self, "seed", int(self.seed))
        object.__setattr__(self, "beam", int(self.beam))
        if not isinstance(self.length_penalty, int | float) or not isinstance(self.sentence, str | None):
            raise SatError("The length penalty must be a number, and the sentence text.")
        for steering in self.steering:
            require_whole_number("A steering's step", steering.step, 0, MAX_WORDS)
        for cells in (self.hidden, *(steering.cells for steering in self.steering)):
            for cell in cells:
                require_whole_number("A cell", cell, 0, CELLS - 1)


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
    def score(self) -> float:
        """What beam search ranks captions by: log p / length ** length_penalty."""
        return float(self.log_prob.sum() / len(self.words) ** self.decoding.length_penalty)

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
        document: dict[str, Any] = {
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
            "decoding": json.loads(json.dumps(asdict(self.decoding))),
        }
        if hidden := document["decoding"].pop("hidden"):
            document["hidden"] = hidden
        if any(getattr(self.model, name) != getattr(ModelInfo, name) for name in _VARIANT):
            document["variant"] = {name: getattr(self.model, name) for name in _VARIANT}
        if photo and self.photo:
            document["photo"] = jpeg_url(self.photo)
        return document

    def to_json(self, photo: bool = False) -> str:
        return json.dumps(self.to_dict(photo))

    @classmethod
    def from_dict(cls, document: Mapping[str, Any], source: str = "This") -> "CaptionTrace":
        check_format(document, TRACE_FORMAT, TRACE_VERSION, source)
        try:
            _check_sizes(document)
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
                decoding=Decoding(**decoding, steering=steering, hidden=tuple(document.get("hidden", ()))),
                image=str(document["image"]),
                photo=jpeg_from_url(photo) if photo else None,
            )
        except KeyError as error:
            raise SatError(f"{source} is a damaged trace: it lacks {error}.") from error
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise SatError(f"{source} is a damaged trace: {error}") from error

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "This") -> "CaptionTrace":
        try:
            document = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise SatError(f"{source} is not valid JSON: {error}.") from error
        return cls.from_dict(document, source)

    def _repr_html_(self) -> str | None:
        # The viewer announces itself through an entry point, so the model never depends on the display.
        for viewer in entry_points(group="sat_model.viewer"):
            return viewer.load()(self) if self.photo else None
        return None


def _check_sizes(document: Mapping[str, Any]) -> None:
    """A trace from a file is drawn and exported, so it may hold no more than a model could have written."""
    words, model = document["words"], {**document["model"], **document.get("variant", {})}
    if not isinstance(words, list) or not 1 <= len(words) <= MAX_WORDS + 1:
        raise ValueError(f"its words are not a list of 1 to {MAX_WORDS + 1}")
    if np.shape(document["alpha"]) != (len(words), GRID, GRID):
        raise ValueError(f"it does not have one {GRID}×{GRID} map per word")
    if any(len(step) > MAX_ALTERNATIVES for step in document["alternatives"]):
        raise ValueError(f"a word has more than {MAX_ALTERNATIVES} alternatives")
    if len(document["decoding"]["steering"]) > MAX_WORDS + 1:
        raise ValueError("it is steered more often than it has words")
    lam = model.pop("lam")
    if model["attention"] not in ("soft", "hard") or not isinstance(lam, int | float) or not 0 <= lam < np.inf:
        raise ValueError("its model is not soft or hard, with a number for λ")
    names = [*words, *(word for step in document["alternatives"] for word, _ in step), *model.values()]
    texts = [document["image"], document["decoding"].get("sentence") or ""]
    for group, limit in ((names, MAX_NAME_LENGTH), (texts, MAX_TEXT_LENGTH)):
        if not all(isinstance(text, str) and len(text) <= limit for text in group):
            raise ValueError(f"a word or name is not text of at most {limit} characters")
    if len(document.get("photo") or "") > MAX_PHOTO_URL_LENGTH:
        raise ValueError(f"its photo is larger than {MAX_PHOTO_URL_LENGTH // 2**20} MB")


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
