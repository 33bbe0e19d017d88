"""How maps are drawn. The page sends its own settings, so that a saved figure matches the screen."""

from dataclasses import dataclass
from typing import Any

from sat_model import SatError

COLOURS = ("veil", "heat", "photo", "spotlight")
SCALES = ("shared", "word")


@dataclass(frozen=True)
class Look:
    colours: str = "veil"  # "photo" leaves the photo's true colours, and draws the outline alone
    smooth: bool = True
    opacity: float = 0.8
    scale: str = "shared"  # "word" stretches each map to its own peak
    top: float | None = None  # of the shared scale, in × uniform; None takes it from the traces that are drawn
    glimpses: bool = False  # A hard model's panels show the cell that it read, and not its α.

    def __post_init__(self) -> None:
        valid = {
            "colours": self.colours in COLOURS,
            "smooth": isinstance(self.smooth, bool),
            "opacity": _within(self.opacity, 0, 1),
            "scale": self.scale in SCALES,
            "top": self.top is None or _within(self.top, 1, 1e6),
            "glimpses": isinstance(self.glimpses, bool),
        }
        for name in (name for name, fine in valid.items() if not fine):
            choices = {"colours": COLOURS, "scale": SCALES}.get(name)
            advice = f" Choose from: {', '.join(choices)}." if choices else ""
            raise SatError(f"A figure cannot be drawn with {name} = {getattr(self, name)!r:.60}.{advice}")

    @classmethod
    def from_dict(cls, document: Any) -> "Look":
        try:
            return cls(**document)
        except TypeError as error:
            raise SatError(f"That does not describe a figure's look: {error}.") from error

    def to_screen(self) -> dict[str, str]:
        """What differs from the usual look, in the keys of the page's address."""
        chosen = {name: getattr(self, name) for name in ("colours", "smooth", "opacity", "scale")}
        chosen["opacity"] = round(self.opacity * 20) / 20  # the steps of the page's slider
        usual = {name for name, value in chosen.items() if value == getattr(Look, name)}
        return {name: str(value).lower().removesuffix(".0") for name, value in chosen.items() if name not in usual}


def _within(value: Any, least: float, most: float) -> bool:
    return isinstance(value, int | float) and least <= value <= most


DEFAULT_LOOK = Look()
