"""Text that matplotlib would draw wrongly: as empty boxes, or backwards."""

import warnings
from dataclasses import replace

import matplotlib
import regex
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from sat_model import CaptionTrace, SatError

from .look import Look
from .wording import maker_of, short

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


def writable(trace: CaptionTrace, look: Look) -> CaptionTrace:
    """The trace as a figure can show it. Its words, its model's name and the title are refused if they cannot be."""
    for text in dict.fromkeys([*trace.words, maker_of(trace), look.title or ""]):
        require_order(text)
        if _lacks_letters(text):
            raise SatError(
                f"Matplotlib's font cannot write “{short(text, 60)}”. Save the figure as SVG or HTML, or set "
                "font.family in matplotlibrc to a font that can."
            )
    return credited(trace)


def credited(trace: CaptionTrace) -> CaptionTrace:
    """A credit, which may be a file's name, is no reason to refuse. What cannot be written of it is left out."""
    parts = ["…" if _lacks_letters(part) or _is_backwards(part) else part for part in trace.credit.split()]
    return replace(trace, credit=" ".join(parts))


def require_order(text: str) -> None:
    if _is_backwards(text):
        raise SatError(
            f"Matplotlib {matplotlib.__version__} writes right-to-left text such as “{short(text, 60)}” backwards. "
            "Upgrade it to 3.11, or save the figure as SVG or HTML."
        )


def _is_backwards(text: str) -> bool:
    return matplotlib.__version_info__ < (3, 11) and bool(_RIGHT_TO_LEFT.search(text))


def _lacks_letters(text: str) -> bool:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        text_to_path.get_text_width_height_descent(short(text, 600), FontProperties(), ismath=False)
    return any("missing from" in str(warning.message) for warning in caught)
