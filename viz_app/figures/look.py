"""How a figure is drawn. The page sends its own settings, so that a saved figure matches the screen."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from sat_model import CaptionTrace, SatError

COLOURS = ("veil", "heat", "photo", "spotlight")
SCALES = ("shared", "word")
PAGE_KEYS = ("colours", "smooth", "opacity", "scale", "top", "glimpses")  # all that the page may ask a server for
_ADVICE = {
    "colours": f"Choose from: {', '.join(COLOURS)}.",
    "scale": f"Choose from: {', '.join(SCALES)}.",
    "words": "Give a list of words, or of their numbers.",
    "dpi": "It may be from 20 to 1,200.",
}


@dataclass(frozen=True)
class Look:
    colours: str = "veil"  # "photo" leaves the photo's true colours, and draws the outline alone
    smooth: bool = True
    opacity: float = 0.8
    scale: str = "shared"  # "word" stretches each map to its own peak
    top: float | None = None  # of the shared scale, in × uniform; None takes it from the traces that are drawn
    glimpses: bool = False  # A hard model's panels show the cell that it read, and not its α.
    outline: bool = True
    words: Sequence[int | str] | None = None  # those that get a panel, in this order; None for all
    columns: int | None = None
    title: str | None = None  # None for the caption
    dpi: float = 130

    def __post_init__(self) -> None:
        valid = {
            "colours": self.colours in COLOURS,
            "smooth": isinstance(self.smooth, bool),
            "opacity": _within(self.opacity, 0, 1),
            "scale": self.scale in SCALES,
            "top": self.top is None or _within(self.top, 1, 1e6),
            "glimpses": isinstance(self.glimpses, bool),
            "outline": isinstance(self.outline, bool),
            "words": self.words is None or (isinstance(self.words, list | tuple | range) and len(self.words) > 0),
            "columns": self.columns is None or (isinstance(self.columns, Integral) and self.columns > 0),
            "title": isinstance(self.title, str | None),
            "dpi": _within(self.dpi, 20, 1200),
        }
        for name in (name for name, fine in valid.items() if not fine):
            advice = _ADVICE.get(name, "")
            raise SatError(f"A figure cannot be drawn with {name} = {getattr(self, name)!r:.60}. {advice}".strip())

    @classmethod
    def from_dict(cls, document: Any, keys: Sequence[str] | None = None) -> "Look":
        keys = keys or [field.name for field in fields(cls)]
        if not isinstance(document, dict):
            raise SatError("That does not describe a figure's look.")
        for key in (key for key in document if key not in keys):
            raise SatError(f"A figure has no option {key!r:.60}. Choose from: {', '.join(keys)}.")
        return cls(**document)

    def steps(self, trace: CaptionTrace) -> Sequence[int]:
        return range(len(trace.words)) if self.words is None else [*map(trace.step_of, self.words)]

    def to_screen(self) -> dict[str, str]:
        """What differs from the usual look, in the keys of the page's address."""
        chosen = {name: getattr(self, name) for name in ("colours", "smooth", "opacity", "scale")}
        chosen["opacity"] = round(self.opacity * 20) / 20  # the steps of the page's slider
        usual = {name for name, value in chosen.items() if value == getattr(Look, name)}
        return {name: str(value).lower().removesuffix(".0") for name, value in chosen.items() if name not in usual}


def _within(value: Any, least: float, most: float) -> bool:
    return isinstance(value, Real) and least <= float(value) <= most


DEFAULT_LOOK = Look()
