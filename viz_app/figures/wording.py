"""What a figure says in words. It travels without the page that explained it, so it says all that the page did."""

import math

from sat_model import CaptionTrace
from sat_model.comparisons import line_up
from sat_model.machine.terminal import printable

from . import heatmap
from .look import Look


def short(text: str, most: int) -> str:
    shown = printable(text)  # A control character would make an SVG unreadable.
    return shown if len(shown) <= most else shown[: most - 1] + "…"


def is_given(trace: CaptionTrace) -> bool:
    return trace.decoding is not None and trace.decoding.sentence is not None


def caption_of(trace: CaptionTrace) -> str:
    return "Given sentence: " * is_given(trace) + short(trace.text, 600) + " … (cut short)" * trace.truncated


def maker_of(trace: CaptionTrace) -> str:
    """The model, and anything that was done to it."""
    model, decoding = trace.model, trace.decoding
    kind = line_up([model]).labels[model.name]
    notes = [short(kind, 80)] * (kind not in (f"{model.name} attention", model.name.replace("-", " ")))
    notes += ["rescaled to sum to 1"] * trace.normalised
    if decoding:
        notes += [f"sharpness {decoding.sharpness:g}"] * (decoding.sharpness != 1)
        notes += [f"sampled with seed {decoding.seed}"] * (decoding.seed is not None)
        notes += [f"from word {first.step + 1} it may not look at the hatched cells" for first in decoding.steering[:1]]
        notes += ["it cannot see the covered cells"] * bool(decoding.hidden)
    # A scene may have put the label into the name, to tell one model's traces apart.
    label = f"{short(trace.label, 80)} · " if trace.label else ""
    return f"{label}{short(model.name.removesuffix(f': {trace.label}'), 60)}" + f" ({', '.join(notes)})" * bool(notes)


def word_of(trace: CaptionTrace, step: int) -> str:
    return short(trace.words[step], 18) + " (unknown)" * _is_unknown(trace, step)


def note_of(trace: CaptionTrace, step: int, look: Look, probability: bool = True) -> str:
    """The map's extent and the word's probability. An unknown word has none: the model's is that of any rare word."""
    if look.glimpses and trace.location is not None:
        note = f"odds {percent(trace.alpha[step].flat[trace.location[step]])}"
    else:
        note = f"half in {max(1, whole_percent(heatmap.half_region(trace.alpha[step])[1]))}% of cells"
    if probability and trace.log_prob is not None and not _is_unknown(trace, step):
        note += f" · p {percent(math.exp(min(0, trace.log_prob[step])))}"
    return note


def percent(share: float) -> str:
    return "<0.1%" if share < 0.001 else f"{100 * share:.{1 if share < 0.0995 else 0}f}%"


def whole_percent(share: float) -> int:
    return math.floor(100 * share + 0.5)  # as the page rounds


def _is_unknown(trace: CaptionTrace, step: int) -> bool:
    return trace.unknown is not None and bool(trace.unknown[step])
