"""How maps are drawn. The page sends its own settings, so that a saved figure matches the screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sat_model import SatError

COLOURS = ("heat", "photo", "spotlight")
SCALES = ("shared", "word")


@dataclass(frozen=True)
class Look:
    colours: str = "heat"  # "photo" leaves the photo's true colours, and draws the outline alone
    smooth: bool = True
    opacity: float = 0.8
    scale: str = "shared"  # "word" stretches each map to its own peak
    top: float | None = None  # of the shared scale, in × uniform; None takes it from the traces that are drawn
    glimpses: bool = False  # A hard model's panels show the cell that it read, and not its α.
    labels: Sequence[str] = ()  # what the screen calls each row

    def __post_init__(self) -> None:
        valid = {
            "colours": self.colours in COLOURS,
            "smooth": isinstance(self.smooth, bool),
            "opacity": _within(self.opacity, 0, 1),
            "scale": self.scale in SCALES,
            "top": self.top is None or _within(self.top, 1, 1e6),
            "glimpses": isinstance(self.glimpses, bool),
            "labels": isinstance(self.labels, list | tuple) and all(isinstance(text, str) for text in self.labels),
        }
        for name in (name for name, fine in valid.items() if not fine):
            raise SatError(f"A figure cannot be drawn with {name} = {getattr(self, name)!r:.60}.")

    @classmethod
    def from_dict(cls, document: Any) -> "Look":
        try:
            return cls(**document)
        except TypeError as error:
            raise SatError(f"That does not describe a figure's look: {error}.") from error


def _within(value: Any, least: float, most: float) -> bool:
    return isinstance(value, int | float) and least <= value <= most


DEFAULT_LOOK = Look()
